"""Joining the words of overlapping windows, so that none is lost or doubled at a border."""

from bisect import bisect_left
from collections.abc import Iterable, Sequence
from dataclasses import replace

from fillerdet.core.words import Word
from fillerdet.language.vocabulary import spelling

# Two windows place the same word's start at most this far apart, in seconds.
SAME_WORD_SECONDS = 0.17


def stitched(windows: Iterable[Sequence[Word]], core_seconds: float, context_seconds: float) -> list[Word]:
    """Join each window's words, whose times are the recording's. Window n counts from n * `core_seconds`."""
    words: list[Word] = []
    for number, later in enumerate(windows):
        border = number * core_seconds
        first = bisect_left(words, border - context_seconds, key=lambda word: word.start)
        words[first:] = joined(words[first:], later, border, context_seconds) if number else later
    return words


def joined(earlier: Sequence[Word], later: Sequence[Word], border: float, context: float) -> list[Word]:
    """Change from the `earlier` window to the `later` one, at the word nearest the border that both heard."""
    shared = [
        (abs(one.middle - border) + 10 * abs(one.start - other.start), first, second)
        for first, one in enumerate(earlier)
        for second, other in enumerate(later)
        if abs(one.start - other.start) <= SAME_WORD_SECONDS and spelling(one.text) == spelling(other.text)
    ]
    if shared:
        _, first, second = min(shared)
        # A word's capital follows from what came before it, and its punctuation from what comes after.
        one, other = earlier[first], later[second]
        initial = one.text[:1] if one.text[:1].lower() == other.text[:1].lower() else other.text[:1]
        seam = replace(other, start=min(one.start, other.middle), text=initial + other.text[1:])
        return [*earlier[:first], seam, *later[second + 1 :]]
    # Each window is trusted on its own side, and on the other side where the other heard nothing.
    own = [word for word in earlier if word.middle < border]
    own += [word for word in later if word.middle >= border and not (own and word.middle < own[-1].end)]
    extra = [
        word
        for word in (*earlier, *later)
        if abs(word.middle - border) < context * 0.75 and all(word.overlap(kept) < -SAME_WORD_SECONDS for kept in own)
    ]
    return sorted(own + extra, key=lambda word: word.start)
