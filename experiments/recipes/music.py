"""Train the classifier that tells `cut` whether music lies under the speech.

    python -m experiments.recipes.music DATA WORK

It takes the recordings that `experiments.recipes.fillers.prepare` left in WORK, and replaces the bundled graph.
The tracks, noises and rooms that `prepare` holds out are kept for `experiments.benchmarks.music`.
"""

from collections.abc import Iterator, Sequence

import numpy as np
import torch
from numpy.random import Generator
from pytorch_lightning import LightningModule
from scipy import signal
from torch import Tensor, nn
from torch.utils.data import DataLoader, IterableDataset

from experiments.recipes.fillers.work import ORIGINALS, work_from_arguments
from fillerdet.core.clock import SAMPLE_RATE
from fillerdet.editing.music import GRAPH, REACH_SECONDS, music_features
from fillerdet.training.hardware import quiet_trainer
from fillerdet.training.muon import Muon
from fillerdet.training.network import normalised
from fillerdet.training.scene import Scene, coloured_noise, excerpt, log_uniform, mixed
from fillerdet.training.store import Clip, stored_clip

STEPS, BATCH, LEARNING_RATE = 2500, 32, 4e-3
LENGTH = round(2 * REACH_SECONDS * SAMPLE_RATE)
# Stories and the readers' rooms may have music of their own.
SOURCES = ("interview", "phone", "read", "parliament")


def notes(random: Generator, length: int) -> np.ndarray:
    """A plain instrument playing chords over a beat, as many beds do and few of the tracks."""
    beat, samples = int(SAMPLE_RATE * random.uniform(0.2, 0.7)), np.zeros(length, np.float32)
    held = beat * int(random.choice([1, 1, 2, 4, 8]))
    time = np.arange(held, dtype=np.float32) / SAMPLE_RATE
    shape = np.exp(-time * log_uniform(random, 0.1, 8)) * signal.windows.tukey(held, 0.03)
    partials = random.random(4) / np.arange(1, 5) ** random.uniform(0.5, 3)
    lowest = random.integers(-12, 24)
    for first in range(0, length, held):
        hertz = 110 * 2 ** ((lowest + random.integers(20, size=random.integers(1, 4))) / 12)
        waves = np.sin(np.outer(np.outer(hertz, np.arange(1, 5)), time).astype(np.float32) * np.float32(2 * np.pi))
        samples[first : first + held] = (np.tile(partials, len(hertz)) @ waves * shape)[: length - first]
    drum = coloured_noise(random, beat) * np.exp(-np.arange(beat) / random.uniform(200, 1500))
    return mixed(samples, np.resize(drum, length), random.uniform(0, 30)).astype(np.float32)


def hum(random: Generator, length: int) -> np.ndarray:
    """Mains, fans and fridges hold their pitch too, but never change it."""
    period = int(SAMPLE_RATE / random.choice([50, 60, 100, 120, log_uniform(random, 80, 1500)]))
    strengths = random.random(12) ** 3 / np.arange(1, 13) ** random.uniform(0, 1.5)
    return np.resize(
        strengths @ np.sin(2 * np.pi * np.outer(np.arange(1, 13), np.arange(period)) / period), length
    ).astype(np.float32)


class Mixtures(IterableDataset[tuple[np.ndarray, np.float32]]):
    def __init__(self, speech: Sequence[Clip], scene: Scene) -> None:
        self.speech, self.scene = speech, scene

    def __iter__(self) -> Iterator[tuple[np.ndarray, np.float32]]:
        random, scene = np.random.default_rng(0), self.scene
        chances = np.array([clip.samples for clip in self.speech]) ** 0.5
        while True:
            clip = self.speech[random.choice(len(chances), p=chances / chances.sum())]
            plain = np.resize(clip.read(int(random.integers(max(1, clip.samples - LENGTH))), LENGTH), LENGTH)
            plain = scene.reverberated(random, plain) if random.random() < 0.4 else plain
            plain = (
                mixed(plain, excerpt(random, scene.noise, LENGTH), random.uniform(10, 45))
                if random.random() < 0.3
                else plain
            )
            plain = (
                mixed(plain, coloured_noise(random, LENGTH), random.uniform(15, 50)) if random.random() < 0.3 else plain
            )
            plain = mixed(plain, hum(random, LENGTH), random.uniform(15, 45)) if random.random() < 0.2 else plain
            bed = notes(random, LENGTH) if random.random() < 0.2 else excerpt(random, scene.music, LENGTH)
            if random.random() < 0.2:  # It begins or ends nearby.
                edge = int(random.integers(LENGTH * 2 // 5))
                bed = bed * (np.arange(LENGTH)[:: random.choice([1, -1])] >= edge)
            yield music_features(plain), np.float32(0)
            if bed[LENGTH * 2 // 5 : LENGTH * 3 // 5].std() > bed.std() / 10:
                yield (
                    music_features(
                        mixed(plain, bed, random.uniform(0, 42) if random.random() < 0.4 else random.uniform(22, 42))
                    ),
                    np.float32(1),
                )


class MusicClassifier(LightningModule):
    """Convolutions that slide over pitch as well as time, so that it learns no one track's notes."""

    def __init__(self) -> None:
        super().__init__()
        self.local = nn.Sequential(
            normalised(nn.Conv2d(1, 16, (3, 7), (1, 2), (1, 3), bias=False)),
            normalised(nn.Conv2d(16, 16, 3, 2, 1, bias=False)),
            normalised(nn.Conv2d(16, 32, 3, (1, 2), 1, bias=False)),
            normalised(nn.Conv2d(32, 32, 3, 2, 1, bias=False)),
        )
        self.over_time = nn.Sequential(nn.Conv1d(64, 48, 3, padding=1), nn.ReLU())
        self.classify = nn.Linear(96, 1)

    def logit(self, features: Tensor) -> Tensor:
        hidden = self.local(features[:, None].contiguous(memory_format=torch.channels_last))
        steps = self.over_time(torch.cat([hidden.mean(dim=3), hidden.amax(dim=3)], dim=1))
        return self.classify(torch.cat([steps.mean(dim=2), steps.amax(dim=2)], dim=1))[:, 0]

    def forward(self, features: Tensor) -> Tensor:
        return self.logit(features).sigmoid()

    def training_step(self, batch: tuple[Tensor, Tensor]) -> Tensor:
        share = self.global_step / STEPS
        for group in self.trainer.optimizers[0].param_groups:
            group["lr"] = LEARNING_RATE * min(20 * share, 1 - share)
        return nn.functional.binary_cross_entropy_with_logits(self.logit(batch[0]).float(), batch[1])

    def configure_optimizers(self) -> Muon:
        return Muon(self.parameters(), lr=0, weight_decay=0.05)


def main() -> None:
    work = work_from_arguments(__doc__)
    items = [item for item in work.read_items(ORIGINALS) if item.split == "train" and item.source in SOURCES]
    mixtures = Mixtures([stored_clip(work.audio(item.name), work.folder / "decoded") for item in items], work.scene())
    torch.manual_seed(0)
    classifier = MusicClassifier()
    quiet_trainer(STEPS).fit(classifier, DataLoader(mixtures, BATCH))
    example = torch.from_numpy(next(iter(mixtures))[0][None])
    torch.onnx.export(
        nn.Sequential(classifier).eval(), (example,), GRAPH, input_names=["features"], opset_version=17, dynamo=False
    )


if __name__ == "__main__":
    main()
