"""Event F1 as a torchmetrics metric."""

from collections.abc import Sequence
from typing import Any

import numpy as np
import torch
from torch import Tensor
from torchmetrics import Metric

from fillerdet.corpus.types import Recording
from fillerdet.methods.crnn.spans import SpanRule
from fillerdet.training.fillers.tuning import THRESHOLDS, outcomes

COLLARS = ("200ms", "100ms")


class EventF1(Metric):
    """The event F1 of one label group at its best threshold, averaged over the 200 ms and the 100 ms collar."""

    higher_is_better = True
    full_state_update = False
    right: Tensor
    false: Tensor
    reference: Tensor

    def __init__(self, labels: Sequence[str], group: str, **options: Any) -> None:
        super().__init__(**options)
        self.labels, self.group = labels, group
        for name in ("right", "false", "reference"):
            self.add_state(name, torch.zeros(len(COLLARS), len(THRESHOLDS)), dist_reduce_fx="sum")

    def update(self, recording: Recording, scores: np.ndarray) -> None:
        """Add one whole recording, with the probability of each label in each frame, as (frames, labels)."""
        for row, outcome in enumerate(outcomes([(recording, scores)], self.labels, self.group, SpanRule(), *COLLARS)):
            right, false = outcome.counts()
            self.right[row] += torch.from_numpy(right).to(self.right)
            self.false[row] += torch.from_numpy(false).to(self.false)
            self.reference[row] += outcome.reference

    def compute(self) -> Tensor:
        return (2 * self.right / (self.reference + self.right + self.false).clamp(min=1)).mean(dim=0).max()
