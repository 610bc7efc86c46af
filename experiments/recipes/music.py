"""Train the classifier that tells `cut` whether music lies under the speech.

    python -m experiments.recipes.music DATA WORK

It uses the labels that `experiments.recipes.verifier` makes in WORK, and replaces the bundled graph.
The tracks, noises and rooms that `split_backgrounds` holds out are kept for `experiments.benchmarks.music`.
"""

from collections.abc import Iterator, Sequence
from typing import Any

import numpy as np
import torch
from numpy.random import Generator
from pytorch_lightning import LightningModule
from scipy import signal
from torch import Tensor, nn
from torch.utils.data import DataLoader, IterableDataset

from experiments.recipes.fillers.classifier import triangular_schedule
from experiments.recipes.fillers.work import Work, work_from_arguments
from experiments.recipes.verifier.train import AUGMENTATION, training_crops
from fillerdet.core.clock import FRAME_SAMPLES, SAMPLE_RATE
from fillerdet.cutting.plan.music import GRAPH, REACH_SECONDS, music_features
from fillerdet.runtime.files import write_whole
from fillerdet.training.common.export import traced
from fillerdet.training.common.hardware import quiet_trainer
from fillerdet.training.common.muon import Muon
from fillerdet.training.fillers.augmentation.background import coloured_noise, excerpt, log_uniform, mixed, resampled
from fillerdet.training.fillers.network import Residual, normalised

STEPS, BATCH, LEARNING_RATE = 4000, 32, 4e-3
LENGTH = round(2 * REACH_SECONDS * SAMPLE_RATE)
# Mixing is quick and making the parts is slow, so each part is used in many mixtures.
SPEECH_CLIPS, NOISE_CLIPS, MUSIC_CLIPS = 5000, 1500, 1500
# A quieter bed is hardly heard to jump, and learning to find it makes every steady noise look like music.
BED_DECIBELS = (4, 28)


def notes(random: Generator, length: int) -> np.ndarray:
    """Synthesize chords over a beat. Many music beds are like that, but few of the training tracks."""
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


