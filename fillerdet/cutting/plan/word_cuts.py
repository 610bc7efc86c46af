"""Finding where to cut words. Unless they were aligned, their times are coarse, and the audio gives the edges."""

import math
from bisect import bisect_left
from collections.abc import Callable, Iterable, Sequence

import numpy as np

from fillerdet.audio.levels import HOP_SECONDS, SILENT_DECIBELS, to_hops
from fillerdet.audio.log_mel import FeatureSettings, log_mel
from fillerdet.core.events import Event
from fillerdet.core.intervals import Interval, bounds
from fillerdet.core.labels import REPEAT
from fillerdet.core.masks import smoothed
from fillerdet.core.words import Word

# How far a word's true edge may lie outside and inside its stated one. Recognisers that mark tokens end words early.
BEFORE_SECONDS, AFTER_SECONDS, INSIDE_SECONDS = 0.2, 0.35, 0.05
# Decibels that an edge must lie under the words on both its sides.
CLEAN_DIP, PEAK_SECONDS = 13, 0.25
# How far an aligned edge may move inside speech and into a pause, and what it must gain by moving.
SNAP_SECONDS, PAUSE_SNAP_SECONDS, SNAP_DECIBELS_A_SECOND = 0.04, 0.15, 100
SHIFT_HOPS, MATCH_HOPS = 10, 4
# The mean difference of log-mel features up to which two takes sound alike.
ALIKE = 0.3


def neighbours(words: Sequence[Word], event: Interval) -> tuple[Word | None, Word | None]:
    """Return the last word before `event`, and the first after it. `words` must be sorted."""
    first, stop = (bisect_left(words, edge, key=lambda word: word.middle) for edge in bounds(event))
    return words[first - 1] if first else None, words[stop] if stop < len(words) else None


def words_beside(events: Iterable[Event], words: Sequence[Word]) -> list[Word]:
    """Return those of the sorted `words` that can decide where the events are cut."""
    places: set[int] = set()
    for event in events:
        first, stop = (bisect_left(words, edge, key=lambda word: word.middle) for edge in bounds(event))
        second_take = len((event.text or "").split()) if event.label == REPEAT else 0
        places |= {first - 1, first, stop - 1, *range(stop, stop + second_take + 1)}
    return [words[place] for place in sorted(places) if 0 <= place < len(words)]


def dip_in(level: np.ndarray, window: Interval, prefers_late: bool) -> float | None:
    """Return the time of the quietest point in `window`, or None if it is not a clear dip.

    Among equally quiet points, it takes the latest if `prefers_late`, and else the earliest.
    """
    first = min(max(0, to_hops(window.start)), len(level) - 1)
    levels = level[first : max(first, to_hops(window.end)) + 1]
    quiet = np.flatnonzero(levels <= levels.min() + 4)
    at, reach = first + int(quiet[-1 if prefers_late else 0]), to_hops(PEAK_SECONDS)
    loudest = level[max(0, at - 4 * reach) : at + 4 * reach].max()
    sides = [side.max(initial=SILENT_DECIBELS) for side in (level[max(0, at - reach) : at], level[at : at + reach])]
    return (
        (at + 0.5) * HOP_SECONDS if level[at] < min(sides) - CLEAN_DIP or level[at] < loudest - 2 * CLEAN_DIP else None
    )


def dip_edges(level: np.ndarray, event: Event, words: Sequence[Word]) -> Interval | None:
    before, after = neighbours(words, event)
    earliest = max(event.start - BEFORE_SECONDS, min(before.end, event.start) - 0.02 if before else 0)
    latest = min(event.end + AFTER_SECONDS, max(after.start, event.end) + 0.02 if after else math.inf)
    inside = min(INSIDE_SECONDS, event.duration / 3)
    start = (
        event.start
        if event.start_is_final
        else dip_in(level, Interval(earliest, event.start + inside), prefers_late=True)
    )
    end = event.end if event.end_is_final else dip_in(level, Interval(event.end - inside, latest), prefers_late=False)
    return Interval(start, end) if start is not None and end is not None and end - start > event.duration / 2 else None


def snapped_edges(level: np.ndarray, event: Event, words: Sequence[Word]) -> Interval:
    """Return the edges of words that were aligned to the sound, each moved to the quietest point close by.

    Toward a pause an edge may move further, so that it takes the word's soft beginning and end with it.
    """
    before, after = neighbours(words, event)
    inside = min(SNAP_SECONDS, event.duration / 4)

    def quietest(edge: float, inner: float, outer: float) -> float:
        hops = np.arange(to_hops(min(inner, outer)), to_hops(max(inner, outer)) + 1).clip(0, len(level) - 1)
        times = (hops + 0.5) * HOP_SECONDS
        return float(times[(level[hops] + SNAP_DECIBELS_A_SECOND * np.abs(times - edge)).argmin()])

    earliest = max(event.start - PAUSE_SNAP_SECONDS, min(before.end, event.start) if before else 0)
    latest = min(event.end + PAUSE_SNAP_SECONDS, max(after.start, event.end) if after else math.inf)
    start = event.start if event.start_is_final else quietest(event.start, event.start + inside, earliest)
    end = event.end if event.end_is_final else quietest(event.end, event.end - inside, latest)
    return Interval(start, end) if start < end else Interval(event.start, event.end)


def between_takes(
    samples_of: Callable[[float, float], np.ndarray], event: Interval, again: Interval
) -> Interval | None:
    """Return the interval from a point in a repeat's first take to the same point in the second, which is about
    `again`.

    Cutting it leaves one whole take, so it needs no silence. Returns None if the takes do not sound alike.
    """
    start, settings = event.start - 3, FeatureSettings()
    features = log_mel(samples_of(start, again.start + event.duration + 0.5), settings).clip(min=-0.3)
    first = to_hops(event.start - start)
    length = max(2 * MATCH_HOPS, min(to_hops(min(event.duration, again.duration)), 30))
    period = to_hops(again.start - event.start)
    take = features[first - MATCH_HOPS : first + length + MATCH_HOPS]
    shifts = [
        shift
        for shift in range(period - SHIFT_HOPS, period + SHIFT_HOPS + 1)
        if shift >= length / 2 and shift > MATCH_HOPS
    ]
    if not shifts:
        return None
    distances = np.array(
        [np.abs(features[first - MATCH_HOPS + shift :][: len(take)] - take).mean(axis=1) for shift in shifts]
    )
    best = int(distances[:, MATCH_HOPS:-MATCH_HOPS].mean(axis=1).argmin())
    local = smoothed(distances[best], 2 * MATCH_HOPS)[MATCH_HOPS:-MATCH_HOPS]
    # A join is heard least where it is quiet.
    at = int(
        (local + 0.05 * take[MATCH_HOPS:-MATCH_HOPS].max(axis=1))[
            : max(1, min(length, to_hops(min(1, again.duration))))
        ].argmin()
    )
    if local[at] > ALIKE or distances[best, MATCH_HOPS:-MATCH_HOPS].mean() > 1.6 * ALIKE:
        return None
    return Interval(start + (first + at) * HOP_SECONDS, start + (first + at + shifts[best]) * HOP_SECONDS)
