"""The score of each label in each frame."""

from dataclasses import dataclass
from typing import TYPE_CHECKING

from fillerdet.core.clock import FRAME_SECONDS

if TYPE_CHECKING:
    import numpy as np


@dataclass(frozen=True)
class FrameScores:
    """The probability of each of `labels` in each frame of 20 ms. `values` has the shape (frames, labels)."""

    labels: tuple[str, ...]
    values: "np.ndarray"

    @property
    def times(self) -> "np.ndarray":
        """The middle of each frame, in seconds."""
        import numpy as np

        return (np.arange(len(self.values)) + 0.5) * FRAME_SECONDS

    def to_records(self) -> list[dict[str, float]]:
        """Return a row for each frame, for `pandas.DataFrame`: its `time` in seconds, and each label's probability."""
        rows = zip(self.times.round(3).tolist(), self.values.tolist(), strict=True)
        return [{"time": time, **dict(zip(self.labels, values, strict=True))} for time, values in rows]
