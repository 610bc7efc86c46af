"""Mapping times in the source to times in the cut."""

from bisect import bisect_left, bisect_right
from collections.abc import Sequence
from itertools import accumulate
from typing import TypeVar

from fillerdet.core.intervals import Interval
from fillerdet.cutting.plan.edits import FADE_SECONDS

ROUNDING = 1e-6
# A video frame that lasts longer is a slide, which a cut may shorten.
LONGEST_FRAME_SECONDS = 0.11

AnyInterval = TypeVar("AnyInterval", bound=Interval)


class TimeMap:
    """A function from seconds in the source to seconds in the cut, given the sorted intervals that were `removed`."""

    def __init__(self, removed: Sequence[Interval]) -> None:
        self.removed = removed
        self.starts = [start for start, _ in removed]
        self.totals = list(accumulate((end - start for start, end in removed), initial=0.0))

    def __call__(self, seconds: float) -> float:
        return self.moved(seconds)

    @property
    def seconds_removed(self) -> float:
        return self.totals[-1]

    def moved(self, seconds: float) -> float:
        """Return the time in the cut. A time inside a removed interval maps to its join."""
        passed = bisect_right(self.starts, seconds + ROUNDING)
        still_to_go = max(0, self.removed[passed - 1].end - seconds) if passed else 0
        return seconds - self.totals[passed] + still_to_go

    def is_removed(self, seconds: float) -> bool:
        passed = bisect_right(self.starts, seconds + ROUNDING)
        return passed > 0 and seconds + ROUNDING < self.removed[passed - 1].end

    def in_samples(self, rate: int) -> list[tuple[int, int]]:
        """Return the removed intervals in samples.

        Rounding errors do not accumulate, so tracks of any rates stay aligned.
        """
        return [
            (round(start * rate), round(start * rate) + round(after * rate) - round(before * rate))
            for start, before, after in zip(self.starts, self.totals, self.totals[1:], strict=False)
        ]


def on_frames(removed: Sequence[Interval], frame_times: Sequence[float]) -> list[Interval]:
    """Shrink each interval to whole video frames, so that audio and video lose exactly the same time."""

    def snapped(seconds: float, later: bool) -> float:
        after = (bisect_left if later else bisect_right)(frame_times, seconds)
        is_moving = (
            0 < after < len(frame_times) and frame_times[after] - frame_times[after - 1] <= LONGEST_FRAME_SECONDS
        )
        return frame_times[after if later else after - 1] if is_moving else seconds

    shrunk = (Interval(snapped(start, later=True), snapped(end, later=False)) for start, end in removed)
    return [interval for interval in shrunk if interval.duration > FADE_SECONDS]
