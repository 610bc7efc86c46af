"""Using the fillers that a transcript wrote as evidence for events."""

from bisect import bisect_left, bisect_right
from collections.abc import Sequence
from dataclasses import replace

import numpy as np

from fillerdet.core.clock import FRAME_SECONDS, to_frames
from fillerdet.core.events import Event
from fillerdet.core.labels import FILLERS, Span
from fillerdet.core.masks import runs

WRITTEN_ODDS, WRITTEN_LEAST_CONFIDENCE = 10, 0.7
WRITTEN_REACH_SECONDS = 0.2


def as_written(event: Event, label: str) -> Event:
    odds = WRITTEN_ODDS * event.confidence
    confidence = max(WRITTEN_LEAST_CONFIDENCE, round(odds / (odds + 1 - event.confidence), 3))
    return replace(event, label=label if label in FILLERS else event.label, confidence=confidence)


def with_written(fillers: Sequence[Event], written: Sequence[Span], voiced: np.ndarray) -> list[Event]:
    """Raise the confidence of the best candidate at each written filler.

    Without one, add an event where it is voiced.
    """
    events, unheard = list(fillers), []
    starts, ends = [found.start for found in events], [found.end for found in events]
    taken: set[int] = set()
    for start, end, label in written:
        near = range(
            bisect_right(ends, start - WRITTEN_REACH_SECONDS), bisect_left(starts, end + WRITTEN_REACH_SECONDS)
        )
        if free := set(near) - taken:
            best = max(free, key=lambda index: (starts[index] < end and start < ends[index], events[index].confidence))
            events[best] = as_written(events[best], label)
            taken.add(best)
        elif not near and (stretches := runs(voiced[to_frames(start) : to_frames(end)])):
            first, stop = max(stretches, key=lambda run: run[1] - run[0])
            times = (round((to_frames(start) + frame) * FRAME_SECONDS, 3) for frame in (first, stop))
            unheard += [as_written(Event(next(times), next(times), "uh", 0), label)] if stop - first >= 5 else []
    return sorted(events + unheard)
