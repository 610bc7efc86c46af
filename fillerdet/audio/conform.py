"""Bringing samples to the model's rate."""

from collections.abc import Iterable, Iterator

import numpy as np
import soxr

from fillerdet.clock import SAMPLE_RATE

BLOCK_SAMPLES = 1 << 17
# Above 32-bit samples stored as floats, and small enough to square in single precision.
LARGEST_SAMPLE = 1e10


def conformed(blocks: Iterable[np.ndarray], rate: float, channels: int) -> Iterator[np.ndarray]:
    """Float32 blocks of (samples, channels) at `rate`, as (channels, samples) at the model's."""
    resampler = soxr.ResampleStream(rate, SAMPLE_RATE, channels) if rate != SAMPLE_RATE else None
    for block in blocks:
        if not np.abs(block).max(initial=0) < LARGEST_SAMPLE:
            block = np.where(np.abs(block) < LARGEST_SAMPLE, block, 0)  # One NaN would spread.
        yield (resampler.resample_chunk(block) if resampler else block).T
    if resampler:
        yield resampler.resample_chunk(np.zeros((0, channels), np.float32), last=True).T
