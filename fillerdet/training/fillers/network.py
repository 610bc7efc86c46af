"""The CRNN, which maps log-mel features to class logits for each frame."""

from dataclasses import dataclass

import torch
from torch import Tensor, nn

from fillerdet.core.clock import HOPS_PER_FRAME

STEM_LOOKAHEAD_FRAMES = 3
# Events are rare, so a new class starts with this low a logit.
NEW_CLASS_LOGIT = -4.0


@dataclass(frozen=True)
class Architecture:
    stem_channels: tuple[int, ...] = (16, 32, 32)
    channels: int = 128
    recurrent_channels: int = 64
    early_dilations: tuple[int, ...] = (1, 1, 2, 2, 3)
    late_dilations: tuple[int, ...] = (4, 10, 3, 1)

    @property
    def lookahead_frames(self) -> int:
        return STEM_LOOKAHEAD_FRAMES + sum(self.early_dilations) + sum(self.late_dilations)


def normalised(convolution: nn.Conv2d) -> nn.Sequential:
    return nn.Sequential(convolution, nn.BatchNorm2d(convolution.out_channels), nn.ReLU(inplace=True))


class Residual(nn.Module):
    """A residual convolution over time, which sees `dilation` frames back and ahead."""

    def __init__(self, channels: int, dilation: int) -> None:
        super().__init__()
        self.branch = normalised(
            nn.Conv2d(channels, channels, (1, 3), padding=(0, dilation), dilation=(1, dilation), bias=False)
        )

    def forward(self, hidden: Tensor) -> Tensor:
        return hidden + self.branch(hidden)


class CRNN(nn.Module):
    """A 2-D convolutional stem, dilated convolutions over time, and a forward LSTM between them.

    Only the convolutions look ahead, which bounds the delay on live audio. Those after the LSTM
    let the start of a filler be marked in the light of how it goes on. Time convolutions are 2-D
    with a height of one, and the cell an LSTM, because those have the fast CPU kernels.
    """

    def __init__(self, architecture: Architecture, bands: int, classes: int) -> None:
        super().__init__()
        first, second, third = architecture.stem_channels
        width = architecture.channels
        self.stem = nn.Sequential(
            normalised(nn.Conv2d(1, first, (5, 4), (2, HOPS_PER_FRAME), (2, 1), bias=False)),
            normalised(nn.Conv2d(first, second, 3, (2, 1), 1, bias=False)),
            normalised(nn.Conv2d(second, third, 3, (2, 1), 1, bias=False)),
        )
        self.merge = normalised(nn.Conv2d(third, width, (bands // 8, 1), bias=False))
        self.early = nn.Sequential(*(Residual(width, dilation) for dilation in architecture.early_dilations))
        self.recurrent = nn.LSTM(width, architecture.recurrent_channels, batch_first=True)
        self.widen = nn.Linear(architecture.recurrent_channels, width)
        self.late = nn.Sequential(*(Residual(width, dilation) for dilation in architecture.late_dilations))
        self.classify = nn.Linear(width, classes)
        nn.init.zeros_(self.classify.weight)
        nn.init.zeros_(self.classify.bias)
        self.to(memory_format=torch.channels_last)  # type: ignore[call-overload]

    def add_classes(self, count: int) -> None:
        """Add outputs, which start as unlikely and leave the other classes' probabilities almost as they were."""
        known = self.classify.out_features
        # A new class splits off from the background class, which its sounds belonged to until now.
        rows = [*range(known), *[0] * count]
        weight, bias = (values.detach()[rows] for values in (self.classify.weight, self.classify.bias))
        bias[known:] += NEW_CLASS_LOGIT
        self.classify.weight, self.classify.bias = nn.Parameter(weight), nn.Parameter(bias)
        self.classify.out_features = len(rows)

    def encode(self, features: Tensor) -> tuple[Tensor, Tensor]:
        """Return the hidden states after the LSTM and after the last convolution, each as (batch, frames, channels)."""
        image = features.transpose(1, 2)[:, None].contiguous(memory_format=torch.channels_last)
        hidden = as_sequence(self.early(self.merge(self.stem(image))))
        middle = hidden + self.widen(self.recurrent(hidden)[0])
        return middle, as_sequence(self.late(as_image(middle)))

    def forward(self, features: Tensor) -> Tensor:
        """Map features (batch, hops, bands) to logits (batch, frames, classes). Class 0 is everything unlabelled."""
        return self.classify(self.encode(features)[1])


def as_image(sequence: Tensor) -> Tensor:
    return sequence[:, None].permute(0, 3, 1, 2)


def as_sequence(image: Tensor) -> Tensor:
    return image.permute(0, 2, 3, 1)[:, 0]
