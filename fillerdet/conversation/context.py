"""Finding the words before and after each event."""

from bisect import bisect_left
from collections.abc import Sequence
from dataclasses import replace

from fillerdet.core.events import Event
from fillerdet.core.words import Word

NEIGHBOURS, NEIGHBOUR_REACH_SECONDS = 2, 5


def with_neighbours(events: Sequence[Event], words: Sequence[Word]) -> list[Event]:
    """Return the events with `before` and `after` filled in.

    Words are ordered by their middles, so that one whose times swallow a filler still falls on the correct side.
    """
    placed = sorted(words, key=lambda word: word.middle)
    middles = [word.middle for word in placed]

    def nearest(some: Sequence[Word], event: Event) -> list[str]:
        """Return the texts of the words near the event. A word wholly inside it is the same sound misrecognised."""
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
