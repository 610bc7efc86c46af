"""Bringing samples to the model's rate."""

from collections.abc import Iterable, Iterator

import numpy as np
import soxr

from fillerdet.clock import SAMPLE_RATE
from fillerdet.parallel import threaded_map

BLOCK_SAMPLES = 1 << 17
# Above 32-bit samples stored as floats, and small enough to square in single precision.
LARGEST_SAMPLE = 1e10


def mended(samples: np.ndarray) -> np.ndarray:
    """One NaN would spread, and a zero in its place would be a click."""
    good = np.flatnonzero(np.abs(samples) < LARGEST_SAMPLE)
    if not len(good):
        return np.zeros_like(samples)
    return np.interp(np.arange(len(samples)), good, samples[good]).astype(np.float32)


class Conformer:
    """Takes float32 blocks of (samples, channels) at `rate`, and gives (channels, samples) at the model's."""

    def __init__(self, rate: float, channels: int) -> None:
        self.resampler = soxr.ResampleStream(rate, SAMPLE_RATE, channels) if rate != SAMPLE_RATE else None
        self.channels = channels

    def push(self, block: np.ndarray, last: bool = False) -> np.ndarray:
        if not np.abs(block).max(initial=0) < LARGEST_SAMPLE:
            block = np.stack([mended(channel) for channel in block.T], axis=1)
        return np.ascontiguousarray((self.resampler.resample_chunk(block, last) if self.resampler else block).T)

    def finish(self) -> np.ndarray:
        return self.push(np.zeros((0, self.channels), np.float32), last=True)


def conformed(blocks: Iterable[np.ndarray], rate: float, channels: int) -> Iterator[np.ndarray]:
    conformer = Conformer(rate, channels)
    # Resampling costs a third of decoding, which cannot be split. One thread keeps the blocks in order.
    yield from threaded_map(conformer.push, blocks, threads=1) if conformer.resampler else map(conformer.push, blocks)
    yield conformer.finish()
