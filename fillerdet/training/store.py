"""Recordings decoded once to raw samples on disk, so that a crop costs one short read."""

import hashlib
from dataclasses import dataclass
from pathlib import Path

import numpy as np

from fillerdet.audio.media import MediaFile
from fillerdet.audio.scratch import STORED_TYPE, as_stored, read_stored
from fillerdet.core.errors import FillerdetError
from fillerdet.core.files import replacing


@dataclass(frozen=True)
class Clip:
    """Mono samples in a raw file. Not memory-mapped, as mapped pages count against memory limits."""

    path: Path
    samples: int

    def read(self, start: int, count: int) -> np.ndarray:
        return read_stored(self.path, start, count)


def stored_clip(recording: Path, folder: Path) -> Clip:
    status = recording.stat()
    identity = repr((recording.resolve(), status.st_size, status.st_mtime_ns))
    path = folder / hashlib.sha256(identity.encode()).hexdigest()[:32]
    if not path.exists():
        with MediaFile(recording) as media, replacing(path) as file:
            if len(media.readable_streams) > 1:
                raise media.error("has several audio streams; train on a copy with only the labelled one")
            for block in media.blocks():
                file.write(as_stored(block))
            if media.damage:
                raise FillerdetError(f"{recording}: {media.damage}")
    return Clip(path, path.stat().st_size // STORED_TYPE.itemsize)
