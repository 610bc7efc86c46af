"""The audio that the page plays: excerpts as recorded, and as they would be after the cut."""

import base64
import io
import wave
from collections.abc import Sequence
from dataclasses import replace
from typing import Any

import numpy as np

from fillerdet.conversation.conversation import Conversation
from fillerdet.core.clock import SAMPLE_RATE
from fillerdet.core.errors import FillerdetError
from fillerdet.core.events import ACCEPTED
from fillerdet.core.intervals import Interval, bounds, gaps, intersection, union
from fillerdet.cutting.plan.edits import KEPT, EditPlan
from fillerdet.cutting.plan.surroundings import REACH_SECONDS
from fillerdet.cutting.render.splice import Splicer
from fillerdet.cutting.time_map import TimeMap
from fillerdet.review.items import page_id
from fillerdet.review.session import ReviewSession

CONTEXT_SECONDS = 1.2
LONGEST_EXCERPT_SECONDS, PART_SECONDS = 120, 15
# How far the peaks of speech lie over its loudest 10 ms.
CREST = 2.5


def as_wav(samples: np.ndarray, peak: float) -> bytes:
    """Encode mono samples as a 16-bit WAV file at a listening level, given the `peak` of the surrounding audio."""
    content = io.BytesIO()
    with wave.open(content, "wb") as file:
        file.setparams((1, 2, SAMPLE_RATE, 0, "NONE", ""))
        file.writeframes((samples * 26_000 / max(peak, 1e-3)).clip(-32_767, 32_767).astype("<i2").tobytes())
    return content.getvalue()


def excerpt_wav(session: ReviewSession, start: float, end: float) -> bytes:
    if not 0 <= start <= end <= start + LONGEST_EXCERPT_SECONDS:
        raise FillerdetError(f"an excerpt lasts up to {LONGEST_EXCERPT_SECONDS} s")
    samples = session.current().mix(start, end)
    return as_wav(samples, float(np.abs(samples).max(initial=0)))


def as_cut(session: ReviewSession, name: str, mode: str = "remove") -> bytes:
    """Return a WAV excerpt around an event, cut by the export's plan.

    An event that would be kept is cut as if accepted, or else as if forced.
    """
    with session.lock:
        planner, plan = session.planner(mode), session.plan(mode)
        conversation = planner.conversation
        (chosen,) = (event for event in conversation.events if page_id(event) == name)
        heard_as = chosen
        for is_forced in (False, True):
            if heard_as not in plan.verdicts or plan.verdicts[heard_as].edit.action == KEPT:
                heard_as = replace(chosen, status=ACCEPTED, is_forced=is_forced)
                plan = planner.plan([heard_as if event is chosen else event for event in conversation.events])
        removed = session.time_map(plan).removed

    item = Interval(chosen.start, min(chosen.end, chosen.start + LONGEST_EXCERPT_SECONDS))
    heard = union([item, *(part for part in removed if part.overlap(item) > 0)])[0].widened(CONTEXT_SECONDS)
    peak = float(np.abs(conversation.mix(*heard)).max(initial=0))
    return as_wav(rendered(conversation, plan, removed, heard), peak)


def edited_part(session: ReviewSession, start: float, mode: str = "remove") -> dict[str, Any]:
    """Return the next seconds of the cut from a time in the source, for playing on through it.

    `kept` has the intervals of the source that are heard, and `end` is where the next part starts.
    """
    with session.lock:
        conversation, plan = session.current(), session.plan(mode)
        removed = session.time_map(plan).removed
    left = gaps(removed, Interval(max(0, start), conversation.duration))
    if not left:
        return {"kept": [], "end": conversation.duration, "wav": ""}
    kept = intersection(left, [Interval(left[0].start, left[0].start + PART_SECONDS)])
    heard = Interval(kept[0].start, kept[-1].end)
    # One gain for the whole recording, or the level would jump between parts.
    peak = CREST * 10 ** (float(conversation.levels.max()) / 20) / max(1, len(conversation.groups))
    wav = as_wav(rendered(conversation, plan, removed, heard), peak)
    return {"kept": [*map(bounds, kept)], "end": heard.end, "wav": base64.b64encode(wav).decode()}


def rendered(conversation: Conversation, plan: EditPlan, removed: Sequence[Interval], heard: Interval) -> np.ndarray:
    """Return the mono samples of the interval `heard` of the source, as the export would cut them."""
    mutes = [[mute for mute in listed if mute.overlap(heard) > 0] for listed in plan.mutes]
    offset = int(min([heard.start, *(min(mute.start, mute.tone.start) for listed in mutes for mute in listed)]))
    samples = conversation.samples(offset, min(conversation.duration, heard.end + 2 * REACH_SECONDS))
    times = TimeMap([part.shifted(-offset) for part in intersection(removed, [heard])])
    channels = []
    for track, listed in enumerate(mutes):
        own = samples[conversation.channels_of(track)].T.astype(float)
        moved = [replace(mute.shifted(-offset), tone=mute.tone.shifted(-offset)) for mute in listed]
        channels.append(np.concatenate(list(Splicer([own], SAMPLE_RATE, own.shape[1], moved).spliced(times))).T)
    first, stop = (round(times(edge - offset) * SAMPLE_RATE) for edge in bounds(heard))
    return conversation.mixed(np.concatenate(channels)[:, first:stop])
