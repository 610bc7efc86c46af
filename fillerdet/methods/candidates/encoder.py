"""Extracting features from layers 4 and 8 of Whisper small's encoder. Its decoder drops fillers; these keep them."""

from collections.abc import Iterator
from functools import cache

import numpy as np
import torch
from transformers import WhisperConfig, WhisperFeatureExtractor, WhisperModel

from fillerdet.core.clock import FRAME_SAMPLES, SAMPLE_RATE
from fillerdet.runtime.pretrained import DEVICE, loading, one_core, pretrained
from fillerdet.runtime.quantised import with_8_bit_products

LAYERS, WIDTH = (4, 8), 768
# Far shorter than Whisper's 30 s, which is faster and loses nothing here.
CORE_FRAMES, BORDER_FRAMES = 550, 25
SHORTEST_CORE_FRAMES = 150


class Encoder:
    def __init__(self, name: str, precision: torch.dtype | None = None) -> None:
        """Load the encoder. On a CPU its linear layers are quantised to int8, unless a `precision` is given."""
        config = pretrained(WhisperConfig.from_pretrained, name)
        if (config.d_model, config.vocab_size) != (WIDTH, WhisperConfig().vocab_size):
            raise ValueError("the classifier was trained on the multilingual Whisper small")
        self.extractor = pretrained(WhisperFeatureExtractor.from_pretrained, name)
        config.encoder_layers, config.decoder_layers = max(LAYERS), 0
        self.precision = precision or torch.float32
        self.encoder = pretrained(WhisperModel.from_pretrained, name, config=config, dtype=self.precision).encoder.to(
            DEVICE
        )
        if DEVICE == "cpu" and not precision:
            with_8_bit_products(self.encoder, name, "model.encoder.")

    def __call__(self, piece: np.ndarray) -> np.ndarray:
        """Return the concatenated layer outputs for one of `pieces`, as (frames, features)."""
        with one_core():
            mel = self.extractor(piece, sampling_rate=SAMPLE_RATE, padding="longest", return_tensors="pt")
            hidden = mel.input_features.to(DEVICE, self.precision)
            for convolution in (self.encoder.conv1, self.encoder.conv2):
                hidden = torch.nn.functional.gelu(convolution(hidden))
            hidden = hidden.transpose(1, 2) + self.encoder.embed_positions.weight[: hidden.shape[2]]
            taps = []
            for number, layer in enumerate(self.encoder.layers, start=1):
                hidden = layer(hidden, None)
                if number in LAYERS:
                    taps.append(torch.nn.functional.layer_norm(hidden[0].float(), (WIDTH,)))
            return torch.cat(taps, dim=1)[BORDER_FRAMES:-BORDER_FRAMES].cpu().numpy()

    def projected(self, samples: np.ndarray, core: slice, projection: dict[str, np.ndarray]) -> np.ndarray:
        """Return the PCA projection of the features, with a row for each frame in `core`."""
        layers = map(self, pieces(samples, core))
        rows = [layer @ projection["directions"] - projection["offsets"][: len(layer)] for layer in layers]
        return np.concatenate(rows)[: core.stop - core.start]


def pieces(samples: np.ndarray, core: slice) -> Iterator[np.ndarray]:
    size = (CORE_FRAMES + 2 * BORDER_FRAMES) * FRAME_SAMPLES
    # Whisper centres a frame on its start; we centre it half a frame later.
    padded = np.pad(samples, (BORDER_FRAMES * FRAME_SAMPLES - FRAME_SAMPLES // 2, size))
    for first in range(core.start, core.stop, CORE_FRAMES):
        frames = min(max(core.stop - first, SHORTEST_CORE_FRAMES), CORE_FRAMES)
        yield padded[first * FRAME_SAMPLES :][: (frames + 2 * BORDER_FRAMES) * FRAME_SAMPLES]


@cache
def load_encoder(name: str, precision: torch.dtype | None = None) -> Encoder:
    with loading(name, "--listener"):
        return Encoder(name, precision)