def drum_hit(random: Generator, highest_hertz: float) -> np.ndarray:
    time = np.arange(SAMPLE_RATE // 2) / SAMPLE_RATE
    hertz = log_uniform(random, 45, highest_hertz) * (1 + random.random() * np.exp(-30 * time))
    skin = np.sin(2 * np.pi * np.cumsum(hertz) / SAMPLE_RATE)
    hit = mixed(skin, coloured_noise(random, len(time)), random.uniform(-15, 20))
    return hit * np.exp(-time / log_uniform(random, 0.02, 0.25)) / hit.std() * log_uniform(random, 0.25, 1)


def drums(random: Generator, length: int) -> np.ndarray:
    """Synthesize a repeating bar of drums, with no notes."""
    step, steps = int(SAMPLE_RATE * random.uniform(0.1, 0.28)), int(random.choice([4, 6, 8, 8, 16]))
    samples = np.zeros(length)
    for number in range(random.integers(2, 5)):
        bar = np.zeros((steps, step))
        bar[:, 0] = (random.random(steps) < random.uniform(0.2, 0.7)) * random.uniform(0.5, 1, steps)
        bar[:: random.choice([2, 4]), 0] += number == 0
        samples += signal.oaconvolve(np.resize(bar, length), drum_hit(random, 220 if number < 2 else 900))[:length]
    return samples.astype(np.float32)


def knocks(random: Generator, length: int) -> np.ndarray:
    """Synthesize hits with no rhythm, as from chalk, keys, steps or a bumped table."""
    samples = np.zeros(length)
    for _ in range(random.integers(1, 4)):
        strikes = np.zeros(length)
        places = random.integers(length, size=int(log_uniform(random, 2, 40)))
        strikes[places] = random.random(len(places)) ** 2
        samples += signal.oaconvolve(strikes, drum_hit(random, 1500))[:length]
    return with_room_modes(random, samples).astype(np.float32)


def with_room_modes(random: Generator, samples: np.ndarray) -> np.ndarray:
    """Add the resonances of a small, hard room."""
    rung = np.zeros(len(samples))
    for _ in range(random.integers(3, 14)):
        hertz = log_uniform(random, 50, 1200)
        rung += signal.lfilter(*signal.iirpeak(hertz, hertz / random.uniform(1.5, 10), SAMPLE_RATE), samples)
    return mixed(samples, rung, random.uniform(-3, 15))


def hum(random: Generator, length: int) -> np.ndarray:
    """Synthesize the hum of mains, a fan or a fridge. It is pitched like music, but never changes."""
    period = int(SAMPLE_RATE / random.choice([50, 60, 100, 120, log_uniform(random, 80, 1500)]))
    strengths = random.random(12) ** 3 / np.arange(1, 13) ** random.uniform(0, 1.5)
    return np.resize(
        strengths @ np.sin(2 * np.pi * np.outer(np.arange(1, 13), np.arange(period)) / period), length
    ).astype(np.float32)


def resonances(random: Generator, length: int) -> np.ndarray:
    """Synthesize noise with a few narrow peaks, as from ventilation, engines or a hall's loudspeakers."""
    noise = coloured_noise(random, length)
    for _ in range(random.integers(1, 6)):
        peak = signal.iirpeak(log_uniform(random, 60, 2500), log_uniform(random, 4, 150), SAMPLE_RATE)
        noise = mixed(noise, signal.lfilter(*peak, coloured_noise(random, length)), random.uniform(-10, 10))
    return noise


class Mixtures(IterableDataset[tuple[np.ndarray, np.ndarray]]):
    """Batches of real speech, half of them with a music bed.

    Many have a filler, whose steady pitch is like a note's.
    """

    def __init__(self, work: Work) -> None:
        self.random, self.crops = np.random.default_rng(0), training_crops(work, AUGMENTATION)
        self.speech, self.noise, self.music = (
            [(clip / (np.abs(clip).max() + 1e-9)).astype(np.float16) for _ in range(count) for clip in [make()]]
            for make, count in (
                (self.new_speech, SPEECH_CLIPS),
                (self.new_noise, NOISE_CLIPS),
                (self.new_bed, MUSIC_CLIPS),
            )
        )

    def new_speech(self) -> np.ndarray:
        random = self.random
        recording, first = self.crops.place(random, LENGTH // FRAME_SAMPLES)
        speed = log_uniform(random, 0.8, 1.2)
        samples = np.resize(recording.clip.read(first * FRAME_SAMPLES, 2 * LENGTH), 2 * LENGTH)
        samples = resampled(samples[: round(LENGTH * speed)], speed, LENGTH)
        return self.in_room(samples) if random.random() < 0.55 else samples

    def in_room(self, samples: np.ndarray) -> np.ndarray:
        samples = self.crops.backgrounds.reverberated(self.random, samples)
        return with_room_modes(self.random, samples) if self.random.random() < 0.35 else samples

    def new_noise(self) -> np.ndarray:
        random = self.random
        if random.random() < 0.35:
            noise = excerpt(random, self.crops.backgrounds.noise, LENGTH)
        else:
            noise = (coloured_noise, hum, resonances, knocks, knocks)[random.integers(5)](random, LENGTH)
        return self.in_room(noise) if random.random() < 0.5 else noise

    def new_bed(self) -> np.ndarray:
        random = self.random
        while True:
            if random.random() < 0.28:
                bed = (notes if random.random() < 0.6 else drums)(random, LENGTH)
                bed = self.crops.backgrounds.reverberated(random, bed) if random.random() < 0.5 else bed
            else:
                bed = excerpt(random, self.crops.backgrounds.music, LENGTH)
            if (levels := bed.reshape(8, -1).std(axis=1)).min() > levels.max() / 30:
                return bed

    def mixture(self, length: int, has_bed: bool) -> np.ndarray:
        random = self.random

        def one_of(clips: Sequence[np.ndarray]) -> np.ndarray:
            clip = clips[int(random.integers(len(clips)))][random.integers(LENGTH - length + 1) :][:length]
            return torch.from_numpy(clip).float().numpy()  # NumPy is slow to widen half precision.

        samples = one_of(self.noise if random.random() < 0.06 else self.speech)
        for clips, share, decibels in (
            (self.noise, 0.5, (4, 36)),
            (self.noise, 0.15, (15, 45)),
            (self.speech, 0.15, (8, 30)),
        ):
            if random.random() < share:
                samples = mixed(samples, one_of(clips), random.uniform(*decibels))
        if has_bed:
            bed = one_of(self.music)
            if random.random() < 0.15:  # It begins or ends nearby.
                bed *= np.arange(length)[:: random.choice([1, -1])] >= random.integers(length * 2 // 5)
            samples = mixed(samples, bed, random.uniform(*BED_DECIBELS) if random.random() < 0.95 else -20)
        return music_features(samples)

    def __iter__(self) -> Iterator[tuple[np.ndarray, np.ndarray]]:
        has_bed = np.arange(BATCH) % 2
        while True:
            length = LENGTH if self.random.random() < 0.6 else int(self.random.integers(LENGTH // 4, LENGTH))
            yield np.stack([self.mixture(length, bool(bed)) for bed in has_bed]), has_bed.astype(np.float32)


class MusicClassifier(LightningModule):
    """A CNN that convolves over frequency as well as time, so that it cannot memorise one track's notes.

    Music lasts, so the evidence is averaged over time, and one held vowel cannot decide.
    """

    def __init__(self) -> None:
        super().__init__()
        self.local = nn.Sequential(
            normalised(nn.Conv2d(1, 16, (3, 7), (1, 2), (1, 3), bias=False)),
            normalised(nn.Conv2d(16, 16, 3, 2, 1, bias=False)),
            normalised(nn.Conv2d(16, 32, 3, (1, 2), 1, bias=False)),
            normalised(nn.Conv2d(32, 32, 3, 2, 1, bias=False)),
        )
        self.over_time = nn.Sequential(
            normalised(nn.Conv2d(128, 48, 1, bias=False)), *(Residual(48, dilation) for dilation in (1, 2, 3))
        )
        self.classify = nn.Linear(48, 1)

    def logit(self, features: Tensor) -> Tensor:
        hidden = self.local(features[:, None].contiguous(memory_format=torch.channels_last))
        # The two lowest rows keep their place: a bass lies under any voice.
        pooled = torch.cat([hidden.mean(dim=3), hidden.amax(dim=3), hidden[..., 0], hidden[..., 1]], dim=1)
        steps = self.over_time(pooled[:, :, None])[:, :, 0]
        return self.classify(steps.mean(dim=2))[:, 0]

    def forward(self, features: Tensor) -> Tensor:
        return self.logit(features).sigmoid()

    def training_step(self, batch: tuple[Tensor, Tensor]) -> Tensor:
        return nn.functional.binary_cross_entropy_with_logits(self.logit(batch[0]).float(), batch[1])

    def configure_optimizers(self) -> Any:
        return triangular_schedule(Muon(self.parameters(), LEARNING_RATE, 0.05), self.trainer.max_steps)


def main() -> None:
    mixtures = Mixtures(work_from_arguments(__doc__))
    torch.manual_seed(0)
    classifier = MusicClassifier()
    quiet_trainer(STEPS).fit(classifier, DataLoader(mixtures, batch_size=None))
    example = torch.from_numpy(next(iter(mixtures))[0][:1])
    write_whole(GRAPH, traced(nn.Sequential(classifier), {"features": example}, output_axes=1))


if __name__ == "__main__":
    main()
