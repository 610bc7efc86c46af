"""The edit in whole frames over the original media, for an editor's timeline."""

import math
from collections.abc import Sequence
from fractions import Fraction

from fillerdet.core.events import Detection
from fillerdet.editing.plan import Mute, TrackPlan, removable
from fillerdet.formats.timecode import Timeline
from fillerdet.formats.timelines import Edit, EditTrack, Piece

Frames = tuple[int, int]


def frames_of(mute: Mute, rate: Fraction) -> Frames:
    """Rounded outward into a pause, and inward beside a word."""
    first, stop = math.floor(mute.start * rate), math.ceil(mute.end * rate)
    return first + (mute.start - first / rate > mute.quiet_before), stop - (stop / rate - mute.end > mute.quiet_after)


def outside(spans: Sequence[Frames], length: int) -> list[Frames]:
    kept, reached = [], 0
    for first, stop in (*sorted(each for each in spans if each[0] < each[1]), (length, length)):
        if reached < min(first, length):
            kept.append((reached, min(first, length)))
        reached = max(reached, stop)
    return kept


def as_edit(plans: Sequence[TrackPlan], timeline: Timeline, remove: bool) -> Edit:
    """A timeline has no room tone: a removed filler goes whole, and a muted one leaves a gap in its sound."""
    media = [
        Detection(plan.track.path, plan.track.profile.duration, (), video=plan.track.profile.video) for plan in plans
    ]
    removed = [frames_of(mute, timeline.rate) for mute in removable(plans)] if remove else []
    longest = max(map(timeline.length, media))
    staying = outside(removed, longest)

    def pieces(spans: Sequence[Frames]) -> list[Piece]:
        placed, passed, index = [], 0, 0
        for first, stop in spans:
            while staying[index][1] <= first:
                passed += staying[index][1] - staying[index][0]
                index += 1
            placed.append(Piece(first, stop - first, passed + first - staying[index][0]))
        return placed

    tracks = []
    for plan, recording in zip(plans, media, strict=True):
        muted, length = [frames_of(mute, timeline.rate) for mute in plan.mutes], timeline.length(recording)
        picture = pieces(outside(removed, length)) if recording.video else []
        tracks.append(
            EditTrack(recording, len(plan.track.profile.lanes), picture, pieces(outside(removed + muted, length)))
        )
    return Edit(timeline, tracks, sum(stop - first for first, stop in staying), longest)
