"""Resampling to 16 kHz, and repairing invalid samples."""

from collections.abc import Iterable, Iterator

import numpy as np
import soxr

from fillerdet.core.clock import SAMPLE_RATE
from fillerdet.runtime.parallel import threaded_map

BLOCK_SAMPLES = 1 << 17
# Above 32-bit samples stored as floats, and small enough to square in single precision.
LARGEST_SAMPLE = 1e10


def without_nan(samples: np.ndarray) -> np.ndarray:
    """Interpolate over NaN and huge samples. A NaN would spread through filters, and a zero would click."""
    good = np.flatnonzero(np.abs(samples) < LARGEST_SAMPLE)
    if not len(good):
        return np.zeros_like(samples)
    return np.interp(np.arange(len(samples)), good, samples[good]).astype(np.float32)


class Conformer:
    """A streaming resampler from `rate` to 16 kHz, for float32 blocks of (channels, samples)."""

    def __init__(self, rate: float, channels: int) -> None:
        # One for all channels would spend a quarter of its time on interleaving them.
        self.resamplers = [soxr.ResampleStream(rate, SAMPLE_RATE, 1) for _ in range(channels) if rate != SAMPLE_RATE]
        self.channels = channels

    def push(self, block: np.ndarray, last: bool = False) -> np.ndarray:
        if not -LARGEST_SAMPLE < block.min(initial=0) <= block.max(initial=0) < LARGEST_SAMPLE:
            block = np.stack([without_nan(channel) for channel in block])
        return self.resampled(block, last) if self.resamplers else block

    def finish(self) -> np.ndarray:
        return self.push(np.zeros((self.channels, 0), np.float32), last=True)

    def resampled(self, block: np.ndarray, last: bool) -> np.ndarray:
        return np.stack(
            [resampler.resample_chunk(lane, last) for resampler, lane in zip(self.resamplers, block, strict=True)]
        )


class ThriftyConformer(Conformer):
    """A `Conformer` that resamples identical channels only once.

    It is not for live audio, as `catch_up` can be slow.
    """

    def __init__(self, rate: float, channels: int) -> None:
        super().__init__(rate, channels)
        self.alike, self.samples_alike = channels > 1, 0
        self.recent = np.zeros(0, np.float32)

    def resampled(self, block: np.ndarray, last: bool) -> np.ndarray:
        if self.alike and (block[1:] == block[0]).all():
            self.samples_alike += block.shape[1]
            self.recent = np.concatenate([self.recent, block[0]])[-BLOCK_SAMPLES:]
            return np.tile(self.resamplers[0].resample_chunk(block[0], last), (self.channels, 1))
        if self.alike:
            self.alike = False
            self.catch_up()
        return super().resampled(block, last)

    def catch_up(self) -> None:
        """Bring the idle resamplers to the state of the first, which depends on the sample count and the latest
        samples.
        """
        silence = np.zeros(BLOCK_SAMPLES, np.float32)
        for resampler in self.resamplers[1:]:
            for left in range(self.samples_alike - len(self.recent), 0, -BLOCK_SAMPLES):
                resampler.resample_chunk(silence[:left])
            resampler.resample_chunk(self.recent)


def conformed(blocks: Iterable[np.ndarray], rate: float, channels: int) -> Iterator[np.ndarray]:
    conformer = ThriftyConformer(rate, channels)
    # Resampling costs a third of decoding, which cannot be split. One thread keeps the blocks in order.
    yield from (
        threaded_map(conformer.push, blocks, threads=1, ahead=4)
        if conformer.resamplers
        else map(conformer.push, blocks)
    )
    yield conformer.finish()
