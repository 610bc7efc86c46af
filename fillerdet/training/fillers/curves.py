"""The run's progress: shown as it goes, and kept as a table and a plot."""

import io
from pathlib import Path
from statistics import fmean
from typing import Any

from matplotlib.figure import Figure
from pytorch_lightning import Callback, LightningModule, Trainer

from fillerdet.formats.escaping import delimited
from fillerdet.runtime.files import write_whole
from fillerdet.runtime.progress import OnProgress
from fillerdet.training.budget import Budget

TABLE_FILE, PLOT_FILE = "curves.csv", "curves.png"


class Curves(Callback):
    def __init__(self, folder: Path, budget: Budget, on_progress: OnProgress) -> None:
        self.folder, self.budget, self.on_progress = folder, budget, on_progress
        self.rows: list[dict[str, float]] = []
        self.losses: list[float] = []

    def on_train_batch_end(self, trainer: Trainer, *_: Any, **__: Any) -> None:
        self.losses.append(float(trainer.callback_metrics["train_loss"]))
        if trainer.is_global_zero:
            latest = f", held-out F1 {self.rows[-1]['dev_f1']:.3f}" if self.rows else ""
            self.on_progress(
                f"step {trainer.global_step}, loss {fmean(self.losses[-50:]):.3f}{latest}", self.budget.progress
            )

    def on_validation_end(self, trainer: Trainer, pl_module: LightningModule) -> None:
        if not self.losses:
            return
        row = {"step": trainer.global_step, "minutes": self.budget.seconds / 60, "train_loss": fmean(self.losses)}
        row |= {name: float(value) for name, value in trainer.callback_metrics.items() if name.startswith("dev_")}
        self.rows.append({name: round(value, 4) for name, value in row.items()})
        self.losses.clear()
        if trainer.is_global_zero:
            write_whole(self.folder / TABLE_FILE, delimited([row, *(row.values() for row in self.rows)]).encode())
            write_whole(self.folder / PLOT_FILE, self.plot())

    def plot(self) -> bytes:
        figure = Figure(figsize=(9, 3.4), layout="constrained")
        panels = (
            {"train_loss": "training loss"},
            {"dev_f1": "event F1", "dev_average_precision": "frame average precision"},
        )
        for axes, title, curves in zip(figure.subplots(1, 2), ("Training", "Held out"), panels, strict=True):
            for column, name in curves.items():
                axes.plot([row["step"] for row in self.rows], [row[column] for row in self.rows], ".-", label=name)
            axes.set(title=title, xlabel="step")
            axes.locator_params("x", nbins=5)
            axes.grid(alpha=0.3)
            axes.legend()
        image = io.BytesIO()
        figure.savefig(image, format="png")
        return image.getvalue()

    def state_dict(self) -> dict[str, Any]:
        return {"rows": self.rows}

    def load_state_dict(self, state_dict: dict[str, Any]) -> None:
        self.rows = state_dict["rows"]
