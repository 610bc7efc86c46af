"""Audio that the caller passes as an array."""

from collections.abc import Iterator

import numpy as np
from numpy.typing import ArrayLike

from fillerdet.audio.conform import BLOCK_SAMPLES, conformed
from fillerdet.audio.limits import check_limits
from fillerdet.core.errors import FillerdetError
from fillerdet.core.media import MediaInfo


def checked_array(samples: ArrayLike) -> np.ndarray:
    if isinstance(samples, bytes | bytearray):
        raise FillerdetError("raw bytes have no known form; give np.frombuffer(block, np.int16), or whatever they hold")
    try:
        array = np.asarray(samples)
    except (ValueError, TypeError, RuntimeError) as error:
        raise FillerdetError(f"the samples are no array ({error})") from error
    if array.ndim not in (1, 2) or array.dtype.kind not in "fiu":
        raise FillerdetError("audio must be a path, a file, or an array of numbers with one or two dimensions")
    return array


class SampleArray:
    """An array as an audio stream. It is mono, or 2-D in either order: the shorter axis is the channels."""

    def __init__(self, samples: ArrayLike, rate: float | None) -> None:
        if isinstance(samples, tuple) and len(samples) == 2 and np.isscalar(samples[0]) != np.isscalar(samples[1]):
            raise FillerdetError("give the samples and their rate apart: detect(samples, sample_rate)")
        array = checked_array(samples)
        if rate is None:
            raise FillerdetError("an array needs its rate: detect(samples, sample_rate=44100)")
        if not array.size:
            raise FillerdetError("the array holds no samples")
        if not any(
            np.isfinite(array[..., at : at + BLOCK_SAMPLES]).any() for at in range(0, array.shape[-1], BLOCK_SAMPLES)
        ):
            raise FillerdetError("the array holds no numbers, only NaN or infinity")
        array = np.atleast_2d(array)
        self.samples = array.T if array.shape[0] < array.shape[1] else array
        self.rate = rate
        check_limits("the array", rate, self.samples.shape[1], 0)
        check_limits("the array", rate, 1, len(self.samples) / rate)
        self.channels = self.total_channels = self.samples.shape[1]
        self.expected_seconds = len(self.samples) / rate

    def info(self, duration: float) -> MediaInfo:
        return MediaInfo(None, duration, sample_rate=round(self.rate), channels=(self.channels,))

    def blocks(self) -> Iterator[np.ndarray]:
        starts = range(0, len(self.samples), BLOCK_SAMPLES)
        pieces = (np.ascontiguousarray(self.samples[at : at + BLOCK_SAMPLES].T, np.float32) for at in starts)
        return conformed(pieces, self.rate, self.samples.shape[1])
