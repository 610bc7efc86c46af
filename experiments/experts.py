"""Train the candidate path's gap classifier and listener. `experiments.fusion` then weighs them.

python -m experiments.experts CORPUS PREPARED --teacher DIR -o fillerdet/assets/candidates
"""

import argparse
import shutil
from collections.abc import Iterator, Sequence
from pathlib import Path
from tempfile import TemporaryDirectory

import numpy as np
import torch
from numpy.random import Generator
from pytorch_lightning import LightningModule, Trainer
from torch import Tensor, nn
from torch.utils.data import DataLoader, IterableDataset

from experiments.expert_material import SHORTEST_FRAMES, Stretch, stretches
from experiments.word_styles import restyled
from fillerdet.candidates.experts import GAPS, LISTENER, PROJECTION_FILE
from fillerdet.candidates.gaps import word_tracks
from fillerdet.candidates.sound import BANDS
from fillerdet.labels import LABELS
from fillerdet.training.crops import balanced
from fillerdet.training.graph import exported
from fillerdet.training.hardware import speed_up_cpu, trainer_settings
from fillerdet.training.muon import Muon
from fillerdet.training.network import Residual, as_image, as_sequence
from fillerdet.training.plan import Plan
from fillerdet.training.targets import OTHER, set_loss

CHANNELS = {GAPS: 48, LISTENER: 96}
DILATIONS = {GAPS: (1, 2, 4, 8, 16, 4, 1), LISTENER: (1, 2, 4, 8, 1)}
STEPS, BATCH_CROPS, LEARNING_RATE = 1500, 24, 4e-3


class Examples(IterableDataset[tuple[np.ndarray, np.ndarray]]):
    def __init__(self, name: str, material: Sequence[Stretch]) -> None:
        self.name, self.material = name, [each for each in material if name == LISTENER or each.words]
        self.chances = balanced([each.source for each in self.material], [len(each.sound) for each in self.material])

    def __iter__(self) -> Iterator[tuple[np.ndarray, np.ndarray]]:
        random = np.random.default_rng(0)
        while True:
            stretch = self.material[np.searchsorted(self.chances, random.random(), "right")]
            own = self.words(random, stretch) if self.name == GAPS else stretch.heard
            for first in random.integers(len(own) - SHORTEST_FRAMES + 1, size=1 + (self.name == GAPS)):
                crop = slice(first, first + SHORTEST_FRAMES)
                rows = np.hstack([stretch.sound[crop], own[crop]], dtype="f")
                yield self.shifted(random, rows, stretch.sound.shape[1]), stretch.targets[crop]

    def words(self, random: Generator, stretch: Stretch) -> np.ndarray:
        words = restyled(random, stretch.words, stretch.sound, stretch.targets & OTHER == 0)
        return word_tracks(words, len(stretch.sound))

    def shifted(self, random: Generator, rows: np.ndarray, sound_columns: int) -> np.ndarray:
        """As by another microphone and voice, or the mean of a shorter clip."""
        rows[:, sound_columns - BANDS : sound_columns] += random.normal(0, 0.12, BANDS).cumsum() / 2
        if self.name == LISTENER:
            heard = rows[:, sound_columns:]
            heard += random.normal(0, 0.25, heard.shape[1]) - random.random() ** 2 * heard.mean(axis=0)
        return rows


class Expert(LightningModule):
    def __init__(self, name: str, inputs: int) -> None:
        super().__init__()
        self.enter = nn.Sequential(nn.Dropout(0.1 if name == LISTENER else 0), nn.Linear(inputs, CHANNELS[name]))
        self.body = nn.Sequential(*(Residual(CHANNELS[name], each) for each in DILATIONS[name]))
        self.classify = nn.Linear(CHANNELS[name], 1 + len(LABELS))

    def forward(self, features: Tensor) -> Tensor:
        return self.classify(as_sequence(self.body(as_image(self.enter(features)))))

    def training_step(self, batch: tuple[Tensor, Tensor]) -> Tensor:
        features, targets = batch
        share = self.global_step / STEPS
        for group in self.trainer.optimizers[0].param_groups:
            group["lr"] = LEARNING_RATE * min(20 * share, 1 - share)
        return set_loss(self(features), targets, torch.ones_like(targets))

    def configure_optimizers(self) -> Muon:
        return Muon(self.parameters(), lr=0, weight_decay=0.1)


def trained_graph(name: str, material: Sequence[Stretch]) -> bytes:
    torch.manual_seed(0)
    examples = Examples(name, material)
    inputs = next(iter(examples))[0].shape[1]
    expert, hardware = Expert(name, inputs), trainer_settings(Plan(Path(), None, 0, devices=1))
    trainer = Trainer(**hardware, max_steps=STEPS, logger=False, enable_checkpointing=False)
    trainer.fit(expert, DataLoader(examples, BATCH_CROPS))
    return exported(nn.Sequential(expert), inputs)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("corpus", type=Path)
    parser.add_argument("prepared", type=Path)
    parser.add_argument("--teacher", type=Path, required=True)
    parser.add_argument("-o", "--output", type=Path, required=True)
    args = parser.parse_args()
    speed_up_cpu()
    with TemporaryDirectory() as scratch:
        material = list(stretches(args.corpus, args.prepared, args.teacher, Path(scratch)))
    args.output.mkdir(parents=True, exist_ok=True)
    shutil.copyfile(args.teacher / PROJECTION_FILE, args.output / PROJECTION_FILE)
    for name in (LISTENER, GAPS):
        (args.output / f"{name}.onnx").write_bytes(trained_graph(name, material))


if __name__ == "__main__":
    main()
