"""Moving a transducer's word edges, which come in steps of 80 ms, to where the sound has them.

A small bundled network reads the second of audio around each edge, the letters on both sides, and the coarse times.
"""

import unicodedata
from collections.abc import Sequence
from dataclasses import replace
from itertools import pairwise

import numpy as np

from fillerdet.audio.levels import HOP_SECONDS, to_hops
from fillerdet.audio.log_mel import FeatureSettings, log_mel
from fillerdet.core.words import Word
from fillerdet.language.vocabulary import spelling
from fillerdet.runtime.files import ASSETS
from fillerdet.runtime.onnx_sessions import bundled_graph

GRAPH = ASSETS / "word_edges.onnx"
# An edge is searched for in these hops of 10 ms around its coarse time. A drawn-out word ends long after its token.
OFFSETS = np.arange(-40, 64)
# Any other letter has the number of "?", and a missing one that of " ".
ALPHABET = " ?abcdefghijklmnopqrstuvwxyz"
LETTERS_A_SIDE = 3
# Log-mel bands; whether a hop lies in the word, the one before and the one after; and whether the edge is an end.
BANDS = FeatureSettings().bands
COLUMNS = BANDS + 4
# The spread of the logarithm of a word's length, under and over the usual one. Words are drawn out more than clipped.
SHORTER_SPREAD, LONGER_SPREAD = 0.4, 1.0
SHORTEST_WORD_SECONDS, SHORTEST_PAUSE_SECONDS = 0.03, 0.04


def usual_seconds(word: Word) -> float:
    """Estimate a word's duration from its length. A digit takes as long to say as several letters."""
    return 0.07 + sum(0.22 if letter.isdigit() else 0.05 for letter in spelling(word.text))


def letter_numbers(word: Word | None) -> list[int]:
    text = unicodedata.normalize("NFKD", word.text.lower() if word else "")
    return [max(1, ALPHABET.find(letter)) for letter in text if letter.isalnum()]


def edge_inputs(words: Sequence[Word], mel: np.ndarray) -> tuple[np.ndarray, np.ndarray, np.ndarray]:
    """Describe each word's start and then its end, given the log-mel features of (hops, bands).

    Returns the hops that are searched, as (edges, offsets); the features, as (edges, offsets, COLUMNS); and the
    letters before and after each edge, as (edges, 2 * LETTERS_A_SIDE).
    """
    spans = np.array([(-100, -100), *((to_hops(word.start), to_hops(word.end)) for word in words), (-100, -100)])
    hops = spans[1:-1].reshape(-1, 1) + OFFSETS
    features = np.empty((*hops.shape, COLUMNS), np.float32)
    features[..., :BANDS] = mel[hops.clip(0, len(mel) - 1)]
    for column, neighbours in enumerate((spans[1:-1], spans[:-2], spans[2:]), start=BANDS):
        first, stop = neighbours.repeat(2, axis=0).T
        features[..., column] = (first[:, None] <= hops) & (hops < stop[:, None])
    features[..., -1] = np.arange(len(hops))[:, None] % 2
    spelt, none = [*map(letter_numbers, (None, *words, None))], [0] * LETTERS_A_SIDE
    joins = [(none + before)[-LETTERS_A_SIDE:] + (after + none)[:LETTERS_A_SIDE] for before, after in pairwise(spelt)]
    return hops, features, np.array(joins).repeat(2, axis=0)[1:-1]


def jointly(words: Sequence[Word], hops: np.ndarray, chances: np.ndarray) -> np.ndarray:
    """Revise each edge's `chances` by the forward-backward algorithm, so that words keep their order and length."""

    def transitions(edge: int) -> np.ndarray:
        seconds = (hops[edge + 1] - hops[edge, :, None]) * HOP_SECONDS
        if edge % 2:
            return np.where(seconds > -1.5 * HOP_SECONDS, 1, 1e-4)
        ratio = np.log(seconds.clip(min=HOP_SECONDS / 2) / usual_seconds(words[edge // 2]))
        return np.exp(-0.5 * (ratio / np.where(ratio < 0, SHORTER_SPREAD, LONGER_SPREAD)) ** 2) + 1e-6

    chances = chances + 1e-9
    forward, backward = chances.astype(float), np.ones(chances.shape)
    for edge in range(len(hops) - 1):
        forward[edge + 1] *= (forward[edge] / forward[edge].sum()) @ transitions(edge)
    for edge in reversed(range(len(hops) - 1)):
        backward[edge] = transitions(edge) @ (backward[edge + 1] / backward[edge + 1].sum() * chances[edge + 1])
    return forward * backward / (forward * backward).sum(axis=1, keepdims=True)


def aligned_words(words: Sequence[Word], samples: np.ndarray) -> list[Word]:
    """Return the words of mono `samples` with exact edges. They keep their order, and do not overlap."""
    if not words:
        return []
    mel = log_mel(samples, FeatureSettings())
    hops, features, letters = edge_inputs(words, mel)
    chances = jointly(words, hops, bundled_graph(GRAPH).run(None, {"features": features, "letters": letters})[0])
    # The median has the least expected error.
    medians = hops[np.arange(len(hops)), (chances.cumsum(axis=1) >= 0.5).argmax(axis=1)]
    starts, ends = (medians.clip(0, len(mel)) * HOP_SECONDS).reshape(-1, 2).T
    least = SHORTEST_WORD_SECONDS * np.arange(len(words))
    starts = np.maximum.accumulate(starts - least) + least
    following = np.append(starts[1:], np.inf)
    ends = np.maximum(ends, starts + SHORTEST_WORD_SECONDS)
    ends = np.where(following - ends < SHORTEST_PAUSE_SECONDS, following, ends)
    return [
        replace(word, start=start, end=end, is_aligned=True)
        for word, start, end in zip(words, starts.tolist(), ends.tolist(), strict=True)
    ]
