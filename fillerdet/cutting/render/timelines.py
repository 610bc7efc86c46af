"""Expressing a plan as an editor's project: in whole frames for a timeline, and in samples for Reaper."""

import math
from collections.abc import Sequence
from fractions import Fraction
from itertools import pairwise

from fillerdet.core.clock import SAMPLE_RATE
from fillerdet.core.intervals import Interval, bounds, difference, gaps, overlapping, total_duration, union
from fillerdet.core.labels import Span
from fillerdet.core.media import MediaInfo
from fillerdet.cutting.plan.edits import FADE_SECONDS, KEPT, EditPlan, Mute
from fillerdet.cutting.time_map import TimeMap
from fillerdet.formats.timelines.reaper import ReaperItem, write_project
from fillerdet.formats.timelines.timecode import Timeline
from fillerdet.formats.timelines.tracks import EditTrack, Piece, TimelineEdit


def in_frames(intervals: Sequence[Interval], rate: Fraction, pauses: Sequence[Interval]) -> list[Interval]:
    """Convert intervals from seconds to frames. An edge is rounded outward within one of `pauses`, and else inward."""
    outer = [(math.floor(start * rate + 1e-6), math.ceil(end * rate - 1e-6)) for start, end in map(bounds, intervals)]
    slivers = [
        (Interval(float(first / rate), start), Interval(end, float(stop / rate)))
        for (first, stop), (start, end) in zip(outer, map(bounds, intervals), strict=True)
    ]
    parts = [sliver for pair in slivers for sliver in pair]
    is_loud = [
        total_duration(gaps((pauses[index] for index in near), part)) > 1e-6
        for part, near in zip(parts, overlapping(parts, pauses), strict=True)
    ]
    return [
        Interval(first + before, stop - after)
        for (first, stop), before, after in zip(outer, is_loud[::2], is_loud[1::2], strict=True)
    ]


def timeline_edit(plan: EditPlan, timeline: Timeline) -> tuple[TimelineEdit, TimeMap]:
    """Return the plan as a timeline, with its time map.

    A timeline has no room tone, so a removed filler goes whole, and a muted one leaves a gap in its audio track.
    """
    media = plan.media
    final = [
        Interval(edge, edge).widened(1 / float(timeline.rate))
        for event in plan.verdicts
        for edge, is_final in zip(bounds(event), (event.start_is_final, event.end_is_final), strict=True)
        if is_final
    ]
    pauses = difference(plan.spare, final)
    removed = in_frames(union([*plan.cleared, *plan.removed]), timeline.rate, pauses) if plan.options.remove else []
    longest = max(map(timeline.length, media))
    in_place = TimeMap(gaps(gaps(removed, Interval(0, longest)), Interval(0, longest)))

    def pieces(lost: Sequence[Interval], length: int) -> list[Piece]:
        return [
            Piece(round(part.start), round(part.duration), round(in_place(part.start)))
            for part in gaps(lost, Interval(0, length))
        ]

    tracks = [
        EditTrack(
            recording,
            pieces(removed, timeline.length(recording)) if recording.video else [],
            pieces(removed + in_frames(mutes, timeline.rate, pauses), timeline.length(recording)),
        )
        for recording, mutes in zip(media, plan.mutes, strict=True)
    ]
    in_seconds = TimeMap(
        [Interval(float(first / timeline.rate), float(stop / timeline.rate)) for first, stop in in_place.removed]
    )
    return TimelineEdit(timeline, tracks, longest - round(in_place.seconds_removed)), in_seconds


def reaper_items(media: MediaInfo, mutes: Sequence[Mute], times: TimeMap) -> list[ReaperItem]:
    """Return one track's Reaper items: the parts that stay, and room tone for what remains of each mute."""
    rate = media.sample_rate or SAMPLE_RATE
    in_samples = TimeMap([Interval(*span) for span in times.in_samples(rate)])
    muted = [Interval(round(start * rate), round(end * rate)) for start, end, *_ in mutes]
    whole, half_fade = Interval(0, round(media.duration * rate)), round(FADE_SECONDS * rate / 2)
    parts = [(part, part.start) for part in gaps([*in_samples.removed, *muted], whole)]
    for mute, span, near in zip(mutes, muted, overlapping(muted, in_samples.removed), strict=True):
        tone = Interval(round(mute.tone.start * rate) + half_fade, round(mute.tone.end * rate) - half_fade)
        for left in gaps((in_samples.removed[index] for index in near), span) if tone.duration > 2 * half_fade else ():
            count = math.ceil(left.duration / tone.duration)
            edges = [round(left.start + left.duration * nth / count) for nth in range(count + 1)]
            parts += [
                (Interval(first, stop), tone.start) for first, stop in pairwise(edges) if stop - first > 2 * half_fade
            ]
    items = []
    for part, source in sorted(parts):
        lead, tail = (min(half_fade, room) for room in (source, whole.end - source - part.duration))
        lead = min(lead, in_samples(part.start))
        samples = source - lead, source + part.duration + tail, in_samples(part.start) - lead, 2 * lead, 2 * tail
        items.append(ReaperItem(*(count / rate for count in samples)))
    return items


def reaper_project(plan: EditPlan, times: TimeMap) -> str:
    kept = [edit for edit in plan.edits if edit.action == KEPT]
    markers = [Span(times(edit.start), times(edit.end), f"{edit.label}: {edit.reason}") for edit in kept]
    return write_project(
        [(media, reaper_items(media, mutes, times)) for media, mutes in zip(plan.media, plan.mutes, strict=True)],
        markers,
    )
