"""The base of our Lightning modules: an optimiser whose learning rate follows the limits that the `Trainer` has."""

import math
from collections.abc import Iterable
from typing import Any

import torch
from pytorch_lightning import LightningModule, Trainer
from pytorch_lightning.callbacks import LambdaCallback, Timer
from torch.optim.lr_scheduler import LambdaLR

from fillerdet.runtime.progress import OnProgress, ignore
from fillerdet.training.common.hardware import quiet_trainer, quiet_training, speed_up_cpu, time_limit
from fillerdet.training.common.muon import Muon

WARM_UP_STEPS, WARM_UP_SHARE = 100, 0.1
# The rate falls linearly to zero over this last share of the run.
DECAY_SHARE = 0.7


def elapsed_and_limit(trainer: Trainer) -> tuple[float, float]:
    """Return the seconds trained so far, earlier runs included, and `max_time` in seconds, which may be infinite."""
    for timer in (callback for callback in trainer.callbacks if isinstance(callback, Timer)):  # type: ignore[attr-defined]
        elapsed, remaining = timer.time_elapsed(), timer.time_remaining()
        return elapsed, math.inf if remaining is None else elapsed + remaining
    return 0, math.inf


def share_done(trainer: Trainer) -> float:
    """Return how far training is toward the nearest of `max_steps`, `max_epochs` and `max_time`, from 0 to 1."""
    epochs = trainer.max_epochs if trainer.max_epochs and trainer.max_epochs > 0 else math.inf
    steps = epochs * (trainer.num_training_batches or math.inf) / trainer.accumulate_grad_batches
    steps = min(steps, trainer.max_steps) if trainer.max_steps > 0 else steps
    elapsed, limit = elapsed_and_limit(trainer)
    return min(1, max(trainer.global_step / steps, elapsed / max(limit, 1e-9)))


class ScheduledModule(LightningModule):
    """Trains with Muon, a short warm-up and a linear decay. A subclass may set another `optimiser`."""

    learning_rate = 1e-3
    weight_decay = 0.05

    def optimiser(self) -> torch.optim.Optimizer:
        trained = (parameter for parameter in self.parameters() if parameter.requires_grad)
        return Muon(trained, self.learning_rate, self.weight_decay)

    def rate_factor(self, step: int) -> float:
        """Return the share of the peak learning rate to use at this step."""
        # All processes follow the clock of the first, or their copies of the weights would drift apart.
        done = self.trainer.strategy.broadcast(share_done(self.trainer))
        warm_up = min(1, max((step + 1) / WARM_UP_STEPS, done / WARM_UP_SHARE))
        return warm_up * min(1, (1 - done) / DECAY_SHARE)

    def configure_optimizers(self) -> Any:
        optimiser = self.optimiser()
        schedule = LambdaLR(optimiser, lambda step: self.rate_factor(step))
        return {"optimizer": optimiser, "lr_scheduler": {"scheduler": schedule, "interval": "step"}}

    def configure_gradient_clipping(
        self,
        optimizer: torch.optim.Optimizer,
        gradient_clip_val: float | None = None,
        gradient_clip_algorithm: str | None = None,
    ) -> None:
        """Clip the gradient's norm to 1, unless the `Trainer` has a setting of its own."""
        if gradient_clip_val is None:
            torch.nn.utils.clip_grad_norm_(self.parameters(), 1.0)
        else:
            super().configure_gradient_clipping(optimizer, gradient_clip_val, gradient_clip_algorithm)

    def on_fit_start(self) -> None:
        speed_up_cpu()

    def learn(
        self,
        batches: Iterable[Any],
        rate: float,
        minutes: float = math.inf,
        steps: int | None = None,
        on_progress: OnProgress = ignore,
        on_gpu: bool = False,
    ) -> None:
        """Train on one device, without validation or checkpoints, until `minutes` or `steps` run out."""

        def report(trainer: Trainer, *_: Any) -> None:
            on_progress(f"step {trainer.global_step}", share_done(trainer))

        self.learning_rate = rate
        callbacks = [LambdaCallback(on_train_batch_end=report)]
        trainer = quiet_trainer(steps or -1, on_gpu, max_time=time_limit(minutes), callbacks=callbacks)
        with quiet_training():
            # Lightning would take a list for several data loaders.
            trainer.fit(self.train(), (batch for batch in batches))
        self.eval()
