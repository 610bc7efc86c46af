"""Constraining a sequence-to-sequence model to the words of its input, each at most as often as it occurs there."""

import math
from collections import Counter
from collections.abc import Sequence
from difflib import SequenceMatcher
from functools import lru_cache
from typing import Any

from fillerdet.language.vocabulary import plain_word

STOPS, MOST_STOPS = ",.?!;:", 2

Pieces = tuple[int, ...]


class Speller:
    """A pretrained tokenizer, applied to one word at a time so that a word's tokens never depend on its place."""

    def __init__(self, tokenizer: Any) -> None:
        self.tokenizer, self.end = tokenizer, tokenizer.eos_token_id
        self.pieces = lru_cache(100_000)(self.split)
        self.stops = {stop: self.pieces(f"a{stop}")[-1] for stop in STOPS}
        self.stop_of = {piece: stop for stop, piece in self.stops.items()}

    def split(self, word: str) -> Pieces:
        return tuple(self.tokenizer(f" {word}", add_special_tokens=False, split_special_tokens=True)["input_ids"])

    def spelt(self, token: str) -> list[int]:
        word = without_stops(token)
        return [*self.pieces(word), *(self.stops[stop] for stop in token[len(word) :][:MOST_STOPS])]

    def sentence(self, tokens: Sequence[str]) -> list[int]:
        return [*(piece for token in tokens for piece in self.spelt(token)), self.end]


def without_stops(token: str) -> str:
    return token.rstrip(STOPS) or token


def identity(token: str) -> str:
    return plain_word(token) or token[:1]


def forms_of(token: str) -> list[str]:
    """Return a word as it was written, capitalised and in lower case, as it may move to or from a sentence's start."""
    word = without_stops(token)
    return [word, word[0].upper() + word[1:], word[0].lower() + word[1:]]


class SaidWords:
    def __init__(self, tokens: Sequence[str], speller: Speller) -> None:
        self.speller, self.counts = speller, Counter(map(identity, tokens))
        forms = [(speller.pieces(form), form) for token in tokens for form in forms_of(token)]
        self.words = dict(reversed(forms))
        self.identities = {pieces: identity(word) for pieces, word in self.words.items()}
        # Two words in an alphabet that the model lacks look alike to it.
        self.is_legible = all(
            pieces and speller.end not in pieces and self.identities[pieces] == identity(form) for pieces, form in forms
        )
        self.beginnings = {pieces[:length] for pieces in self.words for length in range(1, len(pieces) + 1)}

    @property
    def all_pieces(self) -> set[int]:
        return {self.speller.end, *self.speller.stop_of, *(piece for pieces in self.words for piece in pieces)}

    def parsed(self, written: Sequence[int]) -> list[tuple[Pieces, str]]:
        """Split generated tokens into words, each with the punctuation after it. The last word may be unfinished."""
        words: list[tuple[Pieces, str]] = []
        for piece in written:
            pieces, stops = words[-1] if words else ((), "")
            if pieces and not stops and (*pieces, piece) in self.beginnings:
                words[-1] = (*pieces, piece), ""
            elif pieces and piece in self.speller.stop_of:
                words[-1] = pieces, stops + self.speller.stop_of[piece]
            else:
                words.append(((piece,), ""))
        return words

    def allowed_after(self, written: Sequence[int]) -> list[int]:
        if self.speller.end in written:
            return [self.speller.end]
        *before, (last, stops) = self.parsed(written) or [((), "")]
        left = self.counts - Counter(self.identities.get(pieces, "") for pieces, _ in before)
        unused = [pieces for pieces, word in self.identities.items() if left[word]]
        allowed = {pieces[len(last)] for pieces in unused if pieces[: len(last)] == last != pieces and not stops}
        if last in unused:
            left[self.identities[last]] -= 1
            allowed |= {pieces[0] for pieces in unused if left[self.identities[pieces]]} | {self.speller.end}
            allowed |= set(self.speller.stop_of) if len(stops) < MOST_STOPS else set()
        return [*allowed] if last else [*allowed, self.speller.end]

    def read(self, written: Sequence[int]) -> list[str] | None:
        """Convert generated tokens to words. Returns None if the model did not reach the end of the sentence."""
        if self.speller.end not in written:
            return None
        return [self.words[pieces] + stops for pieces, stops in self.parsed(written[: written.index(self.speller.end)])]


def places_of(words: Sequence[str], tokens: Sequence[str]) -> list[int | None]:
    """Return the index in `tokens` of each word, or None if it is not there. Of two takes, the last is chosen."""
    said, written = ([*map(identity, reversed(own))] for own in (tokens, words))
    remaining = iter(range(len(said)))
    places = [next((at for at in remaining if said[at] == word), None) for word in written]
    if None in places:
        places = [None] * len(written)
        for at, first, length in SequenceMatcher(None, said, written, autojunk=False).get_matching_blocks():
            places[first : first + length] = range(at, at + length)
        for nth, word in enumerate(written):
            if places[nth] is None:
                places[nth] = next((at for at, own in enumerate(said) if own == word and at not in places), None)
    return [None if at is None else len(said) - 1 - at for at in reversed(places)]


class ChoiceOfSaid:
    """A logits processor for `generate`.

    It picks each sentence's likeliest allowed token, and records its probability.
    """

    def __init__(self, said: Sequence[SaidWords]) -> None:
        self.said, self.chances = said, [1.0] * len(said)
        self.written: list[list[int]] = [[] for _ in said]

    def __call__(self, _: Any, logits: Any) -> Any:
        chosen = logits.new_full(logits.shape, -math.inf)
        for row, (said, written) in enumerate(zip(self.said, self.written, strict=True)):
            allowed = said.allowed_after(written)
            chance, best = logits[row, allowed].softmax(0).max(0)
            written.append(allowed[best])
            self.chances[row] *= chance.item()
            chosen[row, written[-1]] = 0
        return chosen
