"""The `Trainer` of `fillerdet train`: it fits a `FillerModule`, resumes after a stop, and exports the best weights."""

import shutil
from datetime import timedelta
from pathlib import Path
from typing import Any

import torch
from pytorch_lightning import Trainer
from pytorch_lightning.callbacks import ModelCheckpoint
from pytorch_lightning.loggers import CSVLogger
from pytorch_lightning.utilities.exceptions import SIGTERMException

from fillerdet.core.errors import FillerdetError
from fillerdet.core.version import __version__
from fillerdet.corpus.types import Corpus
from fillerdet.runtime.files import read_bytes, write_whole
from fillerdet.runtime.progress import OnNote, OnProgress
from fillerdet.runtime.resume import digest
from fillerdet.runtime.stored import WEIGHTS_FILE
from fillerdet.training.common.hardware import quiet_training, quieten_lightning, time_limit, trainer_settings
from fillerdet.training.common.settings import TrainingSettings, is_first_process
from fillerdet.training.fillers.curves import Curves
from fillerdet.training.fillers.data.datamodule import FillerDataModule
from fillerdet.training.fillers.module import FillerModule

CHECKPOINT_SECONDS = 20
MONITORED = "dev_average_precision"


def fit(
    data: FillerDataModule, corpus: Corpus, run: TrainingSettings, on_progress: OnProgress, on_note: OnNote
) -> bool:
    """Train on `data`, which holds `corpus`. Returns whether this process saved the model: of several, one does."""
    torch.manual_seed(run.seed)
    options: dict[str, Any] = {name: getattr(run, name) for name in ("learning_rate", "score_weight", "feature_weight")}
    module = (
        FillerModule.from_pretrained(run.start, retrain=run.retrain, **options)
        if run.start
        else FillerModule(**options)
    )
    hardware, folder = trainer_settings(run), run.run_folder / "checkpoints"
    resumed = checkpoint_to_resume(folder, corpus, run)
    logger = CSVLogger(folder, "logs")
    every = timedelta(seconds=CHECKPOINT_SECONDS)
    latest = ModelCheckpoint(folder, "latest", train_time_interval=every, enable_version_counter=False)
    best = ModelCheckpoint(
        folder, "best", MONITORED, mode="max", save_on_train_epoch_end=False, enable_version_counter=False
    )
    doing = "Resuming" if resumed else "Training"
    on_note(f"{doing} on {hardware['accelerator']}, for up to {run.max_minutes:g} minutes in all")
    quieten_lightning()
    with quiet_training():
        trainer = Trainer(
            **hardware,
            max_epochs=-1,
            max_steps=run.max_steps or -1,
            max_time=time_limit(run.max_minutes),
            callbacks=[Curves(run.output, logger, on_progress), best, latest],
            logger=logger,
            num_sanity_val_steps=0,
            enable_progress_bar=False,
            enable_model_summary=False,
        )
        try:
            trainer.fit(module, datamodule=data, ckpt_path=resumed)
        except (SystemExit, SIGTERMException) as stop:  # How Lightning ends on Ctrl-C or a signal.
            on_note("Stopped. The same command resumes from the last checkpoint.")
            raise KeyboardInterrupt from stop
    if trainer.is_global_zero:
        # On a tie the last weights win, as they have trained longer.
        is_last_worse = (best.best_model_score or -1) > trainer.callback_metrics.get(MONITORED, -1)
        module.export(run.output, checkpoint=folder / "best.ckpt" if is_last_worse else None, overwrite=True)
        shutil.rmtree(run.run_folder)
    return trainer.is_global_zero


def checkpoint_to_resume(folder: Path, corpus: Corpus, run: TrainingSettings) -> Path | None:
    """Return the latest checkpoint in `folder`, if it is of the same labels, starting model and version."""
    labelled = [(recording.path.name, recording.split, recording.spans) for recording in corpus.recordings]
    start = read_bytes(run.start / WEIGHTS_FILE) if run.start else b""
    fingerprint = digest(repr((__version__, labelled, bool(run.teacher), run.retrain)).encode() + start).encode()
    checkpoint, stamp = folder / "latest.ckpt", folder / "fingerprint"
    if checkpoint.exists():
        if stamp.exists() and stamp.read_bytes() == fingerprint:
            return checkpoint
        if not run.overwrite:
            raise FillerdetError(
                f"{run.output}: holds an unfinished run with other labels, starting model or version; "
                "choose another folder, or add --overwrite to begin again"
            )
    if is_first_process():
        shutil.rmtree(folder, ignore_errors=True)
        write_whole(stamp, fingerprint)
    return None
