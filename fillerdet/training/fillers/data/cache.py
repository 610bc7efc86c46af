"""Recordings decoded once to raw samples on disk, so that a crop costs one short read."""

from collections.abc import Iterator
from dataclasses import dataclass
from pathlib import Path

import numpy as np

from fillerdet.audio.channels import mixdown
from fillerdet.audio.conform import BLOCK_SAMPLES
from fillerdet.audio.media import MediaFile
from fillerdet.core.errors import FillerdetError
from fillerdet.runtime.files import file_identity, replacing
from fillerdet.runtime.resume import digest

STORED_TYPE = np.dtype(np.float16)
LARGEST_SAMPLE = float(np.finfo(STORED_TYPE).max)


@dataclass(frozen=True)
class Clip:
    """Mono samples in a raw file. Not memory-mapped, as mapped pages count against memory limits."""

    path: Path
    samples: int

    def read(self, start: int, count: int) -> np.ndarray:
        """Fewer than `count` samples where the file ends first."""
        return np.fromfile(self.path, STORED_TYPE, count, offset=start * STORED_TYPE.itemsize).astype(np.float32)

    def blocks(self) -> Iterator[np.ndarray]:
        """Yield all the samples, as blocks of (1, samples)."""
        return (self.read(start, BLOCK_SAMPLES)[None] for start in range(0, self.samples, BLOCK_SAMPLES))


def stored_clip(recording: Path, folder: Path) -> Clip:
    path = folder / digest(repr(file_identity(recording)).encode())
    if not path.exists():
        with MediaFile(recording) as media, replacing(path) as file:
            if len(media.readable_streams) > 1:
                raise media.error("has several audio streams; train on a copy with only the labelled one")
            for block in media.blocks():
                file.write(mixdown(block).clip(-LARGEST_SAMPLE, LARGEST_SAMPLE).astype(STORED_TYPE).tobytes())
            if media.damage:
                raise FillerdetError(f"{recording}: {media.damage}")
    return Clip(path, path.stat().st_size // STORED_TYPE.itemsize)
