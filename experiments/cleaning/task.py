"""The inputs and outputs that all methods share."""

import re
from collections import Counter, defaultdict
from collections.abc import Callable, Sequence
from dataclasses import dataclass
from functools import cached_property
from pathlib import Path
from typing import NamedTuple

from torch import nn

from fillerdet.core.labels import FILLER_GROUP, FRAGMENT, MARKER, REPAIR
from fillerdet.corpus.text import TaggedText, read_text_corpus
from fillerdet.language.punctuation import repunctuated
from fillerdet.language.vocabulary import plain_word
from fillerdet.text.tagging.features import CUT_OFF, Lexicon
from fillerdet.text.tagging.tagger import BUNDLED_TAGGERS, read_lexicon
from fillerdet.text.tagging.tags import KEEP, TEXT_LABELS

SOURCES = {"en": ("meeting", "question", "written"), "fr": ("french",)}
ASIDES = re.compile(r"\b(?:you know|i mean)\b")

Passages = Sequence[Sequence[str]]


class Labelled(NamedTuple):
    """The label of each input word, and the clean text."""

    labels: list[str]
    text: str


class Method(NamedTuple):
    clean: Callable[[Passages], list[Labelled]]
    megabytes: float


@dataclass(frozen=True)
class Task:
    """One language's data for one method. `text` is the folder of corpora, and `work` the method's own folder."""

    text: Path
    work: Path
    language: str

    def texts(self, split: str, *sources: str) -> list[TaggedText]:
        paths = (self.text / f"{source}-{split}.jsonl" for source in sources or SOURCES[self.language])
        return [text for path in paths for text in read_text_corpus(path)]

    def unpaired(self) -> tuple[list[Sequence[str]], list[Sequence[str]]]:
        """Return unpaired data: half of the training texts in fluent form, and the other half verbatim."""
        texts = self.texts("train")
        fluent = [text.reference for text in texts[::2] if text.reference]
        return fluent, [text.words for text in texts[1::2] if text.source != "written"]

    @cached_property
    def lexicon(self) -> Lexicon:
        """The bundled vocabulary and pretrained vectors, which carry no information about the labels."""
        bundled = read_lexicon(BUNDLED_TAGGERS / self.language)[1]
        return Lexicon(bundled.words, bundled.vectors, bundled.fillers)

    @cached_property
    def usual_labels(self) -> dict[str, str]:
        counts: dict[str, Counter[str]] = defaultdict(Counter)
        for text in self.texts("train"):
            for word, tag in zip(text.words, text.tags, strict=True):
                if tag in TEXT_LABELS:
                    counts[plain_word(word)][tag if tag in (FILLER_GROUP, MARKER) else REPAIR] += 1
        return {word: own.most_common(1)[0][0] for word, own in counts.items()} | {"you": REPAIR, "i": REPAIR}

    def cleaned(self, words: Sequence[str], removed: Sequence[bool]) -> Labelled:
        """Label the output of a method that only deletes words. Each deleted word gets its most frequent label."""
        plain = [*map(plain_word, words)]

        def label(at: int) -> str:
            if any(ASIDES.fullmatch(" ".join(plain[first : first + 2])) for first in (at - 1, at) if first >= 0):
                return MARKER
            return FRAGMENT if CUT_OFF.search(words[at]) else self.usual_labels.get(plain[at], REPAIR)

        labels = [label(at) if gone else KEEP for at, gone in enumerate(removed)]
        return Labelled(labels, " ".join(filter(None, repunctuated(words, removed))))


def megabytes_of(network: nn.Module) -> float:
    return sum(weight.nbytes for weight in network.parameters()) / 1e6
