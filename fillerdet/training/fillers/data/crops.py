"""An endless supply of augmented crops with their frame targets."""

from collections import Counter
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from typing import NamedTuple

import numpy as np
import torch
from numpy.random import Generator
from torch.utils.data import Dataset, IterableDataset, get_worker_info

from fillerdet.audio.log_mel import FeatureSettings, mel_power, normalise
from fillerdet.core.clock import FRAME_SAMPLES, HOP_SAMPLES, HOPS_PER_FRAME, to_frames
from fillerdet.core.labels import LOOKALIKE, NONVERBAL
from fillerdet.core.masks import runs
from fillerdet.corpus.types import Recording
from fillerdet.training.common.losses import ANYTHING, OTHER
from fillerdet.training.common.settings import Augmentation
from fillerdet.training.fillers.augmentation.background import Backgrounds, log_uniform, mixed, resampled
from fillerdet.training.fillers.augmentation.prosody import retimed, set_apart, softened, with_other_vowels
from fillerdet.training.fillers.augmentation.timbre import recoloured, with_masked_bands
from fillerdet.training.fillers.data.cache import Clip
from fillerdet.training.fillers.data.teacher import Teacher
from fillerdet.training.fillers.targets import class_bit

WAITING_CROPS = 200


@dataclass(frozen=True)
class TrainingRecording:
    """A recording that is ready for training: decoded, and with a target bit mask for each frame."""

    labelled: Recording
    clip: Clip
    targets: np.ndarray


class Crop(NamedTuple):
    """One training example. `signal` is first samples, then mel power, and finally log-mel features (hops, bands)."""

    signal: np.ndarray
    targets: np.ndarray
    teacher: np.ndarray


def sampling_chances(sources: Sequence[str], sizes: Sequence[float]) -> np.ndarray:
    """Return cumulative sampling probabilities for the items.

    Each source is sampled in proportion to the square root of its total size, so that a large one cannot dominate.
    """
    totals: Counter[str] = Counter()
    for source, size in zip(sources, sizes, strict=True):
        totals[source] += size  # type: ignore[assignment]
    chances = np.cumsum([size / max(totals[source], 1) ** 0.5 for source, size in zip(sources, sizes, strict=True)])
    return chances / max(chances[-1], 1e-9)


def with_gains(samples: np.ndarray, gains: np.ndarray) -> np.ndarray:
    """Multiply the samples by a gain for each frame, interpolated between frames."""
    steps = np.linspace(-0.5, len(gains) - 0.5, len(samples))
    return samples * np.interp(steps, np.arange(len(gains)), gains).astype(np.float32)


class Anchors:
    """Frames to oversample, such as the middles of events."""

    def __init__(self, sources: Sequence[str], frames: Sequence[Sequence[int]]) -> None:
        self.frames = frames
        self.count = sum(map(len, frames))
        self.chances = sampling_chances(sources, [len(frame) for frame in frames])

    def draw(self, random: Generator) -> tuple[int, int]:
        """Return a random anchor, as the index of a recording and a frame in it."""
        index = int(np.searchsorted(self.chances, random.random(), "right"))
        return index, self.frames[index][int(random.integers(len(self.frames[index])))]


def lookalike_frames(recording: TrainingRecording) -> list[int]:
    return [to_frames((start + end) / 2) for start, end, label in recording.labelled.spans if label == LOOKALIKE]


