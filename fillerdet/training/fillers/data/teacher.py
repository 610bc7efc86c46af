"""Reading a teacher's outputs for distillation. Each frame has a row: the class probabilities, then the features.

A part that is all zero is unknown, and adds nothing to the loss.
"""

from collections.abc import Sequence
from pathlib import Path

import numpy as np

from fillerdet.core.errors import FillerdetError

SCORES_SUFFIX = ".scores.npy"


class Teacher:
    """A folder with features in `NAME.npy`, scores in `NAME.scores.npy`, or both, with a row for each 20 ms."""

    def __init__(self, folder: Path | None, names: Sequence[str], labels: int) -> None:
        self.classes = 1 + labels
        self.features, self.scores = (
            {name: folder / (name + suffix) for name in names if (folder / (name + suffix)).exists()} if folder else {}
            for suffix in (".npy", SCORES_SUFFIX)
        )
        if folder and not (self.features or self.scores):
            raise FillerdetError(f"{folder}: holds no .npy file named like a recording")
        self.feature_count = next((np.load(path, "r").shape[-1] for path in self.features.values()), 0)
        for paths, columns in ((self.features, self.feature_count), (self.scores, labels)):
            for path in paths.values():
                if np.load(path, "r").shape[1:] != (columns,):
                    raise FillerdetError(f"{path}: needs a row for each 20 ms, and {columns} columns")

    def unknown(self, frames: int) -> np.ndarray:
        return np.zeros((frames, self.classes + self.feature_count), np.float16)

    def rows(self, name: str, frames: np.ndarray) -> np.ndarray:
        rows = self.unknown(len(frames))
        for paths, columns in ((self.scores, slice(1, self.classes)), (self.features, slice(self.classes, None))):
            if name in paths:
                stored = np.load(paths[name], "r")
                inside = frames < len(stored)
                rows[inside, columns] = stored[frames[inside]]
        scored = rows[:, 1 : self.classes].sum(axis=1, dtype=np.float32)
        rows[:, 0] = np.where(scored > 0, (1 - scored).clip(min=0), 0)
        return rows
