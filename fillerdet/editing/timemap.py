"""Where a moment of the source lies in the cut."""

from bisect import bisect_left, bisect_right
from collections.abc import Sequence
from itertools import accumulate

from fillerdet.core.intervals import Interval

ROUNDING = 1e-6


class TimeMap:
    def __init__(self, removed: Sequence[Interval]) -> None:
        self.removed = removed
        self.starts = [start for start, _ in removed]
        self.totals = list(accumulate((end - start for start, end in removed), initial=0.0))

    @property
    def seconds_removed(self) -> float:
        return self.totals[-1]

    def moved(self, seconds: float) -> float:
        """A moment that was removed goes to its join."""
        passed = bisect_right(self.starts, seconds + ROUNDING)
        still_to_go = max(0, self.removed[passed - 1].end - seconds) if passed else 0
        return seconds - self.totals[passed] + still_to_go

    def is_removed(self, seconds: float) -> bool:
        passed = bisect_right(self.starts, seconds + ROUNDING)
        return passed > 0 and seconds + ROUNDING < self.removed[passed - 1].end

    def in_samples(self, rate: int) -> list[tuple[int, int]]:
        """Rounded so that errors do not add up: tracks at other rates stay aligned."""
        return [
            (round(start * rate), round(start * rate) + round(after * rate) - round(before * rate))
            for start, before, after in zip(self.starts, self.totals, self.totals[1:], strict=False)
        ]


def on_frames(removed: Sequence[Interval], frame_times: Sequence[float]) -> list[Interval]:
    """Each stretch shrunk to whole frames, so that sound and picture lose exactly the same time."""
    inner = ((bisect_left(frame_times, start), bisect_right(frame_times, end) - 1) for start, end in removed)
    return [Interval(frame_times[first], frame_times[last]) for first, last in inner if first < last]
