"""Write what Whisper's encoder hears in each training recording, for the CRNN to imitate.

    python -m experiments.teacher CORPUS -o DIR

A dozen voices say nearly all of the corpus's fillers. Predicting these features as a side task
teaches the small network speech sounds from every frame of every voice.
"""

import argparse
import csv
from collections.abc import Iterator
from pathlib import Path

import numpy as np
import soundfile
import torch
from rich.progress import track
from transformers import WhisperFeatureExtractor, WhisperModel

MODEL = "openai/whisper-small"
LAYERS = (4, 8)
RATE, FRAME_SAMPLES = 16_000, 320
WINDOW_FRAMES, BORDER_FRAMES = 600, 25
DIMENSIONS = 128
WINDOWS_TO_FIT = 400


class Encoder:
    """Whisper's encoder up to the last layer that we read, on windows shorter than its 30 s."""

    def __init__(self) -> None:
        self.extractor = WhisperFeatureExtractor.from_pretrained(MODEL)
        self.encoder = WhisperModel.from_pretrained(MODEL, dtype=torch.bfloat16).encoder

    @torch.inference_mode()
    def __call__(self, window: np.ndarray) -> torch.Tensor:
        mel = self.extractor(window, sampling_rate=RATE, padding="longest", return_tensors="pt")
        hidden = mel.input_features.bfloat16()
        for convolution in (self.encoder.conv1, self.encoder.conv2):
            hidden = torch.nn.functional.gelu(convolution(hidden))
        hidden = hidden.transpose(1, 2) + self.encoder.embed_positions.weight[:WINDOW_FRAMES]
        taps = []
        for number, layer in enumerate(self.encoder.layers[: max(LAYERS)], start=1):
            hidden = layer(hidden, None)
            if number in LAYERS:
                tap = hidden[0, BORDER_FRAMES:-BORDER_FRAMES].float()
                taps.append(torch.nn.functional.layer_norm(tap, tap.shape[1:]))
        return torch.cat(taps, dim=1)


def windows(path: Path) -> Iterator[np.ndarray]:
    samples, _ = soundfile.read(path, dtype="float32")
    size, border = WINDOW_FRAMES * FRAME_SAMPLES, BORDER_FRAMES * FRAME_SAMPLES
    # Whisper centres a frame on its start; we centre it half a frame later.
    padded = np.pad(samples, (border - FRAME_SAMPLES // 2, size))
    for start in range(0, len(samples), size - 2 * border):
        yield padded[start : start + size]


def fit_projection(encoder: Encoder, paths: list[Path]) -> tuple[torch.Tensor, torch.Tensor]:
    """The mean at each window position, and the directions that vary most within a recording."""
    generator = np.random.default_rng(0)
    chosen = generator.permutation(len(paths))[: WINDOWS_TO_FIT // 4]
    groups = []
    for index in track(chosen, "Fitting"):
        every = list(windows(paths[index]))
        every = every[:-1] or every
        groups.append(torch.stack([encoder(every[i]) for i in generator.permutation(len(every))[:4]]))
    position_mean = torch.cat(groups).mean(0)
    centred = [(group - position_mean).flatten(0, 1) for group in groups]
    frames = torch.cat([group - group.mean(0) for group in centred])
    spread = frames.std(0)
    frames /= spread
    variances, directions = torch.linalg.eigh(frames.T @ frames / len(frames))
    variances, directions = variances[-DIMENSIONS:], directions[:, -DIMENSIONS:]
    # Half whitening: the strongest directions still count most, but do not drown the others.
    projection = directions / spread[:, None] / variances**0.25
    return position_mean, projection / variances.sqrt().mean().sqrt()


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("corpus", type=Path)
    parser.add_argument("-o", "--output", type=Path, required=True)
    args = parser.parse_args()
    with (args.corpus / "recordings.csv").open(newline="") as file:
        paths = [args.corpus / row["file"] for row in csv.DictReader(file) if row["split"] == "train"]

    if not (missing := [path for path in paths if not (args.output / f"{path.stem}.npy").exists()]):
        return
    encoder = Encoder()
    position_mean, projection = fit_projection(encoder, paths)
    args.output.mkdir(parents=True, exist_ok=True)
    for path in track(missing, "Encoding"):
        features = torch.cat([(encoder(window) - position_mean) @ projection for window in windows(path)])
        features = features[: soundfile.info(path).frames // FRAME_SAMPLES]
        # A recording's mean is its voice and microphone, which the student should ignore.
        np.save(args.output / f"{path.stem}.npy", (features - features.mean(0)).half().numpy())


if __name__ == "__main__":
    main()
