"""Checkpoints, and telling whether one belongs to this run."""

import hashlib
from pathlib import Path
from typing import Any

from pytorch_lightning import Callback, Trainer

from fillerdet.core.errors import FillerdetError
from fillerdet.core.version import __version__
from fillerdet.corpus.types import Corpus
from fillerdet.runtime.files import write_whole
from fillerdet.runtime.stored import WEIGHTS_FILE
from fillerdet.training.budget import Budget
from fillerdet.training.common.settings import TrainingSettings

CHECKPOINT_FILE, FINGERPRINT_FILE = "checkpoint.ckpt", "fingerprint"
CHECKPOINT_EVERY_SECONDS = 20


def fingerprint(corpus: Corpus, settings: TrainingSettings) -> bytes:
    """Of what a checkpoint depends on. The run's length may change."""
    labelled = [(recording.path.name, recording.split, recording.spans) for recording in corpus.recordings]
    weights = settings.start and settings.start / WEIGHTS_FILE
    start = weights.read_bytes() if weights else b""
    return (
        hashlib.sha256(repr((__version__, labelled, bool(settings.teacher), settings.retrain)).encode() + start)
        .hexdigest()
        .encode()
    )


def checkpoint_to_resume(corpus: Corpus, settings: TrainingSettings) -> Path | None:
    checkpoint = settings.run_folder / CHECKPOINT_FILE
    stamp = settings.run_folder / FINGERPRINT_FILE
    ours = fingerprint(corpus, settings)
    if checkpoint.exists():
        if stamp.exists() and stamp.read_bytes() == ours:
            return checkpoint
        if not settings.overwrite:
            raise FillerdetError(
                f"{settings.output}: holds an unfinished run with other labels, starting model or version; "
                "choose another folder, or add --overwrite to begin again"
            )
        checkpoint.unlink()
    write_whole(stamp, ours)
    return None


class Checkpoints(Callback):
    """Goes by the budget's clock, on which all processes agree."""

    def __init__(self, folder: Path, budget: Budget) -> None:
        self.folder, self.budget = folder, budget
        self.saved_at = -float("inf")

    def on_train_batch_end(self, trainer: Trainer, *_: Any, **__: Any) -> None:
        if self.budget.seconds - self.saved_at >= CHECKPOINT_EVERY_SECONDS:
            self.saved_at = self.budget.seconds
            partial = self.folder / f".{CHECKPOINT_FILE}"
            trainer.save_checkpoint(partial, weights_only=False)
            if trainer.is_global_zero:
                partial.replace(self.folder / CHECKPOINT_FILE)
