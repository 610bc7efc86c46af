"""Fitting fillers to aligned words: each takes all of a written filler, and none of the words beside it."""

import re
from collections.abc import Iterable, Sequence
from dataclasses import replace

from fillerdet.core.events import Event, more_confident
from fillerdet.core.intervals import Interval, gaps, overlapping
from fillerdet.core.labels import Span
from fillerdet.core.words import Word
from fillerdet.language.vocabulary import spelling
from fillerdet.methods.candidates.written_fillers import WRITTEN_LEAST_CONFIDENCE
from fillerdet.recognition.word_edges import usual_seconds

SHORTEST_SECONDS = 0.06
# An event that is all inside words keeps this share of its confidence, so that it is not cut unreviewed.
DOUBT = 0.5
VOWELS = "aeiou"


def core_of(word: Word, event: Interval) -> Interval:
    """Return the part of a word that must stay. A word that is far longer than usual may hold the filler too.

    A filler can run into a word's first sound only if that is a vowel.
    """
    if not re.search(r"[^hm]", spelling(word.text)):
        return word  # All of "mm-hmm" sounds like a filler.
    length = min(word.duration, usual_seconds(word))
    if word.middle > event.middle and spelling(word.text)[:1] in VOWELS:
        return Interval(word.end - length, word.end)
    return Interval(word.start, word.start + length)


def with_whole_fillers(events: Sequence[Event], written: Sequence[Span]) -> list[Event]:
    """Widen each event that is a written filler to that word's aligned edges."""
    whole: list[Event] = []
    for event, near in zip(events, overlapping(events, written), strict=True):
        spans = [event, *(written[at] for at in near if event.confidence >= WRITTEN_LEAST_CONFIDENCE)]
        start, end = min(span.start for span in spans), max(span.end for span in spans)
        if whole and start < whole[-1].end:
            # Two parts of one written filler become one event. Two fillers meet.
            before = whole.pop()
            if before.end >= event.middle or start <= before.middle:
                whole.append(
                    replace(more_confident(before, event), start=min(before.start, start), end=max(before.end, end))
                )
                continue
            whole.append(before)
            start = before.end
        whole.append(replace(event, start=start, end=end))
    return whole


def is_sliver(free: Interval, event: Interval, words: Iterable[Word]) -> bool:
    """Return whether only a small part of an event is free, inside a word. Cutting that would gain nothing."""
    return free.duration < event.duration / 2 and any(word.holds(free.middle) for word in words)


def sparing_words(events: Sequence[Event], words: Sequence[Word]) -> list[Event]:
    """Trim each event to its longest part that takes no aligned word."""
    # "Hmm" that sounds like "um" is a hesitation. "Mm-hmm" is an answer.
    words, spared = (
        sorted(word for word in words if word.is_aligned and not re.fullmatch("hm+", spelling(word.text))),
        [],
    )
    for event, near in zip(events, overlapping(events, words), strict=True):
        free = max(
            gaps((core_of(words[at], event) for at in near), event), key=lambda part: part.duration, default=None
        )
        if not near:
            spared.append(event)
        elif free and free.duration >= SHORTEST_SECONDS and not is_sliver(free, event, (words[at] for at in near)):
            spared.append(replace(event, start=round(free.start, 3), end=round(free.end, 3)))
        else:
            spared.append(replace(event, confidence=round(DOUBT * event.confidence, 3)))
    return spared
