"""Operations on arrays that have one value for each frame or hop."""

import numpy as np

from fillerdet.core.intervals import Interval


def runs(mask: np.ndarray) -> list[list[int]]:
    """Return [start, stop] of each run of true values."""
    return np.flatnonzero(np.diff(mask, prepend=False, append=False)).reshape(-1, 2).tolist()


def intervals_of(mask: np.ndarray, step_seconds: float) -> list[Interval]:
    return [Interval(start * step_seconds, stop * step_seconds) for start, stop in runs(mask)]


def smoothed(values: np.ndarray, length: int) -> np.ndarray:
    """Return the moving average over `length` values, along the last axis."""
    padded = np.pad(values, [(0, 0)] * (values.ndim - 1) + [(length // 2 + 1, (length - 1) // 2)], "edge")
    sums = np.cumsum(padded, axis=-1, dtype=np.float64)
    return ((sums[..., length:] - sums[..., :-length]) / length).astype(np.float32)


def trailing_max(values: np.ndarray, length: int) -> np.ndarray:
    """Return the maximum of each value and the `length` - 1 values before it."""
    values = values.copy()
    covered = 1
    while covered < length:
        step = min(covered, length - covered)
        values[step:] = np.maximum(values[step:], values[:-step])
        covered += step
    return values
