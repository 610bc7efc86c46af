"""An endless supply of batches of tagged words, in every style of punctuation."""

from collections import defaultdict
from collections.abc import Iterator, Sequence
from random import Random
from typing import Any, NamedTuple

import numpy as np

from fillerdet.core.labels import FRAGMENT, MARKER, MAYBE, REPAIR, REPEAT, UNSURE
from fillerdet.corpus.text import REMOVED_TAG, TaggedText
from fillerdet.language.punctuation import ends_sentence
from fillerdet.language.vocabulary import plain_word
from fillerdet.text.tagging.features import CUT_OFF, Lexicon
from fillerdet.text.tagging.tags import KEEP, TEXT_LABELS
from fillerdet.training.common.losses import ANYTHING
from fillerdet.training.text.synthetic import Synthesizer

BATCH_WORDS, LONGEST_WORDS = 1200, 56
SHARE_BARE, SHARE_WITHOUT_COMMAS, SHARE_WITHOUT_FILLERS, SHARE_OPEN = 0.4, 0.12, 0.15, 0.2
SHARE_JOINED, SHARE_REFRAINS = 0.4, 0.15
BITS = {tag: 1 << number for number, tag in enumerate((KEEP, *TEXT_LABELS))} | {
    REMOVED_TAG: (2 << len(TEXT_LABELS)) - 2,
    UNSURE: ANYTHING,
}
BITS[MAYBE + MARKER] = BITS[KEEP] | BITS[MARKER]
AUXILIARY_TASKS = 3


class Example(NamedTuple):
    """One training example, with a row for each word in every array. If it `is_open`, its passage continues."""

    words: list[str]
    targets: np.ndarray
    scores: np.ndarray
    auxiliary: np.ndarray
    is_open: bool


def scores_of(text: TaggedText) -> np.ndarray:
    return np.zeros((len(text.words), len(TEXT_LABELS))) if text.scores is None else text.scores


def auxiliary_of(text: TaggedText) -> np.ndarray:
    return np.full((len(text.words), AUXILIARY_TASKS), -1) if text.auxiliary is None else text.auxiliary


class Pool(NamedTuple):
    """Texts with a sampling weight. If `is_fluent`, synthetic disfluencies are added to them."""

    texts: Sequence[TaggedText]
    weight: float
    is_fluent: bool = False


def run_together(pool: Pool) -> Pool:
    """Join some of the pool's sentences, and repeat a few whole.

    A tagger that saw only single sentences would take one for a false start of the next.
    """
    random = Random(0)
    texts: list[TaggedText] = []
    for text in pool.texts:
        if texts and ends_sentence(texts[-1].words[-1]) and random.random() < SHARE_JOINED:
            last = texts.pop()
            text = last if len(last.words) > 4 and random.random() < SHARE_REFRAINS else text
            scores, auxiliary = (np.concatenate([rows(last), rows(text)]) for rows in (scores_of, auxiliary_of))
            text = TaggedText([*last.words, *text.words], [*last.tags, *text.tags], scores=scores, auxiliary=auxiliary)
        texts.append(text)
    return pool._replace(texts=texts)


class Batches:
    def __init__(
        self, pools: Sequence[Pool], lexicon: Lexicon, language: str, seed: int, words: int = BATCH_WORDS
    ) -> None:
        self.pools = [pool for pool in pools if pool.texts]
        self.lexicon, self.words = lexicon, words
        self.random = Random(seed)
        sentences = [text.words for pool in self.pools if pool.is_fluent for text in pool.texts]
        self.synthesizer = Synthesizer(lexicon, language, sentences, self.random)
        # Some corpora call every edit a repair.
        self.tells_repeats = [pool.is_fluent or any(REPEAT in text.tags for text in pool.texts) for pool in self.pools]
        # A pool's weight is its share of the words, and a long text counts for each of its windows.
        lengths = [np.array([len(text.words) for text in pool.texts]) for pool in self.pools]
        self.chances = [np.cumsum(np.maximum(1, counts / LONGEST_WORDS)).tolist() for counts in lengths]
        self.weights = [
            pool.weight * chances[-1] / counts.sum()
            for pool, chances, counts in zip(self.pools, self.chances, lengths, strict=True)
        ]

    def example(self) -> Example:
        random = self.random
        (number,) = random.choices(range(len(self.pools)), self.weights)
        (text,) = random.choices(self.pools[number].texts, cum_weights=self.chances[number])
        first = min(
            max(0, random.randint(-LONGEST_WORDS // 2, len(text.words))), max(0, len(text.words) - LONGEST_WORDS)
        )
        window = slice(first, first + LONGEST_WORDS)
        is_open = window.stop < len(text.words)
        if self.pools[number].is_fluent:
            words, tags = zip(*self.synthesizer.disfluent(text.words[window]), strict=True)
            text, window = TaggedText(words, tags), slice(None)
        targets = np.array([BITS[tag] for tag in text.tags[window]])
        if not self.tells_repeats[number]:
            targets[targets == BITS[REPAIR]] |= BITS[REPEAT]
        rows = targets, scores_of(text)[window], auxiliary_of(text)[window]
        return self.restyled(Example(list(text.words[window]), *rows, is_open), text.tags[window])

    def restyled(self, example: Example, tags: Sequence[str]) -> Example:
        """Imitate recognisers' styles at random: drop punctuation, fillers or fragments."""
        random, words, dropped = self.random, example.words, set()
        if (style := random.random()) < SHARE_BARE:
            dropped |= {
                index
                for index, word in enumerate(words)
                if tags[index] == FRAGMENT or (CUT_OFF.search(word) and tags[index] in (UNSURE, REMOVED_TAG))
            }
            words = [*map(plain_word, words)]
        elif style < SHARE_BARE + SHARE_WITHOUT_COMMAS:
            words = [word.rstrip(",") for word in words]
        if random.random() < SHARE_WITHOUT_FILLERS:
            dropped |= {index for index, word in enumerate(words) if plain_word(word) in self.lexicon.fillers}
        kept = [index for index, word in enumerate(words) if word and index not in dropped]
        stop = (
            random.randint(5, len(kept))
            if len(kept) > 5 and random.random() < SHARE_OPEN
            else min(len(kept), LONGEST_WORDS + 8)
        )
        is_open = example.is_open or stop < len(kept)
        kept = kept[:stop]
        rows = example.targets[kept], example.scores[kept], example.auxiliary[kept]
        return Example([words[index] for index in kept], *rows, is_open)

    def __iter__(self) -> Iterator[dict[str, Any]]:
        """Yield batches for ever. All examples of a batch have the same length, so nothing is padded."""
        waiting: dict[int, list[Example]] = defaultdict(list)
        while True:
            example = self.example()
            if (length := len(example.words)) and len(waiting[length]) * length < self.words / (1 + 3 * (length < 4)):
                waiting[length].append(example)
            elif length:
                words, targets, scores, auxiliary, is_open = zip(*waiting.pop(length), example, strict=True)
                yield {
                    "passages": words,
                    "inputs": self.lexicon.inputs(words, is_open),
                    "targets": np.stack(targets),
                    "scores": np.stack(scores),
                    "auxiliary": np.stack(auxiliary),
                }