class Crops(IterableDataset[Crop]):
    def __init__(
        self,
        recordings: Sequence[TrainingRecording],
        labels: Sequence[str],
        features: FeatureSettings,
        backgrounds: Backgrounds,
        teacher: Teacher,
        shares: Augmentation,
    ) -> None:
        self.recordings, self.features, self.backgrounds = recordings, features, backgrounds
        self.labels, self.teacher, self.shares = labels, teacher, shares
        self.frames = to_frames(shares.crop_seconds)
        self.seed: tuple[int, ...] = (0,)
        # The classes that are not oversampled or protected in augmentation. Breaths are common, and vaguely labelled.
        self.vague = OTHER | (class_bit(NONVERBAL, labels) if NONVERBAL in labels else 0)
        self.labelled = [np.array(runs(recording.targets != ANYTHING)).reshape(-1, 2) for recording in recordings]
        sources = [recording.labelled.source for recording in recordings]
        self.by_length = sampling_chances(sources, [int(np.diff(stretches).sum()) for stretches in self.labelled])
        self.events = Anchors(
            sources, [[(a + b) // 2 for a, b in runs(t.targets & self.vague == 0)] for t in recordings]
        )
        self.lookalikes = Anchors(sources, [lookalike_frames(recording) for recording in recordings])

    def __iter__(self) -> Iterator[Crop]:
        worker = get_worker_info()
        if worker:
            torch.set_flush_denormal(True)
        random = np.random.default_rng([*self.seed, worker.id if worker else 0])
        waiting: list[Crop] = []
        while True:
            # Working on samples costs as much as the network's own step, so each mixture is used twice.
            waiting.append(self.with_background(random))
            yield self.finished(random, waiting[-1])
            if len(waiting) > WAITING_CROPS:
                yield self.finished(random, waiting.pop(int(random.integers(len(waiting)))))

    def with_background(self, random: Generator) -> Crop:
        """Draw a crop, add a room and background sounds, and return it as mel power."""
        # Resampling moves pitch and formants; reading it with another hop then sets the tempo apart.
        speed = log_uniform(random, 0.8, 1.25) if random.random() < 0.8 else 1
        hop = 2 * round(HOP_SAMPLES * log_uniform(random, 0.75, 1.3) / speed / 2)
        if random.random() < self.shares.without_speech:
            samples = self.backgrounds.without_speech(random, self.frames * HOPS_PER_FRAME * hop)
            targets = np.full(self.frames, OTHER, np.int32)
            teacher = self.teacher.unknown(self.frames)
        else:
            samples, targets, teacher = self.speech(random, speed, hop)
            samples = self.backgrounds.around(random, samples)
        return Crop(mel_power(samples, self.features, hop), targets, teacher)

    def finished(self, random: Generator, crop: Crop) -> Crop:
        power, targets, teacher = (part.copy() for part in crop)
        if random.random() < self.shares.retimed:
            power, origin = retimed(random, power, targets & self.vague == 0, self.shares.shortest_event_frames)
            targets, teacher = targets[origin], teacher[origin]
        if random.random() < self.shares.with_other_vowels:
            power = with_other_vowels(random, power, targets & self.vague == 0, self.features)
        power = recoloured(random, power, self.features)
        if random.random() < 0.06:
            silent = random.integers(1, self.frames // 2)
            power[: silent * HOPS_PER_FRAME], targets[:silent], teacher[:silent] = 0, OTHER, 0
        return Crop(with_masked_bands(random, normalise(power, self.features)), targets, teacher)

    def speech(self, random: Generator, speed: float, hop: int) -> Crop:
        """Draw a crop of samples from one recording or several in turn, sometimes with a quieter second talker."""
        pieces: list[Crop] = []
        missing = self.frames
        while missing:
            frames = int(random.integers(25, missing - 25)) if not pieces and random.random() < 0.25 else missing
            recording, first = self.place(random, frames)
            frames = min(frames, int((len(recording.targets) - first) * HOP_SAMPLES / hop / speed) + 1)
            pieces.append(self.piece(recording, first, frames, speed, hop))
            missing -= frames
        samples, targets, teacher = (np.concatenate(parts) for parts in zip(*pieces, strict=True))
        if random.random() < self.shares.set_apart:
            kept = set_apart(random, samples, targets & self.vague == 0)
            samples = with_gains(samples, kept)
            targets = np.where(kept, targets, OTHER)
            teacher = np.where(kept[:, None], teacher, 0)
        if random.random() < self.shares.softened:
            samples = with_gains(samples, softened(random, targets & self.vague == 0))
        if random.random() < self.shares.with_another_talker:
            behind = self.piece(*self.place(random, self.frames), self.frames, speed, hop)
            samples = mixed(samples, behind.signal, random.uniform(*self.shares.talker_decibels))
            targets = np.where(targets & OTHER, targets | behind.targets, targets)
        return Crop(samples, targets, teacher)

    def place(self, random: Generator, frames: int) -> tuple[TrainingRecording, int]:
        """Draw a recording, and the first frame of a crop in it."""
        kind = random.random()
        if self.events.count and kind < self.shares.at_an_event:
            index, anchor = self.events.draw(random)
        elif self.lookalikes.count and kind > 1 - self.shares.at_a_lookalike:
            index, anchor = self.lookalikes.draw(random)
        else:
            index = int(np.searchsorted(self.by_length, random.random(), "right"))
            starts, stops = self.labelled[index].T
            ends = np.cumsum(stops - starts)
            nth = random.integers(ends[-1])
            stretch = np.searchsorted(ends, nth, "right")
            anchor = stops[stretch] - (ends[stretch] - nth)
        recording = self.recordings[index]
        return recording, max(0, min(int(anchor - random.integers(frames)), len(recording.targets) - frames))

    def piece(
        self, recording: TrainingRecording, first: int, frames: int, speed: float = 1, hop: int = HOP_SAMPLES
    ) -> Crop:
        length = frames * HOPS_PER_FRAME * hop
        samples = resampled(recording.clip.read(first * FRAME_SAMPLES, round(length * speed)), speed, length)
        origin = first + ((np.arange(frames) + 0.5) * speed * hop / HOP_SAMPLES).astype(int)
        targets = np.where(origin < len(recording.targets), recording.targets.take(origin, mode="clip"), OTHER)
        return Crop(samples, targets.astype(np.int32), self.teacher.rows(recording.labelled.path.stem, origin))


class CropEpochs(Dataset[Crop]):
    """The endless crops as epochs of `length`. Each worker goes on with its own stream, whatever index is asked for."""

    def __init__(self, crops: Crops, length: int) -> None:
        self.crops, self.length = crops, length
        self.stream: Iterator[Crop] | None = None

    def __len__(self) -> int:
        return self.length

    def __getitem__(self, index: int) -> Crop:
        self.stream = self.stream or iter(self.crops)
        return next(self.stream)
