"""The verifier's encoder: the first layers of Whisper's, reading the CRNN's own log-mel features.

Sharing the features saves a second spectrogram, makes the level irrelevant, and lets it use all our augmentation.
"""

from collections.abc import Iterable
from dataclasses import dataclass

import numpy as np
import torch
from torch import Tensor, nn
from torch.nn import functional
from transformers import WhisperFeatureExtractor, WhisperModel

from fillerdet.audio.levels import normalised_level
from fillerdet.audio.log_mel import FeatureSettings, log_mel
from fillerdet.core.clock import HOP_SAMPLES, SAMPLE_RATE

MOST_FRAMES = 256


@dataclass(frozen=True)
class EncoderSettings:
    """The pretrained encoder.

    `taps` are the layers that the head reads, from 1; after `fine_layers`, steps are 40 ms.
    """

    name: str = "openai/whisper-base"
    revision: str = "e37978b90ca9030d5170a5c07aadb050351a65bb"
    taps: tuple[int, ...] = (1, 4)
    fine_layers: int = 1


def whisper_bands(settings: EncoderSettings, clips: Iterable[np.ndarray]) -> nn.Linear:
    """Fit the linear map from our log-mel bands to Whisper's, by least squares on clips of speech."""
    extractor = WhisperFeatureExtractor.from_pretrained(settings.name, revision=settings.revision)
    pairs = []
    for clip in map(normalised_level, clips):
        # Whisper centres a hop on its start, and we on its middle.
        mel = extractor(clip[HOP_SAMPLES // 2 :], sampling_rate=SAMPLE_RATE, padding="longest").input_features[0].T
        pairs.append((log_mel(clip, FeatureSettings())[: len(mel)], mel))
    ours, theirs = map(np.concatenate, zip(*pairs, strict=True))
    solution = torch.from_numpy(np.linalg.lstsq(np.column_stack([ours, np.ones(len(ours))]), theirs)[0]).float()
    layer = nn.Linear(ours.shape[1], theirs.shape[1])
    layer.load_state_dict({"weight": solution[:-1].T, "bias": solution[-1]})
    return layer


class Encoder(nn.Module):
    """Map log-mel (batch, hops, bands) to features (batch, frames, width), for at most MOST_FRAMES frames."""

    def __init__(self, settings: EncoderSettings, clips: Iterable[np.ndarray]) -> None:
        super().__init__()
        whisper = WhisperModel.from_pretrained(settings.name, revision=settings.revision, dtype=torch.float32).encoder
        self.settings, self.width = settings, len(settings.taps) * whisper.config.d_model
        self.bands = whisper_bands(settings, clips)
        self.stem = nn.Sequential(whisper.conv1, nn.GELU(), whisper.conv2, nn.GELU())
        self.positions = nn.Buffer(whisper.embed_positions.weight[:MOST_FRAMES].detach().clone())
        self.layers = whisper.layers[: max(settings.taps)]

    def forward(self, features: Tensor) -> Tensor:
        hidden = self.stem(self.bands(features).transpose(1, 2)).transpose(1, 2)
        frames, taps = hidden.shape[1], []
        # Excerpts can be longer than the training crops, so every position has to be seen.
        first = int(torch.randint(MOST_FRAMES - frames + 1, ())) if self.training and torch.rand(()) < 0.5 else 0
        hidden = hidden + self.positions[first : first + frames]
        for number, layer in enumerate(self.layers, start=1):
            if number == self.settings.fine_layers + 1:
                hidden = functional.avg_pool1d(hidden.transpose(1, 2), 2, ceil_mode=True).transpose(1, 2)
            hidden = layer(hidden, None)
            if number in self.settings.taps:
                tap = functional.layer_norm(hidden, (self.width // len(self.settings.taps),))
                taps.append(tap if number <= self.settings.fine_layers else tap.repeat_interleave(2, 1)[:, :frames])
        return torch.cat(taps, dim=2)
