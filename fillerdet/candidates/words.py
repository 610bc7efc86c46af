"""What the words say of the events: fillers that were written, and each event's neighbours."""

from bisect import bisect_left, bisect_right
from collections.abc import Sequence
from dataclasses import replace
from typing import TypeVar

import numpy as np

from fillerdet.core.clock import FRAME_SECONDS, to_frames
from fillerdet.core.events import Event
from fillerdet.core.labels import FILLER_GROUP, FILLERS, Span
from fillerdet.core.masks import runs
from fillerdet.core.words import Word
from fillerdet.text.languages import is_english
from fillerdet.text.vocabulary import MARKED, SILENCES, VOCABULARY, spelling

# As often an exclamation as a filler, so only the sound decides.
EXCLAMATIONS = {"ah", "eh", "ahh"}

WRITTEN_ODDS, WRITTEN_LEAST_CONFIDENCE = 10, 0.7
WRITTEN_REACH_SECONDS = 0.2
NEIGHBOURS, NEIGHBOUR_REACH_SECONDS = 2, 5

AnyEvent = TypeVar("AnyEvent", bound=Event)


def split_words_and_fillers(entries: Sequence[Word]) -> tuple[list[Word], list[Span]]:
    """The words, and the written fillers with their class as the label. Tags and hums are neither."""
    words, written = [], []
    english = is_english([entry.text for entry in entries])
    for entry in sorted(entries):
        meaning, spelt = VOCABULARY.meaning_among_words(entry.text, english), spelling(entry.text)
        if meaning in (*FILLERS, FILLER_GROUP):
            written += [] if spelt in EXCLAMATIONS else [Span(entry.start, entry.end, meaning)]
        elif spelt not in SILENCES and not MARKED.match(entry.text):
            words.append(entry)
    return words, written


def as_written(event: Event, label: str) -> Event:
    odds = WRITTEN_ODDS * event.confidence
    confidence = max(WRITTEN_LEAST_CONFIDENCE, round(odds / (odds + 1 - event.confidence), 3))
    return replace(event, label=label if label in FILLERS else event.label, confidence=confidence)


def with_written(fillers: Sequence[Event], written: Sequence[Span], voiced: np.ndarray) -> list[Event]:
    """A written filler vouches for the best candidate at it, or else is listed where it has a voice."""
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


def with_neighbours(events: Sequence[AnyEvent], words: Sequence[Word]) -> list[AnyEvent]:
    """Ordered by their middles, which puts a word that swallowed a filler on the right side of it."""
    placed = sorted(words, key=lambda word: word.middle)
    middles = [word.middle for word in placed]

    def nearest(some: Sequence[Word], event: Event) -> list[str]:
        """A word that lies wholly inside the event is that same sound, misheard."""
        reach = NEIGHBOUR_REACH_SECONDS + event.duration / 2
        outside = (word for word in some if word.start < event.start or word.end > event.end)
        return [word.text for word in outside if abs(word.middle - event.middle) <= reach]

    told = []
    for event in events:
        at = bisect_left(middles, event.middle)
        before = nearest(placed[max(0, at - 2 * NEIGHBOURS) : at], event)[-NEIGHBOURS:]
        after = nearest(placed[at : at + 2 * NEIGHBOURS], event)[:NEIGHBOURS]
        told.append(replace(event, before=" ".join(before), after=" ".join(after)))
    return told
