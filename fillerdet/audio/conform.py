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
    """Takes float32 blocks of (channels, samples) at `rate`, and gives them at the model's."""

    def __init__(self, rate: float, channels: int) -> None:
        # One for all channels would spend a quarter of its time on interleaving them.
        self.resamplers = [soxr.ResampleStream(rate, SAMPLE_RATE, 1) for _ in range(channels) if rate != SAMPLE_RATE]
        self.channels = channels

    def push(self, block: np.ndarray, last: bool = False) -> np.ndarray:
        if not -LARGEST_SAMPLE < block.min(initial=0) <= block.max(initial=0) < LARGEST_SAMPLE:
            block = np.stack([mended(channel) for channel in block])
        if not self.resamplers:
            return block
        return np.stack([each.resample_chunk(lane, last) for each, lane in zip(self.resamplers, block, strict=True)])

    def finish(self) -> np.ndarray:
        return self.push(np.zeros((self.channels, 0), np.float32), last=True)


def conformed(blocks: Iterable[np.ndarray], rate: float, channels: int) -> Iterator[np.ndarray]:
    conformer = Conformer(rate, channels)
    # Resampling costs a third of decoding, which cannot be split. One thread keeps the blocks in order.
    yield from (
        threaded_map(conformer.push, blocks, threads=1, ahead=4)
        if conformer.resamplers
        else map(conformer.push, blocks)
    )
    yield conformer.finish()
