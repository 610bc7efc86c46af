"""Recordings decoded once to mono 16 kHz files, so that a training crop costs one short read."""

import shutil
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from pathlib import Path

import numpy as np
import soundfile

from fillerdet.audio.channels import mixdown
from fillerdet.audio.conform import BLOCK_SAMPLES
from fillerdet.audio.media import MediaFile
from fillerdet.core.clock import SAMPLE_RATE
from fillerdet.core.errors import FillerdetError
from fillerdet.corpus.types import Recording
from fillerdet.runtime.files import file_identity, replacing
from fillerdet.runtime.parallel import core_count, threaded_map
from fillerdet.runtime.progress import OnProgress
from fillerdet.runtime.resume import digest

# Wave64 has no 4 GB limit, and float32 keeps any level.
CONTAINER, SAMPLE_TYPE, SAMPLE_BYTES = "W64", "FLOAT", 4


@dataclass(frozen=True)
class Clip:
    """A decoded recording of `samples` mono samples. It is not memory-mapped, as mapped pages count against limits."""

    path: Path
    samples: int

    def read(self, start: int, count: int) -> np.ndarray:
        """Return `count` float32 samples from `start`, or fewer if the file ends first."""
        with self.path.open("rb") as file:  # By descriptor, as soundfile refuses names that are not valid Unicode.
            return soundfile.read(file.fileno(), count, start, dtype="float32", closefd=False)[0]

    def blocks(self) -> Iterator[np.ndarray]:
        """Yield all the samples, as blocks of (1, samples)."""
        return (self.read(start, BLOCK_SAMPLES)[None] for start in range(0, self.samples, BLOCK_SAMPLES))


def cached_clip(recording: Path, folder: Path) -> Clip:
    """Decode a recording into `folder`, unless it is there already and has not changed."""
    path = folder / f"{digest(repr(file_identity(recording)).encode())}.w64"
    if not path.exists():
        with MediaFile(recording) as media, replacing(path) as file:
            if len(media.readable_streams) > 1:
                raise media.error("has several audio streams; train on a copy with only the labelled one")
            with soundfile.SoundFile(
                file.fileno(), "w", SAMPLE_RATE, 1, SAMPLE_TYPE, format=CONTAINER, closefd=False
            ) as decoded:
                for block in media.blocks():
                    decoded.write(mixdown(block))
            if media.damage:
                raise FillerdetError(f"{recording}: {media.damage}")
    with path.open("rb") as file:
        return Clip(path, soundfile.info(file).frames)


def cached_clips(paths: Sequence[Path], folder: Path, on_progress: OnProgress) -> list[Clip]:
    clips = []
    for clip in threaded_map(lambda path: cached_clip(path, folder), paths, core_count()):
        clips.append(clip)
        on_progress("decoding", len(clips) / len(paths))
    return clips


def check_space(recordings: Sequence[Recording], folder: Path) -> None:
    """Refuse to begin if the disk cannot hold the recordings that are not yet in `folder`."""
    folder.mkdir(parents=True, exist_ok=True)
    seconds = sum({recording.path.resolve(): recording.duration for recording in recordings}.values())
    needed = seconds * SAMPLE_RATE * SAMPLE_BYTES - sum(path.stat().st_size for path in folder.glob("*.w64"))
    if needed > shutil.disk_usage(folder).free:
        raise FillerdetError(f"{folder}: the decoded audio needs {needed / 1e9:.1f} GB, which this disk lacks")
