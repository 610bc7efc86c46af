"""Auxiliary tasks of the bundled taggers: parts of speech, sentence ends, and where a sentence has lost words."""

from collections.abc import Iterable, Sequence
from dataclasses import replace
from pathlib import Path
from random import Random
from typing import Any

import numpy as np
import torch
from torch import Tensor, nn
from torch.nn import functional

from experiments.cleaning.trees import read_trees
from experiments.recipes.text.encoder import EncoderTagger
from fillerdet.core.labels import UNSURE
from fillerdet.corpus.text import TaggedText
from fillerdet.language.punctuation import ends_sentence, repunctuated
from fillerdet.text.tagging.tags import KEEP
from fillerdet.training.text.batches import auxiliary_of
from fillerdet.training.text.module import TaggerModule
from fillerdet.training.text.network import TaggerNetwork
from fillerdet.training.text.teacher import TeacherModule

# The columns of `TaggedText.auxiliary`.
PART_OF_SPEECH, SENTENCE_END, GAP = range(3)
PARTS = "ADJ ADP ADV AUX CCONJ DET INTJ NOUN NUM PART PRON PROPN PUNCT SCONJ SYM VERB X".split()
WEIGHTS = {PART_OF_SPEECH: 0.15, SENTENCE_END: 0.15}
GAP_WEIGHT = 0.5


def with_classes(text: TaggedText, task: int, classes: Sequence[int]) -> TaggedText:
    auxiliary = auxiliary_of(text).copy()
    auxiliary[:, task] = classes
    return replace(text, auxiliary=auxiliary)


def with_sentence_ends(text: TaggedText) -> TaggedText:
    return with_classes(text, SENTENCE_END, [*map(ends_sentence, text.words)])


def with_parts_of_speech(texts: Iterable[TaggedText], treebank: Path) -> list[TaggedText]:
    """Add the parts of speech to the texts that the treebank has."""
    parts = {tuple(tree.words): [*map(PARTS.index, tree.parts)] for tree in read_trees(treebank)}
    return [with_classes(text, PART_OF_SPEECH, parts.get(tuple(text.words), [-1])) for text in texts]


def with_no_gap(text: TaggedText) -> TaggedText:
    return with_classes(text, GAP, [0 if set(text.tags) == {KEEP} else -1])


def broken(texts: Iterable[TaggedText]) -> list[TaggedText]:
    """Delete a few words of each fluent text, as a wrong edit would, and mark the word after them."""
    random, made = Random(0), []
    for text in (text for text in texts if len(text.words) > 3 and set(text.tags) == {KEEP}):
        length = min(random.choice((1, 1, 2, 2, 2, 3, 4)), len(text.words) - 2)
        first = 0 if random.random() < 0.2 else random.randrange(len(text.words) - length)
        words = [
            *filter(None, repunctuated(text.words, [first <= at < first + length for at in range(len(text.words))]))
        ]
        gaps = (np.arange(len(words)) == first).astype(int)
        made.append(with_classes(TaggedText(words, [UNSURE] * len(words)), GAP, gaps.tolist()))
    return made


class AuxiliaryModule(TaggerModule):
    """Train a tagger with a linear head on its LSTM for each task in `weights`."""

    def __init__(self, network: TaggerNetwork, weights: dict[int, float] = WEIGHTS) -> None:
        super().__init__(network)
        self.weights = weights
        self.heads = nn.ModuleList(nn.Linear(network.classify.in_features, count) for count in (len(PARTS), 2))

    def training_step(self, batch: dict[str, Any]) -> Tensor:
        return self.loss(batch)

    def loss(self, batch: dict[str, Any], encoded: Tensor | None = None) -> Tensor:
        inputs = {name: torch.as_tensor(values) for name, values in batch["inputs"].items()}
        logits, states = self.network.logits_and_states(**inputs, encoded=encoded)
        loss, classes = self.label_loss(logits.float(), batch), torch.as_tensor(batch["auxiliary"])
        for task, weight in self.weights.items():
            found = self.heads[task](states).float().mT
            loss += (
                weight * functional.cross_entropy(found, classes[..., task], ignore_index=-1, reduction="none").mean()
            )
        return loss


class EncoderModule(AuxiliaryModule, TeacherModule):
    batch_words, encoder_share = 700, 0.2
    network: EncoderTagger

    def training_step(self, batch: dict[str, Any]) -> Tensor:
        encoded, gaps = self.network.encoded(batch["passages"])
        wanted = torch.as_tensor(batch["auxiliary"][..., GAP]).float()
        gap_loss = functional.binary_cross_entropy_with_logits(gaps.float(), wanted.clamp(min=0), wanted >= 0)
        return self.loss(batch, encoded) + GAP_WEIGHT * gap_loss
