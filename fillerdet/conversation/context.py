"""Finding the words before and after each event."""

from bisect import bisect_left
from collections.abc import Sequence
from dataclasses import replace

from fillerdet.core.events import Event
from fillerdet.core.words import Word

NEIGHBOURS, NEIGHBOUR_REACH_SECONDS = 2, 5


def with_neighbours(events: Sequence[Event], words: Sequence[Word]) -> list[Event]:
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
