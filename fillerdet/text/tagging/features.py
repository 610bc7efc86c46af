"""The tagger's input features for each word.

A disfluency is most often a rough copy of what follows, so copies are spelt out.
"""

import re
from collections.abc import Collection, Sequence
from functools import lru_cache
from zlib import crc32

import numpy as np
from numpy.typing import ArrayLike

from fillerdet.language.punctuation import ends_sentence, parts_of
from fillerdet.language.vocabulary import plain_word, squeezed
from fillerdet.text.tagging.encoder import TextEncoder

AHEAD, BEHIND, FURTHEST = 10, 6, 20
LONGEST_REPEAT = 8
SUFFIX_BUCKETS = 1024
UNKNOWN = 0
SURFACE_COLUMNS, PASSAGE_COLUMNS, COPY_COLUMNS = 10, 3, 3 * AHEAD + 2 * BEHIND + 7
FEATURE_COLUMNS = SURFACE_COLUMNS + PASSAGE_COLUMNS + COPY_COLUMNS
CUT_OFF = re.compile(r"[^\W\d][-\u2010\u2013\u2014]+[,.?\u2026]*$")


class Lexicon:
    """The known words, most frequent first, each with a pretrained vector.

    The first stands for all others. With an `encoder`, each word also gets a vector that depends on its sentence.
    """

    def __init__(
        self, words: Sequence[str], vectors: np.ndarray, fillers: Collection[str], encoder: TextEncoder | None = None
    ) -> None:
        self.words, self.vectors, self.fillers, self.encoder = words, vectors, fillers, encoder
        self.ids = {word: number for number, word in enumerate(words)}
        self.described = lru_cache(200_000)(self.describe)

    def describe(self, token: str) -> tuple[int, ...]:
        """Return a token's word id, suffix id, hashes of its spelling and stem, and its surface features."""
        word, parts = plain_word(token), parts_of(token)
        stem = word.partition("'")[0][:4]
        number = self.ids.get(word) or self.ids.get(word.partition("'")[0].rpartition("-")[2], UNKNOWN)
        return (
            number,
            crc32(word[-3:].encode(errors="replace")) % SUFFIX_BUCKETS,
            crc32(word.encode(errors="replace")),
            crc32(stem.encode(errors="replace")),
            squeezed(word) in self.fillers,
            bool(CUT_OFF.search(token)),
            parts.word[:1].isupper() and word.partition("'")[0] != "i",
            len(parts.word) > 1 and parts.word.isupper(),
            any(map(str.isdigit, word)),
            parts.stop[:1] in (",", ";", ":"),
            ends_sentence(token),
            "?" in token,
            ".." in token or "\u2026" in token or not word,
            number == UNKNOWN,
        )

    def is_filler(self, token: str) -> bool:
        return bool(self.described(token)[4])

    def unit_vectors(self, ids: np.ndarray) -> np.ndarray:
        vectors = self.vectors[ids].astype(np.float32)
        return vectors / (np.linalg.norm(vectors, axis=-1, keepdims=True) + 1e-6)

    def inputs(self, passages: Sequence[Sequence[str]], is_open: ArrayLike = False) -> dict[str, np.ndarray]:
        """Return the network's inputs for passages of equal length. A passage that `is_open` may continue."""
        described = np.array([[*map(self.described, words)] for words in passages], np.int64)
        ids, surface = described[..., 0], described[..., 4:].astype(np.float32)
        vectors = self.unit_vectors(ids)
        whole = np.zeros((*ids.shape, PASSAGE_COLUMNS), np.float32)
        whole[..., 0] = surface[..., 2].any(axis=1, keepdims=True)
        whole[..., 1] = surface[..., 5:8].max(axis=(1, 2))[:, None]
        whole[..., 2] = np.reshape(is_open, (-1, 1)) / np.arange(ids.shape[1], 0, -1) ** 0.5
        is_word = surface[..., :2].sum(axis=2) == 0
        copies = copy_features(described[..., 2], described[..., 3], vectors, is_word)
        dense = np.concatenate(
            [vectors * vectors.shape[2] ** 0.5 / 2, surface, whole, copies], axis=2, dtype=np.float32
        )
        inputs: dict[str, np.ndarray] = {
            "words": ids,
            "suffixes": np.ascontiguousarray(described[..., 1]),
            "features": dense,
        }
        if self.encoder:
            inputs["encoded"] = np.stack([self.encoder.encoded(words).states for words in passages])
        return inputs


def shifted_back(values: np.ndarray, by: int) -> np.ndarray:
    """Shift values so that each position has the one `by` positions later. The end is padded."""
    moved = np.zeros_like(values)
    if abs(by) < values.shape[1]:
        moved[:, max(0, -by) : values.shape[1] - max(0, by)] = values[:, max(0, by) : values.shape[1] + min(0, by)]
    return moved


def copy_features(spellings: np.ndarray, stems: np.ndarray, vectors: np.ndarray, is_word: np.ndarray) -> np.ndarray:
    """Measure how similar each word is to its neighbours, skipping fillers and fragments."""
    rows, order = np.arange(len(is_word))[:, None], np.argsort(~is_word, axis=1, kind="stable")
    present, vectors = is_word[rows, order], vectors[rows, order]
    places = np.arange(present.shape[1])[:, None] + np.arange(1, FURTHEST + 1)
    later = np.minimum(places, present.shape[1] - 1)
    both = present[:, later] & (places < present.shape[1])
    same, same_stem = (
        (hashes[:, later] == hashes[..., None]) & both for hashes in (spellings[rows, order], stems[rows, order])
    )
    alike = (vectors @ vectors.mT)[:, np.arange(len(later))[:, None], later[:, :AHEAD]] * both[..., :AHEAD]

    def as_seen_from_later(values: np.ndarray) -> np.ndarray:
        return np.stack([shifted_back(values[..., nth], -nth - 1) for nth in range(values.shape[2])], axis=2)

    with_next, with_previous = same & shifted_back(same, 1), same & shifted_back(same, -1)
    # A run of n words that are each said again n words later is an exact repeat.
    repeated = np.zeros_like(present)
    for length in range(1, LONGEST_REPEAT + 1):
        begins = np.all([shifted_back(same[..., length - 1], nth) for nth in range(length)], axis=0)
        repeated |= np.any([shifted_back(begins, -nth) for nth in range(length)], axis=0)
    nearness = np.arange(1, FURTHEST + 1, dtype=np.float32) ** -0.5
    earlier = as_seen_from_later(same)
    summaries = [
        same,
        with_next,
        with_previous,
        with_next & with_previous,
        earlier,
        earlier & (shifted_back(earlier, 1) | shifted_back(earlier, -1)),
    ]
    columns = [
        same[..., :AHEAD],
        same_stem[..., :AHEAD],
        alike,
        earlier[..., :BEHIND],
        as_seen_from_later(alike[..., :BEHIND]),
    ]
    columns += [(matches * nearness).max(axis=2, keepdims=True) for matches in summaries] + [repeated[..., None]]
    features = np.zeros((*present.shape, COPY_COLUMNS), np.float32)
    features[rows, order] = np.concatenate(columns, axis=2, dtype=np.float32) * present[..., None]
    return features
