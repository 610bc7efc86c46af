"""The run's length, and what follows from how much is left: the learning rate, and when to validate."""

import time
from typing import Any

from pytorch_lightning import Callback, LightningModule, Trainer

WARM_UP_STEPS = 100
DECAY_SHARE = 0.7
VALIDATIONS = 15
SHORTEST_VALIDATION_GAP_STEPS = 40


class Budget(Callback):
    """Ends training after so many minutes or steps, with the learning rate run down by then."""

    def __init__(self, learning_rate: float, max_minutes: float, max_steps: int | None) -> None:
        self.learning_rate = learning_rate
        self.max_minutes = max_minutes
        self.max_steps = max_steps
        self.seconds = 0.0
        self.progress = 0.0
        self.validated_at = (0, 0.0)

    def on_train_start(self, trainer: Trainer, pl_module: LightningModule) -> None:
        self.started = time.monotonic() - self.seconds
        self.progress = self.share_used(trainer)  # A resumed run may have been given another length.
        self.validated_at = trainer.global_step, self.progress

    def on_train_batch_start(self, trainer: Trainer, *_: Any, **__: Any) -> None:
        warm_up = min(1, max((trainer.global_step + 1) / WARM_UP_STEPS, self.progress * 10))
        for group in trainer.optimizers[0].param_groups:
            group["lr"] = self.learning_rate * warm_up * min(1, max(0.0, 1 - self.progress) / DECAY_SHARE)

    def on_train_batch_end(self, trainer: Trainer, *_: Any, **__: Any) -> None:
        # One process's clock rules, or the copies of the network would drift apart.
        self.seconds = trainer.strategy.broadcast(time.monotonic() - self.started)
        self.progress = self.share_used(trainer)
        trainer.should_stop = trainer.should_stop or self.progress >= 1
        step, progress = self.validated_at
        due = (
            trainer.global_step - step >= SHORTEST_VALIDATION_GAP_STEPS and self.progress - progress >= 1 / VALIDATIONS
        )
        # Lightning's own timer runs apart in each process, which could leave one waiting for another.
        trainer.val_check_batch = 1 if due else float("inf")
        if due:
            self.validated_at = trainer.global_step, self.progress

    def share_used(self, trainer: Trainer) -> float:
        by_steps = trainer.global_step / self.max_steps if self.max_steps else 0
        return max(self.seconds / 60 / self.max_minutes, by_steps)

    def state_dict(self) -> dict[str, Any]:
        return {"seconds": self.seconds}

    def load_state_dict(self, state_dict: dict[str, Any]) -> None:
        self.seconds = state_dict["seconds"]
