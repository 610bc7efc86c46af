"""Using the levels around a filler to find its true edges, and room tone to replace it with."""

from collections.abc import Sequence

import numpy as np
from numpy.lib.stride_tricks import sliding_window_view

from fillerdet.audio.levels import HOP_SECONDS, to_hops
from fillerdet.core.intervals import Interval

REACH_SECONDS = 8
OUTWARD_HOPS, INWARD_HOPS, SAFETY_HOPS = 12, 6, 2
# In dB under the filler's peak: the depth of a clear dip, and the level at which it has faded out.
DIP, FADED = 10, 40


TONE_HOPS = (50, 25, 12, 6)


class Surroundings:
    """The level in dB within 8 s of an interval, taken at each hop from the loudest of the channels in `levels`."""

    def __init__(self, levels: Sequence[np.ndarray], duration: float, start: float, end: float) -> None:
        self.duration = duration
        self.offset = max(0, min(to_hops(start - REACH_SECONDS), len(levels[0]) - 1))
        self.level = np.max([level[self.offset : to_hops(end + REACH_SECONDS)] for level in levels], axis=0)
        self.first = min(to_hops(start) - self.offset, len(self.level) - 1)
        self.stop = min(max(to_hops(end) - self.offset, self.first + 1), len(self.level))
        self.peak = self.level[self.first : self.stop].max()

    def seconds(self, hop: float) -> float:
        return (self.offset + hop) * HOP_SECONDS

    def edges(self) -> Interval:
        """Return the filler's interval, with each edge moved to the nearest quiet point."""
        inward = min(INWARD_HOPS, (self.stop - self.first - 1) // 3)
        first = self.first - self.reach(self.level[self.first + inward :: -1], inward)
        last = self.stop - 1 + self.reach(self.level[self.stop - 1 - inward :], inward)
        start = self.seconds(first + 0.5) if self.offset + first else 0
        return Interval(start, self.seconds(last + 0.5) if last + 1 < len(self.level) else self.duration)

    def reach(self, outward: np.ndarray, edge: int) -> int:
        """Return how many hops to move an edge outward. `outward` has the levels from `edge` hops inside it."""
        furthest = edge
        # Only downhill: whatever rises again is the next word.
        while (
            furthest + 1 < min(len(outward), edge + OUTWARD_HOPS)
            and self.peak - FADED < outward[furthest] > outward[furthest + 1]
        ):
            furthest += 1
        quietest = int(outward[: furthest + 1].argmin())
        if outward[quietest] > self.peak - DIP and furthest + 1 < len(outward):
            # It runs into a word, and we cannot hear where. A trace of the filler is the lesser harm.
            quietest = int(outward[: max(1, edge + 1 - SAFETY_HOPS)].argmin())
        return quietest - edge

    def room_tone(self) -> Interval:
        """Return the longest nearby interval that is about as quiet as the quietest."""
        lengths = [length for length in TONE_HOPS if length <= len(self.level)] or [len(self.level)]
        loudest = {length: sliding_window_view(self.level, length).max(axis=1) for length in lengths}
        length = next(hops for hops in lengths if loudest[hops].min() <= loudest[lengths[-1]].min() + 5)
        # Among the quiet intervals, the nearest best matches the room at the time of the filler.
        fitting = np.flatnonzero(loudest[length] <= loudest[length].min() + 2)
        first = int(fitting[np.abs(fitting - self.first).argmin()])
        return Interval(self.seconds(first), min(self.seconds(first + length), self.duration))
