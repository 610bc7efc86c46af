"""Joining a recogniser's tokens into words."""

from collections.abc import Iterable
from dataclasses import replace
from typing import NamedTuple

from fillerdet.core.words import Word

WORD_BOUNDARIES = "\N{LOWER ONE EIGHTH BLOCK}| "


class Token(NamedTuple):
    """A piece of a word, with its times in seconds. One that begins a word starts with one of WORD_BOUNDARIES."""

    start: float
    end: float
    text: str


def joined_tokens(tokens: Iterable[Token], is_guess: bool) -> list[Word]:
    """Return the words. Punctuation adds no time, as it is written when the next word is heard."""
    words: list[Word] = []
    is_open = False
    for start, end, text in tokens:
        letters = text.lstrip(WORD_BOUNDARIES)
        is_open &= letters == text
        if letters and is_open:
            is_spoken = any(map(str.isalnum, letters))
            words[-1] = replace(words[-1], end=end if is_spoken else words[-1].end, text=words[-1].text + letters)
        elif letters:
            words.append(Word(start, end, letters, is_guess=is_guess))
            is_open = True
    return words
