"""The one type for a time interval, and set operations on it. Events, words, labels and edits are all intervals."""

from bisect import bisect_left, bisect_right
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass, replace
from itertools import accumulate
from typing import Any, Self


@dataclass(frozen=True, order=True)
class Interval:
    """A start and an end in seconds from the container's start, as a player shows them. It unpacks like a tuple."""

    start: float
    end: float

    def __iter__(self) -> Iterator[Any]:
        return iter(vars(self).values())

    @property
    def duration(self) -> float:
        return self.end - self.start

    @property
    def middle(self) -> float:
        return (self.start + self.end) / 2

    def overlap(self, other: "Interval") -> float:
        """Return the overlap in seconds. If the intervals lie apart, it is minus the gap."""
        return min(self.end, other.end) - max(self.start, other.start)

    def holds(self, seconds: float) -> bool:
        return self.start <= seconds <= self.end

    def shifted(self, seconds: float) -> Self:
        return replace(self, start=self.start + seconds, end=self.end + seconds)

    def widened(self, seconds: float) -> Self:
        return replace(self, start=max(0, self.start - seconds), end=self.end + seconds)


def bounds(interval: Interval) -> tuple[float, float]:
    """Return (start, end), as a key that sorts intervals of different types."""
    return interval.start, interval.end


def total_duration(intervals: Iterable[Interval]) -> float:
    return sum(interval.duration for interval in intervals)


def union(intervals: Iterable[Interval], gap: float = 0) -> list[Interval]:
    """Merge intervals that overlap or lie at most `gap` seconds apart. The result is sorted."""
    joined: list[Interval] = []
    for start, end in sorted(map(bounds, intervals)):
        if joined and start <= joined[-1].end + gap:
            joined[-1] = Interval(joined[-1].start, max(end, joined[-1].end))
        else:
            joined.append(Interval(start, end))
    return joined


def gaps(intervals: Iterable[Interval], within: Interval) -> list[Interval]:
    """Return the parts of `within` that no interval covers."""
    found, reached = [], within.start
    for start, end in [*union(interval for interval in intervals if interval.duration > 0), Interval(within.end, 0)]:
        if reached < min(start, within.end):
            found.append(Interval(reached, min(start, within.end)))
        reached = max(reached, end)
    return found


def overlapping(intervals: Iterable[Interval], ordered: Sequence[Interval], reach: float = 0) -> list[list[int]]:
    """Return, for each interval, the indices in `ordered` of those that overlap it or lie within `reach` seconds."""
    starts = [other.start for other in ordered]
    furthest = list(accumulate((other.end for other in ordered), max))
    return [
        [
            index
            for index in range(
                bisect_left(furthest, interval.start - reach), bisect_right(starts, interval.end + reach)
            )
            if interval.overlap(ordered[index]) > -reach
        ]
        for interval in intervals
    ]


def difference(intervals: Iterable[Interval], others: Iterable[Interval]) -> list[Interval]:
    """Return the parts of `intervals` that `others` do not cover."""
    whole, holes = union(intervals), union(others)
    return [
        part
        for interval, indices in zip(whole, overlapping(whole, holes), strict=True)
        for part in gaps((holes[index] for index in indices), interval)
    ]


def intersection(intervals: Iterable[Interval], others: Iterable[Interval]) -> list[Interval]:
    whole = union(intervals)
    return difference(whole, difference(whole, others))
