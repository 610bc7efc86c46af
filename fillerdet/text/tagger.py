"""A saved tagger: a folder with an ONNX graph, its lexicon, weights to fine-tune from, and settings."""

from collections import defaultdict
from collections.abc import Callable, Sequence
from contextlib import nullcontext
from dataclasses import dataclass
from pathlib import Path
from typing import NamedTuple

import numpy as np
from threadpoolctl import threadpool_limits

from fillerdet.core.errors import FillerdetError
from fillerdet.core.files import ASSETS, StrPath
from fillerdet.core.graphs import open_graph
from fillerdet.core.labels import FILLER_GROUP, WORD_LABELS
from fillerdet.core.parallel import core_count, threaded_map
from fillerdet.core.stored import GRAPH_FILE, SETTINGS_FILE, StoredFormat
from fillerdet.text.features import Lexicon, plain_word
from fillerdet.text.guards import is_doubled_by_grammar, is_meant, listed_items, rule_labels
from fillerdet.text.mending import mended
from fillerdet.text.vocabulary import squeezed

TAGGER_FORMAT = StoredFormat("tagger", 1)
BUNDLED_TAGGERS = ASSETS / "taggers"

WORDS_FILE, VECTORS_FILE = "words.txt", "vectors.npy"

KEEP = "keep"
TEXT_LABELS = (FILLER_GROUP, *WORD_LABELS)
RULE_CONFIDENCE = 0.8
CORE_WORDS, CONTEXT_WORDS, WORDS_AT_ONCE = 160, 32, 2000


class Tag(NamedTuple):
    """`confidence` is the chance that the word is disfluent, of whichever kind."""

    label: str
    confidence: float


class Cleaned(NamedTuple):
    """For each word of a passage, its tag and what then stands in its place, which is "" where it goes."""

    tags: list[Tag]
    texts: list[str]


def deleted(tokens: Sequence[str], tags: list[Tag]) -> Cleaned:
    return Cleaned(tags, mended(tokens, [tag.label != KEEP for tag in tags]))


@dataclass(frozen=True)
class TaggerSettings:
    """`fillers` are the spellings that are never words in the language.

    `thresholds` has each label's least confidence.
    """

    language: str
    fillers: tuple[str, ...]
    thresholds: dict[str, float]


def read_lexicon(folder: Path) -> tuple[TaggerSettings, Lexicon]:
    if not (folder / WORDS_FILE).is_file():
        raise FillerdetError(
            f"{folder}: not a tagger's folder, as it holds no {WORDS_FILE}; `train --task text` writes one"
        )
    with TAGGER_FORMAT.reading(folder / SETTINGS_FILE) as stored:
        settings = TaggerSettings(
            str(stored["language"]),
            tuple(stored["fillers"]),
            {label: float(stored["thresholds"][label]) for label in TEXT_LABELS},
        )
        words = (folder / WORDS_FILE).read_text("utf-8").split("\n")
        return settings, Lexicon(words, np.load(folder / VECTORS_FILE), set(settings.fillers))


class Tagger:
    """Labels the words of passages, each of which is one speaker's."""

    def __init__(self, folder: StrPath) -> None:
        self.folder = Path(folder)
        self.settings, self.lexicon = read_lexicon(self.folder)
        self.language = self.settings.language
        try:
            self.graph = open_graph(self.folder / GRAPH_FILE)
        except Exception as error:  # onnxruntime's errors have no narrower base.
            raise FillerdetError(f"{self.folder / GRAPH_FILE}: missing or damaged") from error

    def scores(self, passages: Sequence[Sequence[str]], is_open: bool = False) -> list[np.ndarray]:
        return scored(
            passages, lambda batch: self.graph.run(None, self.lexicon.inputs(batch, is_open))[0], core_count()
        )

    def tags(self, passages: Sequence[Sequence[str]], is_open: bool = False) -> list[list[Tag]]:
        return [
            decided(tokens, scores, self.settings, self.lexicon)
            for tokens, scores in zip(passages, self.scores(passages, is_open), strict=True)
        ]


def scored(
    passages: Sequence[Sequence[str]], score: Callable[[list[Sequence[str]]], np.ndarray], threads: int
) -> list[np.ndarray]:
    """Each word's probability of each of TEXT_LABELS. `score` takes windows of one length, so none needs padding."""
    by_length = defaultdict(list)
    for number, words in enumerate(passages):
        for core in range(0, len(words), CORE_WORDS):
            first = max(0, core - CONTEXT_WORDS)
            window = words[first : core + CORE_WORDS + CONTEXT_WORDS]
            by_length[len(window)].append((number, core, core - first, window))
    batches = [
        windows[at : at + size]
        for length, windows in by_length.items()
        for size in [WORDS_AT_ONCE // length]
        for at in range(0, len(windows), size)
    ]
    found = [np.zeros((len(words), len(TEXT_LABELS)), np.float32) for words in passages]
    with threadpool_limits(1, "blas") if len(batches) > 1 else nullcontext():
        scores = threaded_map(lambda batch: score([window for *_, window in batch]), batches, threads)
        for batch, rows in zip(batches, scores, strict=True):
            for (number, core, lead, _), row in zip(batch, rows, strict=True):
                found[number][core : core + CORE_WORDS] = row[lead : lead + CORE_WORDS]
    return found


def decided(tokens: Sequence[str], scores: np.ndarray, settings: TaggerSettings, lexicon: Lexicon) -> list[Tag]:
    words, tags = [*map(plain_word, tokens)], []
    for index, (word, best, chance) in enumerate(
        zip(words, scores.argmax(axis=1).tolist(), scores.sum(axis=1).tolist(), strict=True)
    ):
        label, confidence = (
            (FILLER_GROUP, 1.0) if squeezed(word) in lexicon.fillers else (TEXT_LABELS[best], round(min(1, chance), 3))
        )
        is_disfluent = confidence >= settings.thresholds[label] and not (
            is_meant(tokens, words, index, lexicon.ids.get(word, 0))
            if settings.language == "en"
            else is_doubled_by_grammar(tokens, words, index, settings.language)
        )
        tags.append(Tag(label if is_disfluent else KEEP, confidence))
    labels = [None if tag.label == KEEP else tag.label for tag in tags]
    if settings.language == "en":
        changed = rule_labels(tokens, words, labels)
    else:
        changed = dict.fromkeys(listed_items(tokens, words, labels, settings.language))
    for index, ruled in changed.items():
        tags[index] = (
            Tag(ruled, max(RULE_CONFIDENCE, tags[index].confidence)) if ruled else tags[index]._replace(label=KEEP)
        )
    return tags
