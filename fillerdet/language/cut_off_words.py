"""Marking the English cut-off words that a recogniser writes with no hyphen, as in "the past w week"."""

import re
from collections.abc import Sequence

from fillerdet.language.punctuation import begins_sentence, ends_sentence, parts_of
from fillerdet.language.vocabulary import spelling

SHORT_WORDS = set(
    "a i o ad ah am an as at aw ax be by cm do dr ex go ha he hi id if im in is it kg km lb ma me mg ml mm mr ms mu my "
    "no nu of oh ok on or ow ox oz pa pi pm re so st to tv uh um up us we ya ye yo".split()
)
# One or two letters, or a few with no vowel.
STUMP = re.compile(r"[a-z]{1,2}|[b-df-hj-np-tv-xz]{3,4}")
PAUSE_WORDS = {"uh", "um"}
LONGEST_RESTART = 2


def is_cut_off(tokens: Sequence[str], at: int) -> bool:
    """Return whether a token is no word, and the word that it begins follows: at once, or after a restart."""
    word = parts_of(tokens[at]).word
    # A capital inside a sentence is a letter's name, as in "vitamin D deficiency".
    word = word[:1].lower() + word[1:] if begins_sentence(tokens, at) else word
    if not STUMP.fullmatch(word) or ends_sentence(tokens[at]):
        return False
    before, after = (
        [spelt for spelt in map(spelling, side) if spelt not in PAUSE_WORDS]
        for side in (tokens[max(0, at - 4) : at], tokens[at + 1 : at + 6])
    )
    return any(
        after[:again] == before[len(before) - again :]
        and after[again].startswith(word)
        and len(after[again]) > len(word)
        for again in range(min(LONGEST_RESTART + 1, len(after)))
        if word not in SHORT_WORDS
    )


def with_hyphens(tokens: Sequence[str]) -> list[str]:
    return [f"{parts_of(token).word}-" if is_cut_off(tokens, at) else token for at, token in enumerate(tokens)]
