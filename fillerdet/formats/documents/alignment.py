"""Match two copies of one text, which may differ in punctuation, in capitals and in how words are split."""

import re
from collections.abc import Sequence
from itertools import product

PIECE = re.compile(r"[^\W_]+")
# How far to look for the place where two copies agree again, and how many pieces must agree there.
REACH, AGREEING = 12, 2
SKIPS = sorted(product(range(REACH), repeat=2), key=sum)[1:]
MOST_MISSES = 200


def pieces_of(texts: Sequence[str]) -> tuple[list[str], list[int]]:
    """Return the runs of letters and digits, and the index of the text that each is in."""
    pairs = [(piece, index) for index, text in enumerate(texts) for piece in PIECE.findall(text.casefold())]
    return [piece for piece, _ in pairs], [index for _, index in pairs]


def matches(copy: Sequence[str], original: Sequence[str]) -> list[list[int]]:
    """Return, for each text of `copy`, the indices of the texts of `original` that it has words of.

    difflib takes quadratic time on a long transcript, and these copies differ only here and there.
    """
    (ours, our_texts), (theirs, their_texts) = pieces_of(copy), pieces_of(original)
    found: list[list[int]] = [[] for _ in copy]
    here = there = misses = 0
    while here < len(ours) and there < len(theirs) and misses < MOST_MISSES:
        if ours[here] == theirs[there]:
            own = found[our_texts[here]]
            own += [] if own[-1:] == [their_texts[there]] else [their_texts[there]]
            here, there = here + 1, there + 1
            continue
        agreeing = (
            (a, b)
            for a, b in SKIPS
            if (ahead := ours[here + a : here + a + AGREEING]) and ahead == theirs[there + b : there + b + AGREEING]
        )
        skip = next(agreeing, None)
        misses = 0 if skip else misses + 1
        here, there = (here + skip[0], there + skip[1]) if skip else (here + 1, there + 1)
    return found
