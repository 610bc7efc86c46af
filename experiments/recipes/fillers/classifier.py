"""The small frame classifier and its training loop, for both the Whisper classifier and the gap classifier."""

from collections.abc import Callable, Iterator, Sequence
from typing import Any

import numpy as np
import torch
from numpy.random import Generator
from pytorch_lightning import LightningModule
from torch import Tensor, nn
from torch.utils.data import DataLoader, IterableDataset

from fillerdet.core.labels import LABELS
from fillerdet.training.common.hardware import quiet_trainer
from fillerdet.training.common.losses import set_loss
from fillerdet.training.common.muon import Muon
from fillerdet.training.fillers.network import Residual, as_image, as_sequence

BATCH_CROPS, CROP_FRAMES, LEARNING_RATE = 32, 200, 4e-3

Example = tuple[np.ndarray, np.ndarray]


class Examples(IterableDataset[Example]):
    def __init__(self, draw: Callable[[Generator], Example], seed: int) -> None:
        self.draw, self.seed = draw, seed

    def __iter__(self) -> Iterator[Example]:
        random = np.random.default_rng(self.seed)
        while True:
            yield self.draw(random)


def triangular_schedule(optimiser: torch.optim.Optimizer, steps: int) -> dict[str, Any]:
    """Raise the learning rate over the first twentieth of the steps, and then lower it linearly to zero."""
    schedule = torch.optim.lr_scheduler.LambdaLR(optimiser, lambda step: min(20 * step / steps, 1 - step / steps))
    return {"optimizer": optimiser, "lr_scheduler": {"scheduler": schedule, "interval": "step"}}


class Classifier(LightningModule):
    def __init__(self, inputs: int, channels: int, dilations: Sequence[int], dropout: float) -> None:
        super().__init__()
        self.enter = nn.Sequential(nn.Dropout1d(dropout), nn.Conv1d(inputs, channels, 1))
        self.body = nn.Sequential(*(Residual(channels, dilation) for dilation in dilations))
        self.classify = nn.Linear(channels, 1 + len(LABELS))

    def forward(self, features: Tensor) -> Tensor:
        return self.classify(as_sequence(self.body(as_image(self.enter(features.transpose(1, 2)).transpose(1, 2)))))

    def training_step(self, batch: tuple[Tensor, Tensor]) -> Tensor:
        features, targets = batch
        return set_loss(self(features), targets, torch.ones_like(targets))

    def configure_optimizers(self) -> Any:
        return triangular_schedule(Muon(self.parameters(), LEARNING_RATE, 0.1), self.trainer.max_steps)

    def learn(self, draw: Callable[[Generator], Example], steps: int) -> "Classifier":
        quiet_trainer(steps).fit(self, DataLoader(Examples(draw, torch.initial_seed()), BATCH_CROPS))
        return self.eval()
