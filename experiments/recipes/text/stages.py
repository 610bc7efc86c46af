"""Stages of training a tagger. One that finds its result in the folder is skipped."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass
from pathlib import Path

import numpy as np
import torch

from fillerdet.text.tagging.features import Lexicon
from fillerdet.training.text.batches import Batches, Pool
from fillerdet.training.text.module import TaggerModule

Passages = Sequence[Sequence[str]]
REPORT_STEPS = 250


def report(stage: str, _: float | None) -> None:
    if int(stage.split()[-1]) % REPORT_STEPS == 0:
        print(stage, flush=True)


@dataclass(frozen=True)
class Stages:
    folder: Path
    lexicon: Lexicon
    language: str

    def run(self, name: str, module: TaggerModule, pools: Callable[[], list[Pool]], steps: int, rate: float) -> None:
        """Train the module's network, or give it the weights of an earlier run."""
        if not (path := self.folder / f"{name}.pt").exists():
            seed = sum(name.encode())
            torch.manual_seed(seed)
            batches = Batches(pools(), self.lexicon, self.language, seed, module.batch_words)
            module.learn(batches, rate, steps=steps, on_progress=report)
            torch.save(module.network.state_dict(), path)
        module.network.load_state_dict(torch.load(path))
        module.eval()

    def scores(self, name: str, score: Callable[[Passages], list[np.ndarray]], passages: Passages) -> list[np.ndarray]:
        """Return a teacher's scores for each passage. None is zero, which would mean that there are none."""
        if not (path := self.folder / f"{name}.npy").exists():
            np.save(path, np.concatenate(score(passages)).astype(np.float16))
        return np.split(np.load(path).clip(min=1e-5), np.cumsum([*map(len, passages)])[:-1])
