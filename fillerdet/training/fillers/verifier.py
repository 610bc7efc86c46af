"""The trainable part of the verifier: a head on the features of its fixed encoder."""

from copy import deepcopy

import numpy as np
import torch
from torch import Tensor, nn

from fillerdet.core.clock import HOPS_PER_FRAME
from fillerdet.core.labels import FILLERS
from fillerdet.methods.crnn.model import ENCODER_FILE, HEAD_WEIGHTS_FILE, Model
from fillerdet.methods.verifier.excerpts import LONGEST_CORE_FRAMES
from fillerdet.training.common.losses import OTHER, retention_loss, set_loss
from fillerdet.training.fillers.network import Residual, as_image, as_sequence
from fillerdet.training.fillers.saving import with_weights
from fillerdet.training.fillers.targets import class_bit

FILLER_BITS = sum(class_bit(label, FILLERS) for label in FILLERS)
# The encoder is far slower than the CRNN, so it reads only so many crops of each batch.
CROPS_A_STEP = 8


class VerifierHead(nn.Module):
    """Map encoder features (batch, frames, inputs) to logits (batch, frames, 3) of everything else, uh and um."""

    def __init__(self, inputs: int, channels: int, dilations: list[int]) -> None:
        super().__init__()
        self.enter = nn.Linear(inputs, channels)
        self.body = nn.Sequential(*(Residual(channels, dilation) for dilation in dilations))
        self.classify = nn.Linear(channels, 1 + len(FILLERS))

    def forward(self, features: Tensor) -> Tensor:
        return self.classify(as_sequence(self.body(as_image(self.enter(features)))))


def filler_targets(targets: Tensor) -> Tensor:
    """Merge every class but uh and um, which are a verified model's first two, into "everything else"."""
    return targets & FILLER_BITS | OTHER * (targets & ~FILLER_BITS != 0)


class VerifierTuner(nn.Module):
    """Fine-tunes a saved verifier's head. Its encoder is frozen, and runs as the ONNX graph that detection uses."""

    def __init__(self, model: Model) -> None:
        super().__init__()
        assert model.settings.verifier
        self.model = model
        self.head = with_weights(VerifierHead(**model.settings.verifier.head), model.folder / HEAD_WEIGHTS_FILE).eval()
        self.original = deepcopy(self.head).requires_grad_(False)

    def forward(self, features: Tensor, targets: Tensor, weights: Tensor) -> Tensor:
        """Return the loss on the ends of the first crops. The arguments are the CRNN's, for a whole batch."""
        crops = features[:CROPS_A_STEP, -LONGEST_CORE_FRAMES * HOPS_PER_FRAME :].cpu().numpy()
        encoded = torch.from_numpy(np.stack([self.model.run(ENCODER_FILE, crop) for crop in crops])).to(features.device)
        targets, weights = (rows[:CROPS_A_STEP, -LONGEST_CORE_FRAMES:] for rows in (filler_targets(targets), weights))
        logits = self.head(encoded)
        return set_loss(logits, targets, weights) + retention_loss(logits, self.original(encoded), targets)
