"""A saved tagger: a folder with an ONNX graph, its lexicon, its settings, and perhaps a text encoder."""

from collections import defaultdict
from collections.abc import Callable, Mapping, Sequence
from contextlib import nullcontext
from dataclasses import dataclass
from itertools import pairwise
from pathlib import Path

import numpy as np
from threadpoolctl import threadpool_limits

from fillerdet.core.errors import FillerdetError
from fillerdet.core.labels import MARKER, REPAIR
from fillerdet.language.punctuation import repunctuated
from fillerdet.language.vocabulary import plain_word
from fillerdet.runtime.files import ASSETS, StrPath
from fillerdet.runtime.onnx_sessions import open_graph
from fillerdet.runtime.parallel import core_count, threaded_map
from fillerdet.runtime.stored import GRAPH_FILE, SETTINGS_FILE, StoredFormat
from fillerdet.text.tagging.edits import TextEdit, proposed_edits, tags_of
from fillerdet.text.tagging.encoder import TextEncoder
from fillerdet.text.tagging.features import Lexicon
from fillerdet.text.tagging.guards import is_refused, narrowed, widened
from fillerdet.text.tagging.plain_cases import with_plain_cases
from fillerdet.text.tagging.tags import TEXT_LABELS, Tag

# Version 1 has no encoder, and holds its weights a second time, in a file to fine-tune from.
TAGGER_FORMAT = StoredFormat("tagger", 2)
BUNDLED_TAGGERS = ASSETS / "taggers"

WORDS_FILE, VECTORS_FILE = "words.txt", "vectors.npy"

# A long passage is read in windows, which are as long as the examples of training.
CORE_WORDS, CONTEXT_WORDS, WORDS_AT_ONCE = 40, 12, 1000
WINDOW_WORDS = CORE_WORDS + 2 * CONTEXT_WORDS
# The words on each side of a join that the encoder reads, and the log odds of a gap from which the edit stays.
JOIN_WORDS, GAP_LOGIT = 10, 1.0


@dataclass(frozen=True)
class TaggerSettings:
    """A tagger's settings.

    `fillers` are the language's filler spellings, and `thresholds` each label's least confidence.
    """

    language: str
    fillers: tuple[str, ...]
    thresholds: dict[str, float]
    has_encoder: bool = False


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
            bool(stored.get("has_encoder")),
        )
    try:
        words, vectors = (folder / WORDS_FILE).read_text("utf-8").split("\n"), np.load(folder / VECTORS_FILE)
        encoder = TextEncoder(folder) if settings.has_encoder else None
    except Exception as error:  # onnxruntime's errors have no narrower base.
        raise FillerdetError(f"{folder}: cannot load this tagger ({error})") from error
    return settings, Lexicon(words, vectors, set(settings.fillers), encoder)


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
        """Return each passage's probabilities (words, labels). A passage that `is_open` may go on."""

        def score(windows: list[Sequence[str]], are_open: list[bool]) -> np.ndarray:
            return self.graph.run(None, self.lexicon.inputs(windows, np.array(are_open) | is_open))[0]

        return scored(passages, score, core_count())

    def tags(
        self, passages: Sequence[Sequence[str]], is_open: bool = False, threshold: float | None = None
    ) -> list[list[Tag]]:
        """Return each word's tag. A `threshold` replaces the tagger's own for every label."""
        thresholds = self.settings.thresholds if threshold is None else dict.fromkeys(TEXT_LABELS, threshold)
        found = [
            (tokens, guarded_edits(tokens, scores, self.lexicon, self.language, thresholds, is_open))
            for tokens, scores in zip(passages, self.scores(passages, is_open), strict=True)
        ]
        if self.lexicon.encoder:
            refuse_broken_joins(found, self.lexicon.encoder, thresholds)
        return [tags_of(edits, len(tokens), thresholds) for tokens, edits in found]


def scored(
    passages: Sequence[Sequence[str]], score: Callable[[list[Sequence[str]], list[bool]], np.ndarray], threads: int
) -> list[np.ndarray]:
    """Return each word's probability of each of TEXT_LABELS.

    `score` takes windows of one length, so that none needs padding, and for each whether its passage goes on.
    """
    by_length = defaultdict(list)
    for number, words in enumerate(passages):
        for core, window in windows_of(len(words)):
            by_length[window.stop - window.start].append((number, core, window))
    batches = [
        windows[at : at + WORDS_AT_ONCE // length]
        for length, windows in by_length.items()
        for at in range(0, len(windows), WORDS_AT_ONCE // length)
    ]

    def score_batch(batch: list[tuple[int, slice, slice]]) -> np.ndarray:
        windows = [passages[number][window] for number, _, window in batch]
        return score(windows, [window.stop < len(passages[number]) for number, _, window in batch])

    found = [np.zeros((len(words), len(TEXT_LABELS)), np.float32) for words in passages]
    with threadpool_limits(1, "blas") if len(batches) > 1 else nullcontext():
        for batch, rows in zip(batches, threaded_map(score_batch, batches, threads), strict=True):
            for (number, core, window), row in zip(batch, rows, strict=True):
                found[number][core] = row[core.start - window.start : core.stop - window.start]
    return found


def windows_of(count: int) -> list[tuple[slice, slice]]:
    """Split `count` words into cores, each with the window that gives it context."""
    edges = [0, *range(CORE_WORDS + CONTEXT_WORDS, count - CONTEXT_WORDS, CORE_WORDS), count]
    return [
        (slice(first, stop), slice(max(0, first - CONTEXT_WORDS), min(count, stop + CONTEXT_WORDS)))
        for first, stop in pairwise(edges)
        if first < stop
    ]


def guarded_edits(
    tokens: Sequence[str],
    scores: np.ndarray,
    lexicon: Lexicon,
    language: str,
    thresholds: Mapping[str, float],
    is_open: bool,
) -> list[TextEdit]:
    scores = with_plain_cases(tokens, scores, lexicon, language)
    edits = proposed_edits([*map(plain_word, tokens)], scores, min(thresholds.values()))
    edits = [widened(narrowed(edit, tokens, language), tokens) for edit in edits]
    for edit in edits:
        edit.is_refused = is_refused(edit, tokens, language, is_open)
    return edits


def refuse_broken_joins(
    passages: Sequence[tuple[Sequence[str], Sequence[TextEdit]]], encoder: TextEncoder, thresholds: Mapping[str, float]
) -> None:
    """Read the cleaned text again, and refuse each repair or marker that leaves words missing from its sentence."""
    joins = []
    for tokens, edits in passages:
        going = [edit for edit in edits if edit.goes(thresholds)]
        gone = {at for edit in going for at in edit.labels}
        for edit in (edit for edit in going if edit.kind in (REPAIR, MARKER)):
            near = range(max(0, edit.first - JOIN_WORDS), min(len(tokens), edit.stop + JOIN_WORDS))
            texts = repunctuated(tokens[near.start : near.stop], [at in gone for at in near])
            before, after = (
                [*filter(None, part)] for part in (texts[: edit.first - near.start], texts[edit.stop - near.start :])
            )
            joins += [(edit, before + after, len(before))] if after else []
    logits = threaded_map(lambda join: encoder.encoded(join[1]).gaps[join[2]], joins, core_count())
    for (edit, _, _), logit in zip(joins, logits, strict=True):
        edit.is_refused = logit > GAP_LOGIT
