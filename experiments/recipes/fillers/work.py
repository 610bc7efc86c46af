"""The folder in which the recipe's stages leave their results. A stage that finds its result there is skipped."""

import argparse
import io
import json
from collections.abc import Iterable
from dataclasses import dataclass, field
from pathlib import Path

import numpy as np
import soundfile

from fillerdet.core.clock import FRAME_SAMPLES, SAMPLE_RATE
from fillerdet.core.labels import Span
from fillerdet.runtime.files import write_whole
from fillerdet.training.fillers.augmentation.background import Backgrounds
from fillerdet.training.fillers.data.cache import cached_clip

ORIGINALS, COPIES = "originals", "copies"
# The teacher labels these. All others come with labels.
UNLABELLED = ("parliament", "story", "reader")


@dataclass
class Item:
    """One recording. An augmented copy has the name of its `origin`.

    `frames` has the origin's frame for each frame of the copy, or -1 where sounds were inserted.
    """

    name: str
    split: str
    source: str
    spans: list[Span]
    origin: str | None = None
    frames: list[int] = field(default_factory=list)


@dataclass(frozen=True)
class Work:
    """A recipe's two folders: `data`, which holds `corpus` and `voices`, and the working `folder`."""

    data: Path
    folder: Path

    def audio(self, name: str) -> Path:
        return self.folder / "audio" / f"{name}.wav"

    def read_audio(self, name: str, first: int = 0, frames: int | None = None) -> np.ndarray:
        """Read mono samples from frame `first`, cut to whole frames."""
        count = -1 if frames is None else frames * FRAME_SAMPLES
        samples, _ = soundfile.read(self.audio(name), count, first * FRAME_SAMPLES, dtype="float32")
        return samples[: len(samples) // FRAME_SAMPLES * FRAME_SAMPLES]

    def write_audio(self, name: str, samples: np.ndarray) -> None:
        self.audio(name).parent.mkdir(parents=True, exist_ok=True)
        soundfile.write(self.audio(name), samples / max(1, np.abs(samples).max()), SAMPLE_RATE)

    def array(self, kind: str, name: str) -> Path:
        return self.folder / kind / f"{name}.npy"

    def read_array(self, kind: str, name: str) -> np.ndarray:
        return np.load(self.array(kind, name), "r")

    def write_array(self, kind: str, name: str, rows: np.ndarray) -> None:
        content = io.BytesIO()
        np.save(content, rows.astype(np.float16))
        write_whole(self.array(kind, name), content.getvalue())

    def backgrounds(self) -> Backgrounds:
        folders = (sorted((self.folder / "background" / kind).iterdir()) for kind in ("noise", "music", "rooms"))
        return Backgrounds(*([cached_clip(path, self.folder / "decoded") for path in paths] for paths in folders))

    def has_items(self, stage: str) -> bool:
        return (self.folder / f"{stage}.json").exists()

    def read_items(self, *stages: str) -> list[Item]:
        rows = [row for stage in stages for row in json.loads((self.folder / f"{stage}.json").read_bytes())]
        return [Item(**row | {"spans": [Span(*span) for span in row["spans"]]}) for row in rows]

    def write_items(self, stage: str, items: Iterable[Item]) -> None:
        write_whole(self.folder / f"{stage}.json", json.dumps([vars(item) for item in items], default=list).encode())


def work_from_arguments(description: str | None) -> Work:
    parser = argparse.ArgumentParser(description=description)
    parser.add_argument("data", type=Path, help="holds the folders corpus and voices")
    parser.add_argument("work", type=Path)
    arguments = parser.parse_args()
    return Work(arguments.data, arguments.work)
