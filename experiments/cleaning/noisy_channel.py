"""A noisy channel model, after Johnson and Charniak (2004).

A model of approximate copies proposes fluent versions, and a trigram model ranks them.
"""

import pickle
from collections import Counter, defaultdict
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import replace
from functools import cache
from itertools import pairwise, product
from math import inf, log
from typing import NamedTuple

import numpy as np

from experiments.cleaning.task import Labelled, Method, Passages, Task
from fillerdet.core.labels import FILLER_GROUP, MARKER, UNSURE
from fillerdet.core.masks import runs
from fillerdet.corpus.text import REMOVED_TAG, TaggedText
from fillerdet.evaluation.text import text_figures
from fillerdet.language.vocabulary import plain_word
from fillerdet.text.tagging.features import CUT_OFF
from fillerdet.text.tagging.tags import KEEP, Tag

EDGE, DISCOUNT = "", 0.8
LONGEST_TAKE, LONGEST_ASIDE, BEAM = 10, 7, 4
COPY, SWAP, INSERT, SKIP = "copy", "swap", "insert", "skip"
KINDS = ("plain", "with an aside", "with an editing term", "only an aside")
TUNING_TEXTS, PENALTIES = 900, (-3, -1, 1, 3, 6, 12)
TERMS = {"en": "no sorry wait rather scratch oops or actually oh um umm uh er", "fr": "non pardon enfin plutôt"}


class Edit(NamedTuple):
    stop: int
    cost: float
    kind: tuple[str, bool]


class Trigrams:
    """A trigram language model with interpolated Kneser-Ney smoothing."""

    def __init__(self, sentences: Iterable[Sequence[str]]) -> None:
        self.counts: dict[tuple[str, ...], Counter[str]] = defaultdict(Counter)
        for sentence in sentences:
            padded = (EDGE, EDGE, *sentence, EDGE)
            for at, word in enumerate(padded[2:]):
                for context in (padded[at : at + 2], padded[at + 1 : at + 2], ()):
                    self.counts[context][word] += 1
                    if self.counts[context][word] > 1:  # A shorter context counts only new neighbours.
                        break
        self.totals = {context: counts.total() for context, counts in self.counts.items()}
        self.cost = cache(lambda context, word: -log(self.chance(context, word)))

    def chance(self, context: tuple[str, ...], word: str) -> float:
        lower = self.chance(context[1:], word) if context else 1e-5
        if context not in self.totals:
            return lower
        counts = self.counts[context]
        return (max(0, counts[word] - DISCOUNT) + DISCOUNT * len(counts) * lower) / self.totals[context]


class Channel:
    """The channel model, as counts of events in their contexts.

    An edit is a reparandum and an interregnum, either of which may be empty.
    """

    def __init__(self, language: Trigrams, terms: set[str]) -> None:
        self.language, self.terms = language, terms
        self.counts: dict[tuple, Counter] = defaultdict(Counter)
        self.cost = cache(lambda context, event: 0.0 if event in (COPY, 0) else 2.0)

    def fit(self, texts: Sequence[TaggedText]) -> None:
        """Run one round of Viterbi training."""
        self.counts = defaultdict(Counter)
        for text in texts:
            words, is_kept = [*map(plain_word, text.words)], np.array(text.tags) == KEEP
            for token in np.array(text.words)[is_kept]:
                self.counts["ending", "fluent"][ending(token)] += 1
                self.counts["edit",][0] += 1
            for first, stop in runs(~is_kept):
                point = stop
                while point > first and text.tags[point - 1] in (FILLER_GROUP, MARKER):
                    point -= 1
                if text.tags[first] == REMOVED_TAG:  # Of unknown kinds, so the aside begins with its first term.
                    point = next((at for at in range(first, stop) if words[at] in self.terms), stop)
                if point - first <= LONGEST_TAKE:
                    for context, event in self.edit(text.words, words, first, point, stop)[1]:
                        self.counts[context][event] += 1
        totals = {context: counts.total() for context, counts in self.counts.items()}
        self.cost = cache(
            lambda context, event: log((totals.get(context, 0) + 20) / (self.counts[context][event] + 0.02))
        )

    def kind(self, aside: Sequence[str]) -> str:
        return KINDS[bool(aside) + bool(self.terms.intersection(aside))]

    def edit(
        self, tokens: Sequence[str], words: Sequence[str], first: int, point: int, stop: int
    ) -> tuple[float, list]:
        """Return the cost and the events of an edit with reparandum `first:point` and interregnum `point:stop`."""
        kind = self.kind(words[point:stop])
        aside = (EDGE, *words[point:stop], EDGE)
        events: list = [(("edit",), (kind, point - first))]
        events += [(("aside", before), word) for before, word in pairwise(aside) if stop > point]
        events += [
            (("ending", "last" if at + 1 == point else "within"), ending(tokens[at])) for at in range(first, point)
        ]
        # Each cell has the cheapest way to say so much of the take, from so much of the repair.
        cells: dict[int, tuple[float, list]] = {0: (0.0, [])}
        repair = words[stop : stop + point - first + 2]
        for at in range(first, point):
            said = self.language.cost((EDGE, EDGE, *words[max(0, at - 2) : at])[-2:], words[at])
            reached: dict[int, tuple[float, list]] = {}
            for used, (cost, steps) in cells.items():
                moves = [(INSERT, 0, said), (SWAP, 1, said)]
                moves += [
                    (move, by, 0)
                    for move, by in ((COPY, 1), (SKIP, 2))
                    if is_copy(tokens[at], words[at], repair[used + by - 1 : used + by])
                ]
                for move, by, word_cost in moves:
                    event = ("step", kind, steps[-1][1] if steps else EDGE), move
                    total = cost + word_cost + self.cost(*event)
                    if total < reached.get(used + by, (inf,))[0]:
                        reached[used + by] = total, [*steps, event]
            cells = dict(sorted(reached.items(), key=lambda cell: cell[1][0])[:3])
        cost, steps = min(cells.values())
        return cost + sum(self.cost(*event) for event in events), events + steps

    def proposals(self, tokens: Sequence[str], words: Sequence[str], first: int) -> Iterator[Edit]:
        for point in range(first, min(first + LONGEST_TAKE, len(words)) + 1):
            for stop in range(point, min(point + LONGEST_ASIDE, len(words)) + 1):
                if (
                    stop > point
                    and words[stop - 1] not in self.counts["aside", words[stop - 2] if stop > point + 1 else EDGE]
                ):
                    break
                is_likely = stop > point or point - first < 3 or words[first] in words[stop : stop + 2]
                if stop > first and is_likely:
                    cost, events = self.edit(tokens, words, first, point, stop)
                    kind = self.kind(words[point:stop]) if point > first else KINDS[-1]
                    is_copied = any(event in (COPY, SKIP) for context, event in events if context[0] == "step")
                    yield Edit(stop, cost, (kind, is_copied))


