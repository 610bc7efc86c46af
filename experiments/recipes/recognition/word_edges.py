"""Training the network that moves the recogniser's word edges to where PocketSphinx puts them."""

from collections.abc import Iterator, Sequence
from typing import Any

import numpy as np
import torch
from pytorch_lightning import LightningModule
from torch import Tensor, nn
from torch.utils.data import DataLoader, IterableDataset

from experiments.recipes.fillers.classifier import triangular_schedule
from experiments.recipes.fillers.prepare import split_backgrounds
from experiments.recipes.fillers.work import Work
from experiments.recipes.recognition.hearing import heard, training_recordings
from experiments.recipes.recognition.teacher import taught_edges
from fillerdet.audio.levels import HOP_SECONDS
from fillerdet.audio.log_mel import FeatureSettings, log_mel
from fillerdet.core.clock import SAMPLE_RATE
from fillerdet.core.words import Word
from fillerdet.corpus.types import Recording
from fillerdet.recognition.word_edges import ALPHABET, COLUMNS, GRAPH, LETTERS_A_SIDE, OFFSETS, edge_inputs
from fillerdet.runtime.files import write_whole
from fillerdet.training.common.export import traced
from fillerdet.training.common.hardware import quiet_trainer
from fillerdet.training.common.muon import Muon
from fillerdet.training.fillers.augmentation.background import BACKGROUND_KINDS, Backgrounds, mixed
from fillerdet.training.fillers.data.cache import cached_clip
from fillerdet.training.fillers.network import Residual, normalised

STEPS, LEARNING_RATE, CHANNELS = 3000, 5e-3, 48
# A batch has so many runs of so many words.
RUNS, RUN_WORDS = 8, 8

Taught = tuple[np.ndarray, list[Word], np.ndarray]


def taught(work: Work, recordings: Sequence[Recording]) -> list[Taught]:
    """Return each recording's samples, its coarse words, and the teacher's edges of (words, 2)."""
    found = []
    for recording, samples, evidence in heard(work, recordings):
        if not (path := work.array("edges", recording.path.stem)).exists():
            path.parent.mkdir(parents=True, exist_ok=True)
            np.save(path, taught_edges(evidence.words, samples, recording.spans))
        found.append((samples, evidence.words, np.load(path)))
    return found


class Edges(IterableDataset):
    """Batches of edges, from runs of words in rooms, under noise, and under another talker."""

    def __init__(self, recordings: Sequence[Taught], backgrounds: Backgrounds) -> None:
        self.recordings, self.backgrounds = [own for own in recordings if own[1]], backgrounds
        self.random = np.random.default_rng(0)
        # Each recording is drawn in proportion to the square root of its words, which favours the many short voices.
        shares = np.sqrt([len(words) for _, words, _ in self.recordings])
        self.shares = shares / shares.sum()

    def run(self) -> tuple[np.ndarray, ...]:
        random = self.random
        samples, words, edges = self.recordings[random.choice(len(self.shares), p=self.shares)]
        first = int(random.integers(max(1, len(words) - RUN_WORDS + 1)))
        lead = min(first, 1)
        words = words[first - lead : first + RUN_WORDS + 1]
        start = max(0, words[0].start - 1)
        excerpt = samples[round(start * SAMPLE_RATE) : round((words[-1].end + 1) * SAMPLE_RATE)]
        if random.random() < 0.6:
            excerpt = self.backgrounds.around(random, excerpt)
        if random.random() < 0.15:
            other = self.recordings[random.integers(len(self.recordings))][0]
            excerpt = mixed(
                excerpt, np.resize(other[random.integers(len(other) // 2) :], len(excerpt)), random.uniform(8, 25)
            )
        mel = log_mel(excerpt.astype(np.float32), FeatureSettings())
        mel += np.interp(np.linspace(0, 4, mel.shape[1]), range(5), random.normal(0, 0.15, 5)).astype(np.float32)
        inputs = edge_inputs([word.shifted(-start) for word in words], mel)
        hops, features, letters = (rows[2 * lead :][: 2 * RUN_WORDS] for rows in inputs)
        # Other languages spell otherwise, so the sound must suffice.
        letters = np.where(random.random() < 0.15, letters.clip(max=1), letters)
        targets = (edges[first : first + RUN_WORDS].reshape(-1) - start) / HOP_SECONDS - hops[:, 0]
        is_usable = (targets >= 0) & (targets < len(OFFSETS))
        return features[is_usable], letters[is_usable], targets[is_usable].astype(np.float32)

    def __iter__(self) -> Iterator[list[np.ndarray]]:
        while True:
            yield [*map(np.concatenate, zip(*(self.run() for _ in range(RUNS)), strict=True))]


class EdgeNetwork(LightningModule):
    """Dilated convolutions over time, which the letters around the edge shift. It scores each hop as the edge."""

    def __init__(self) -> None:
        super().__init__()
        self.enter = normalised(nn.Conv2d(COLUMNS, CHANNELS, (1, 3), padding=(0, 1), bias=False))
        self.letters = nn.Sequential(
            nn.Embedding(len(ALPHABET), 10), nn.Flatten(), nn.Linear(20 * LETTERS_A_SIDE, CHANNELS), nn.ReLU()
        )
        self.shift = nn.Linear(CHANNELS, CHANNELS)
        self.place = nn.Parameter(torch.zeros(CHANNELS, 1, len(OFFSETS)))
        self.sound = Residual(CHANNELS, 1)
        self.body = nn.Sequential(*(Residual(CHANNELS, dilation) for dilation in (2, 4, 8, 16, 1)))
        self.score = nn.Conv2d(CHANNELS, 1, 1)

    def logits(self, features: Tensor, letters: Tensor) -> Tensor:
        hidden = self.sound(self.enter(features.transpose(1, 2)[:, :, None]))
        hidden = hidden + self.shift(self.letters(letters))[:, :, None, None] + self.place
        return self.score(self.body(hidden))[:, 0, 0]

    def forward(self, features: Tensor, letters: Tensor) -> Tensor:
        return self.logits(features, letters).softmax(dim=1)

    def training_step(self, batch: list[Tensor]) -> Tensor:
        features, letters, targets = batch
        # The teacher's own edges are off by a hop or two.
        wanted = (-(torch.arange(len(OFFSETS)) - targets[:, None]).abs()).softmax(dim=1)
        return nn.functional.cross_entropy(self.logits(features, letters).float(), wanted)

    def configure_optimizers(self) -> Any:
        return triangular_schedule(Muon(self.parameters(), LEARNING_RATE, 0.05), self.trainer.max_steps)


def train_word_edges(work: Work) -> None:
    corpus = work.data / "corpus"
    folders = (split_backgrounds(corpus, kind)[0] for kind in BACKGROUND_KINDS)
    backgrounds = Backgrounds(*([cached_clip(path, work.folder / "decoded") for path in paths] for paths in folders))
    edges = Edges(taught(work, training_recordings(work)), backgrounds)
    torch.manual_seed(0)
    network = EdgeNetwork()
    quiet_trainer(STEPS).fit(network, DataLoader(edges, batch_size=None))
    features, letters, _ = map(torch.from_numpy, next(iter(edges)))
    write_whole(GRAPH, traced(network, {"features": features, "letters": letters}))
