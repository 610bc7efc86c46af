"""Samples that the caller already holds."""

from collections.abc import Iterator

import numpy as np
from numpy.typing import ArrayLike

from fillerdet.audio.conform import BLOCK_SAMPLES, conformed
from fillerdet.audio.limits import check_limits
from fillerdet.core.errors import FillerdetError


class SampleArray:
    """Mono samples, or two dimensions in either order: the shorter one is the channels."""

    damage = video = None

    def __init__(self, samples: ArrayLike, rate: float | None) -> None:
        array = np.asarray(samples)
        if array.ndim not in (1, 2) or array.dtype.kind not in "fiu":
            raise FillerdetError("audio must be a path, or an array of numbers with one or two dimensions")
        if rate is None:
            raise FillerdetError("an array needs its rate: detect(samples, sample_rate=44100)")
        if not array.size:
            raise FillerdetError("the array holds no samples")
        array = np.atleast_2d(array)
        self.samples = array.T if array.shape[0] < array.shape[1] else array
        self.rate = rate
        check_limits("the array", rate, self.samples.shape[1], len(self.samples) / max(rate, 1))
        self.channels = self.samples.shape[1]
        self.expected_seconds = len(self.samples) / rate

    def blocks(self) -> Iterator[np.ndarray]:
        starts = range(0, len(self.samples), BLOCK_SAMPLES)
        pieces = (np.ascontiguousarray(self.samples[at : at + BLOCK_SAMPLES].T, np.float32) for at in starts)
        return conformed(pieces, self.rate, self.samples.shape[1])
