"""Train the CRNN from nothing, on the assembled corpus and its teacher."""

import math
from pathlib import Path
from typing import Any

import fillerdet
from experiments.recipes.fillers.assemble import CORPUS, TEACHER
from experiments.recipes.fillers.work import Work, work_from_arguments
from fillerdet.runtime.stored import SETTINGS_FILE

MODEL = "model"
STEPS = 16_000


def train_crnn(work: Work, output: Path, steps: int, corpus: str = CORPUS, **settings: Any) -> None:
    if not (output / SETTINGS_FILE).exists():
        folders: dict[str, Any] = {"teacher": work.folder / TEACHER, "background": work.folder / "background"}
        fillerdet.train(
            work.folder / corpus,
            output,
            start="none",
            max_minutes=math.inf,
            max_steps=steps,
            on_note=print,
            **folders | settings,
        )


def main() -> None:
    work = work_from_arguments(__doc__)
    train_crnn(work, work.folder / MODEL, STEPS)


if __name__ == "__main__":
    main()
