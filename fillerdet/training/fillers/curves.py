"""Showing the progress of `fillerdet train`, and saving its curves as a table and a plot."""

import csv
import io
from collections.abc import Mapping, Sequence
from pathlib import Path
from typing import Any

from matplotlib.figure import Figure
from pytorch_lightning import Callback, LightningModule, Trainer
from pytorch_lightning.loggers import CSVLogger

from fillerdet.formats.escaping import delimited
from fillerdet.runtime.files import write_whole
from fillerdet.runtime.progress import OnProgress
from fillerdet.training.common.scheduling import elapsed_and_limit, share_done

TABLE_FILE, PLOT_FILE = "curves.csv", "curves.png"
# The table's columns, by the names that they are logged under.
COLUMNS = {
    "steps": "step",
    "minutes": "minutes",
    "epoch_loss": "train_loss",
    "dev_average_precision": "dev_average_precision",
    "dev_f1": "dev_f1",
}


class Curves(Callback):
    """Reports each step, and after each epoch turns the files of `logger` into the curves in `folder`."""

    def __init__(self, folder: Path, logger: CSVLogger, on_progress: OnProgress) -> None:
        self.folder, self.logger, self.on_progress = folder, logger, on_progress

    def on_train_batch_end(self, trainer: Trainer, *_: Any, **__: Any) -> None:
        if trainer.is_global_zero:
            metrics = trainer.callback_metrics
            latest = f", held-out F1 {metrics['dev_f1']:.3f}" if "dev_f1" in metrics else ""
            self.on_progress(
                f"step {trainer.global_step}, loss {metrics['train_loss']:.3f}{latest}", share_done(trainer)
            )

    def on_validation_epoch_end(self, trainer: Trainer, pl_module: LightningModule) -> None:
        pl_module.log_dict({"steps": float(trainer.global_step), "minutes": elapsed_and_limit(trainer)[0] / 60})

    def on_train_epoch_end(self, trainer: Trainer, pl_module: LightningModule) -> None:
        self.logger.save()
        if trainer.is_global_zero and (rows := self.rows()):
            table = [[*COLUMNS.values()], *([f"{round(value, 4):.10g}" for value in row.values()] for row in rows)]
            write_whole(self.folder / TABLE_FILE, delimited(table).encode())
            write_whole(self.folder / PLOT_FILE, plotted(rows))

    def rows(self) -> list[dict[str, float]]:
        """Return a row for each validation. A resumed run has a log for each start, of which the later one counts."""
        by_step = {}
        for path in sorted(Path(self.logger.root_dir).glob("*/metrics.csv"), key=lambda path: path.stat().st_mtime):
            for row in csv.DictReader(path.read_text().splitlines()):
                if all(row.get(name) for name in COLUMNS):
                    by_step[float(row["steps"])] = {column: float(row[name]) for name, column in COLUMNS.items()}
        return [by_step[step] for step in sorted(by_step)]


def plotted(rows: Sequence[Mapping[str, float]]) -> bytes:
    """Draw the training loss and the held-out metrics, as a PNG image."""
    figure = Figure(figsize=(9, 3.4), layout="constrained")
    panels = (
        {"train_loss": "training loss"},
        {"dev_f1": "event F1", "dev_average_precision": "frame average precision"},
    )
    for axes, title, curves in zip(figure.subplots(1, 2), ("Training", "Held out"), panels, strict=True):
        for column, name in curves.items():
            axes.plot([row["step"] for row in rows], [row[column] for row in rows], ".-", label=name)
        axes.set(title=title, xlabel="step")
        axes.locator_params("x", nbins=5)
        axes.grid(alpha=0.3)
        axes.legend()
    image = io.BytesIO()
    figure.savefig(image, format="png")
    return image.getvalue()
