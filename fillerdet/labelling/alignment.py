"""Aligning an untimed transcript with the recognised words."""

import re
from bisect import bisect_left
from collections.abc import Sequence
from difflib import SequenceMatcher
from typing import NamedTuple

from fillerdet.core.labels import Span
from fillerdet.core.words import Word
from fillerdet.language.vocabulary import spelling
from fillerdet.language.written_fillers import split_words_and_fillers
from fillerdet.methods.candidates.gaps import LOOKALIKES

# A tag in brackets, or a word. Speakers' names, as in "D:", are left out.
TOKEN = re.compile(r"\[[^\]]*\]|\{[^}]*\}|<[^>]*>|[&%]?[\w'\u2019-]++(?!:)")
MOST_UNMATCHED_WORDS, LONGEST_PLACE_SECONDS = 2, 5


class Places(NamedTuple):
    """Intervals from the word before to the word after.

    written: where the transcript has a filler.
    missed: where it has a filler-like word that the recogniser missed.
    """

    written: list[Span]
    missed: list[Span]


def places_in(text: str, heard: Sequence[Word], duration: float) -> Places:
    # A token's number stands in for its time.
    words, fillers = split_words_and_fillers(
        [Word(number, number, token) for number, token in enumerate(TOKEN.findall(text))]
    )
    spelt = [[spelling(word.text) for word in sequence] for sequence in (words, heard)]
    blocks = SequenceMatcher(None, spelt[0], spelt[1], autojunk=False).get_matching_blocks()
    matched = {first + step: heard[other + step] for first, other, size in blocks for step in range(size)}
    timed = {-1: Word(0, 0, ""), **matched, len(words): Word(duration, duration, "")}
    indices, numbers = list(timed), [word.start for word in words]

    def place(token: Span) -> list[Span]:
        after = bisect_left(indices, bisect_left(numbers, token.start))
        start, end = timed[indices[after - 1]].end, timed[indices[after]].start
        is_tight = indices[after] - indices[after - 1] - 1 <= MOST_UNMATCHED_WORDS
        return [Span(start, end, token.label)] if is_tight and 0 < end - start <= LONGEST_PLACE_SECONDS else []

    missed = [
        Span(word.start, word.end, word.text)
        for index, word in enumerate(words)
        if index not in matched and spelt[0][index] in LOOKALIKES
    ]
    return Places(*([span for token in tokens for span in place(token)] for tokens in (fillers, missed)))
