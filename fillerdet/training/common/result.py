"""The result of `train`, and the checks that come before it, for every task."""

from dataclasses import dataclass, field
from pathlib import Path
from typing import Any, NamedTuple

from fillerdet.core.errors import FillerdetError
from fillerdet.methods.crnn.model import MODEL_FILES
from fillerdet.runtime.files import check_not_input
from fillerdet.runtime.stored import SETTINGS_FILE
from fillerdet.training.common.settings import TrainingSettings, require_train_extra


class Gain(NamedTuple):
    """Held-out F1 before and after training, on so many `events`. `before` is None if there was no starting model."""

    events: int
    before: float | None
    after: float


@dataclass(frozen=True)
class TrainingResult:
    """What `train` did. `summary` describes the corpus, and `gains` has the held-out F1 of each label group.

    folder: the saved model, or None in a dry run and in all but the first of several processes.
    figures: for hesitation, those of `evaluate`, in place of `gains`.
    """

    summary: str
    folder: Path | None = None
    gains: dict[str, Gain] = field(default_factory=dict)
    figures: dict[str, Any] = field(default_factory=dict)


def check_holds_no_model(folder: Path, overwrite: bool) -> None:
    if not overwrite and any((folder / name).exists() for name in MODEL_FILES):
        raise FillerdetError(f"{folder}: holds a model; choose another folder, or add --overwrite to replace it")


def check_can_train(run: TrainingSettings) -> None:
    require_train_extra()
    check_not_input(run.output / SETTINGS_FILE, [run.start / SETTINGS_FILE] if run.start else [])
    check_holds_no_model(run.output, run.overwrite)
