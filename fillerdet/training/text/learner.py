"""A short run of training on an endless supply of batches."""

import math
import warnings
from collections.abc import Iterable, Iterator
from typing import Any

import torch
from pytorch_lightning import LightningModule
from pytorch_lightning.callbacks import LambdaCallback
from threadpoolctl import threadpool_limits

from fillerdet.runtime.progress import OnProgress, ignore
from fillerdet.training.budget import Budget
from fillerdet.training.common.hardware import quiet_trainer
from fillerdet.training.common.muon import Muon

WEIGHT_DECAY = 0.05


class Learner(LightningModule):
    def configure_optimizers(self) -> torch.optim.Optimizer:
        return Muon(self.parameters(), lr=0, weight_decay=WEIGHT_DECAY)  # `Budget` sets the rate.

    def on_before_optimizer_step(self, optimizer: torch.optim.Optimizer) -> None:
        """Lightning's own clipping refuses a fused optimiser."""
        torch.nn.utils.clip_grad_norm_(self.parameters(), 1.0)

    def learn(
        self,
        batches: Iterable[Any],
        rate: float,
        minutes: float = math.inf,
        steps: int | None = None,
        on_progress: OnProgress = ignore,
        on_gpu: bool = False,
    ) -> None:
        def endless() -> Iterator[Any]:
            """Lightning would take a list for several loaders."""
            yield from batches

        budget = Budget(rate, minutes, steps)
        progress = LambdaCallback(
            on_train_batch_end=lambda *_: on_progress(f"step {self.global_step}", budget.progress)
        )
        trainer = quiet_trainer(-1, on_gpu, callbacks=[budget, progress])
        with warnings.catch_warnings(), threadpool_limits(1, "blas"):
            warnings.simplefilter("ignore")
            trainer.fit(self.train(), endless())
        self.eval()
