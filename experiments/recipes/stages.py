"""Stages of training a tagger. One that finds its result in the folder is skipped."""

from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass
from pathlib import Path

import numpy as np
import torch

from fillerdet.corpus.text import TaggedText
from fillerdet.evaluation.text import text_figures
from fillerdet.text.features import Lexicon
from fillerdet.text.tagger import TaggerSettings, decided
from fillerdet.text.vocabulary import spelling
from fillerdet.training.text import teacher
from fillerdet.training.text.batches import Batches, Pool
from fillerdet.training.text.module import TaggerModule, network_scores, with_scores
from fillerdet.training.text.network import TaggerNetwork


@dataclass(frozen=True)
class Stages:
    """`shown` has the texts to score after each stage, by name, with the figures to print."""

    folder: Path
    settings: TaggerSettings
    lexicon: Lexicon
    shown: Mapping[str, tuple[Sequence[TaggedText], Sequence[str]]]

    def run(
        self, name: str, network: TaggerNetwork, pools: Callable[[], list[Pool]], steps: int, rate: float
    ) -> TaggerNetwork:
        self.folder.mkdir(parents=True, exist_ok=True)
        if (path := self.folder / f"{spelling(name)}.pt").exists():
            network.load_state_dict(torch.load(path))
        else:
            torch.manual_seed(steps)
            module = (teacher.TeacherModule if isinstance(network, teacher.TeacherNetwork) else TaggerModule)(network)
            module.learn(
                Batches(pools(), self.lexicon, self.settings.language, steps, module.batch_words), rate, steps=steps
            )
            torch.save(network.state_dict(), path)
        if not (figures := path.with_suffix(".txt")).exists():
            figures.write_text(self.figures(network.eval()))
        print(f"{name}: {figures.read_text()}", flush=True)
        return network.eval()

    def figures(self, network: TaggerNetwork) -> str:
        shown = []
        for source, (texts, names) in self.shown.items():
            scores = network_scores(network, self.lexicon, [text.words for text in texts])
            tags = [
                decided(text.words, rows, self.settings, self.lexicon) for text, rows in zip(texts, scores, strict=True)
            ]
            shown += [f"{source} {name} {text_figures(texts, tags)[name]}" for name in names]
        return ", ".join(shown)

    def model_labelled(self, name: str, network: TaggerNetwork, passages: Sequence[Sequence[str]]) -> list[TaggedText]:
        if not (path := self.folder / f"{name}.npy").exists():
            np.save(path, np.concatenate(network_scores(network, self.lexicon, passages)).astype(np.float16))
        scores = np.split(np.load(path), np.cumsum([*map(len, passages)])[:-1])
        return with_scores(passages, scores, self.settings, self.lexicon)
