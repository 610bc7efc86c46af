"""A biaffine dependency parser (Dozat and Manning 2017). Every word under a `reparandum` arc is deleted."""

from collections import defaultdict
from collections.abc import Iterator, Sequence
from random import Random
from typing import Any

import numpy as np
import torch
from torch import Tensor, nn
from torch.nn.functional import cross_entropy

from experiments.cleaning.task import Labelled, Method, Passages, Task, megabytes_of
from experiments.cleaning.trees import DISCOURSE, REPARANDUM, ROOT, Tree, read_trees, with_disfluencies
from fillerdet.language.vocabulary import plain_word
from fillerdet.text.tagging.features import CUT_OFF, Lexicon
from fillerdet.training.common.scheduling import ScheduledModule
from fillerdet.training.text.network import TaggerNetwork, TaggerSize
from fillerdet.training.text.synthetic import Synthesizer

TREEBANKS, STEPS = {"en": "english", "fr": "french"}, {"en": 2500, "fr": 900}
SHARE_SYNTHETIC = {"en": 0.7, "fr": 0.25}
RATE, BATCH_WORDS, LONGEST_WORDS, ARC_CHANNELS, FURTHEST = 4e-3, 800, 50, 128, 12


class Parser(ScheduledModule):
    """A parser with the tagger's input features. A word that is its own head is the root."""

    def __init__(self, lexicon: Lexicon, relations: Sequence[str]) -> None:
        super().__init__()
        self.lexicon, self.relations = lexicon, relations
        self.reader = TaggerNetwork(TaggerSize(lexicon.vectors.shape[1]))
        self.roles = nn.Linear(self.reader.classify.in_features, 4 * ARC_CHANNELS)
        self.arc = nn.Linear(ARC_CHANNELS, ARC_CHANNELS)
        self.distance = nn.Embedding(2 * FURTHEST + 1, 1)
        self.relation = nn.Linear(3 * ARC_CHANNELS, len(relations))
        nn.init.zeros_(self.distance.weight)

    def transfer_batch_to_device(self, batch: Any, *_: Any) -> Any:
        return batch

    def forward(self, passages: Passages, heads: Tensor | None = None) -> tuple[Tensor, Tensor]:
        """Return the logits of each word's head, and of its relation to the given head or else to the best one."""
        inputs = {name: torch.from_numpy(values) for name, values in self.lexicon.inputs(passages).items()}
        roles = self.reader.dropout(self.roles(self.reader.states(self.reader.embed(**inputs))).relu())
        child, head, labelled, labelling = roles.chunk(4, dim=-1)
        places = torch.arange(child.shape[1])
        arcs = (
            self.arc(child) @ head.mT
            + self.distance((places - places[:, None]).clamp(-FURTHEST, FURTHEST) + FURTHEST)[..., 0]
        )
        chosen = labelling[torch.arange(len(arcs))[:, None], arcs.argmax(-1) if heads is None else heads]
        return arcs.float(), self.relation(torch.cat([labelled, chosen, labelled * chosen], dim=-1)).float()

    def training_step(self, trees: list[Tree]) -> Tensor:
        heads = torch.tensor([[at if head == ROOT else head for at, head in enumerate(tree.heads)] for tree in trees])
        relations = torch.tensor([[*map(self.relations.index, tree.relations)] for tree in trees])
        arcs, labels = self([tree.words for tree in trees], heads)
        return cross_entropy(arcs.mT, heads) + cross_entropy(labels.mT, relations)

    def removed(self, words: Sequence[str]) -> list[bool]:
        """Return whether each word lies under a `reparandum` arc, by summing over its likely heads."""
        with torch.inference_mode():
            arcs, labels = (logits[0].softmax(-1).numpy() for logits in self([words]))
        own, under = labels[:, self.relations.index(REPARANDUM)], np.zeros(len(words))
        np.fill_diagonal(arcs, 0)
        for _ in range(6):
            under = own + (1 - own) * (arcs @ under)
        asides = labels[:, [name.startswith(f"{DISCOURSE}:") for name in self.relations]].sum(axis=1)
        return [
            bool(chance > 0.5 or plain_word(word) in self.lexicon.fillers or CUT_OFF.search(word))
            for word, chance in zip(words, np.maximum(under, asides), strict=True)
        ]


def batches_of(trees: Sequence[Tree], synthesizer: Synthesizer, share: float) -> Iterator[list[Tree]]:
    waiting, random = defaultdict(list), synthesizer.random
    while True:
        tree = random.choice(trees)
        tree = with_disfluencies(tree, synthesizer) if random.random() < share else tree
        waiting[length := len(tree.words)].append(tree)
        if length * len(waiting[length]) >= BATCH_WORDS:
            yield waiting.pop(length)


def joint_parsing(task: Task) -> Method:
    path = task.text / "trees" / f"{TREEBANKS[task.language]}-train.conllu"
    trees = [tree for tree in read_trees(path) if 1 < len(tree.words) <= LONGEST_WORDS]
    added = {REPARANDUM, "dep", f"{DISCOURSE}:filler", f"{DISCOURSE}:marker"}
    parser = Parser(task.lexicon, sorted(added.union(*(tree.relations for tree in trees))))
    synthesizer = Synthesizer(task.lexicon, task.language, [tree.words for tree in trees], Random(0))
    parser.learn(batches_of(trees, synthesizer, SHARE_SYNTHETIC[task.language]), RATE, steps=STEPS[task.language])

    def clean(passages: Passages) -> list[Labelled]:
        return [task.cleaned(words, parser.removed(words)) for words in passages]

    return Method(clean, megabytes_of(parser) + task.lexicon.vectors.nbytes / 1e6)
