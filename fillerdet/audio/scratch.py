"""Decoded sound in a raw file of half-precision mono samples, for reading at random."""

from pathlib import Path

import numpy as np

from fillerdet.audio.channels import mixdown

STORED_TYPE = np.dtype(np.float16)


def as_stored(block: np.ndarray) -> bytes:
    limit = float(np.finfo(STORED_TYPE).max)
    return mixdown(block).clip(-limit, limit).astype(STORED_TYPE).tobytes()


def read_stored(path: Path, start: int, count: int) -> np.ndarray:
    """Fewer than `count` samples where the file ends first."""
    return np.fromfile(path, STORED_TYPE, count, offset=start * STORED_TYPE.itemsize).astype(np.float32)
