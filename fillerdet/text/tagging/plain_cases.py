"""Overruling the tagger on disfluencies that are clear from their spelling, which it doubts too often."""

import re
from collections.abc import Sequence

import numpy as np

from fillerdet.core.labels import FILLER_GROUP, MARKER, REPEAT
from fillerdet.language.punctuation import NUMBER, begins_sentence, ends_sentence
from fillerdet.language.vocabulary import plain_word
from fillerdet.text.tagging.edits import LIKELY_SCORE
from fillerdet.text.tagging.features import Lexicon
from fillerdet.text.tagging.tags import TEXT_LABELS

ENGLISH_FILLER = re.compile(r"er|h+m+")
# After these a filler's spelling may be a word that is talked about, and before those it may be half of "uh huh".
NAMING = re.compile(
    r"sa(y|ys|id|ying)|\w*(writ|spell|pronounc|typ|count|call)\w*|word|sound|filler|suffix|ends?|in|m+|nuh"
)
HALVES = re.compile(r"huh|oh|hum|hm+|is|and|or")
# Where it may be a word, it is a filler from this score.
FILLER_SCORE = 0.3
# English grammar never puts these twice in a row. "A A" and "I I" may be spelling.
NEVER_DOUBLED = set("the an and but or we they he she my our your their of with from if it's we're".split())
DOUBLED_SCORE, SET_OFF_SCORE = 0.9, 0.95


def may_be_a_word(tokens: Sequence[str], at: int) -> bool:
    """Say whether anything around a filler's spelling allows it to be a unit, a name, a quotation or an answer."""
    before, after = (plain_word(tokens[place]) if 0 <= place < len(tokens) else "" for place in (at - 1, at + 1))
    token, begins = tokens[at], begins_sentence(tokens, at)
    is_written_as_one = (token[0] in "\"'\u201c\u2018" or token[0].isupper()) and not begins
    is_answer = begins and ends_sentence(token) and plain_word(token).startswith("h")
    is_named = bool(NUMBER.fullmatch(before) or NAMING.fullmatch(before) or HALVES.fullmatch(after))
    return (
        is_written_as_one
        or is_answer
        or is_named
        or (token[:2].isupper() and "[" not in token)
        or after == plain_word(token) == "uh"
    )


def with_plain_cases(tokens: Sequence[str], scores: np.ndarray, lexicon: Lexicon, language: str) -> np.ndarray:
    """Return a passage's `scores` (words, labels), raised where the spelling leaves no doubt."""
    scores, words, is_english = scores.copy(), [*map(plain_word, tokens)], language == "en"
    for at, word in enumerate(words):
        if lexicon.is_filler(tokens[at]) or (is_english and ENGLISH_FILLER.fullmatch(word)):
            # Only an encoder can tell "5 um" from "um".
            if not (lexicon.encoder and scores[at].sum() < FILLER_SCORE and may_be_a_word(tokens, at)):
                scores[at] = np.equal(TEXT_LABELS, FILLER_GROUP)
        elif is_english and tokens[at] == "like," and at and tokens[at - 1].endswith(","):
            # Annotators seldom marked "like", so the tagger is never sure of it.
            if scores[at, TEXT_LABELS.index(MARKER)] > LIKELY_SCORE:
                scores[at] = SET_OFF_SCORE * np.equal(TEXT_LABELS, MARKER)
        elif is_english and word in NEVER_DOUBLED and words[at + 1 : at + 2] == [word]:
            is_sure = tokens[at + 1].islower() and not ends_sentence(tokens[at])
            if is_sure and scores[at].sum() < DOUBLED_SCORE:
                scores[at] = DOUBLED_SCORE * np.equal(TEXT_LABELS, REPEAT)
    return scores