def is_copy(token: str, word: str, repair: Sequence[str]) -> bool:
    return any(word == other or (CUT_OFF.search(token) and other.startswith(word)) for other in repair)


def ending(token: str) -> str:
    return "-" if CUT_OFF.search(token) else "" if token[-1].isalnum() else "," if token[-1] == "," else "."


def lattice(channel: Channel, tokens: Sequence[str]) -> list[list[Edit]]:
    words = [*map(plain_word, tokens)]
    return [list(channel.proposals(tokens, words, first)) for first in range(len(words))]


def best_path(
    channel: Channel, tokens: Sequence[str], edits: list[list[Edit]], penalties: dict[tuple[str, bool], int]
) -> list[bool]:
    """Return whether each word is deleted. `penalties` add a cost by the kind of edit, and whether it copies a word."""
    beams: list[dict[tuple[str, ...], tuple[float, tuple[int, ...]]]] = [{} for _ in range(len(tokens) + 1)]
    beams[0][EDGE, EDGE] = 0.0, ()
    for at, token in enumerate(tokens):
        word, fluent = plain_word(token), channel.cost(("edit",), 0) + channel.cost(("ending", "fluent"), ending(token))
        for context, (cost, kept) in sorted(beams[at].items(), key=lambda entry: entry[1])[:BEAM]:
            moves = [(at + 1, (context[1], word), (cost + fluent + channel.language.cost(context, word), (*kept, at)))]
            for stop, after, path in moves + [
                (stop, context, (cost + own + penalties[kind], kept)) for stop, own, kind in edits[at]
            ]:
                beams[stop][after] = min(path, beams[stop].get(after, path))
    _, kept = min((cost + channel.language.cost(context, EDGE), kept) for context, (cost, kept) in beams[-1].items())
    return [at not in kept for at in range(len(tokens))]


def noisy_channel(task: Task) -> Method:
    texts = [text for text in task.texts("train") if UNSURE not in text.tags or task.language == "fr"]
    texts = [replace(text, tags=[KEEP if tag == UNSURE else tag for tag in text.tags]) for text in texts]
    language = Trigrams([*map(plain_word, text.fluent)] for text in texts)
    channel = Channel(language, set(TERMS[task.language].split()))
    for _ in range(2):
        channel.fit(texts)

    dev = task.texts("dev")
    dev = dev[:: len(dev) // TUNING_TEXTS]
    lattices = [lattice(channel, text.words) for text in dev]

    def merit(penalties: dict[tuple[str, bool], int]) -> float:
        """Score the penalties on `dev`, with equal weight for each source's own metric."""
        found = defaultdict(list)
        for text, edits in zip(dev, lattices, strict=True):
            labels = task.cleaned(text.words, best_path(channel, text.words, edits, penalties)).labels
            found[text.source].append((text, [Tag(label, 1) for label in labels]))
        scored = (text_figures(*zip(*pairs, strict=True)) for pairs in found.values())
        return sum(own.get("edited f1", own.get("any f1", -own["lost/1000"] / 1000)) for own in scored)

    penalties = dict.fromkeys(product(KINDS, (False, True)), 1)
    for kind in [*penalties] * 2:
        penalties = max((penalties | {kind: penalty} for penalty in PENALTIES), key=merit)

    def clean(passages: Passages) -> list[Labelled]:
        return [
            task.cleaned(words, best_path(channel, words, lattice(channel, words), penalties)) for words in passages
        ]

    return Method(clean, len(pickle.dumps((language.counts, channel.counts))) / 1e6)
