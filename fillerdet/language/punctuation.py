"""Restoring correct capitals and punctuation after words are deleted."""

import re
from collections.abc import Collection, Sequence
from functools import lru_cache
from itertools import groupby, takewhile
from typing import NamedTuple

from fillerdet.language.vocabulary import spelling

PARTS = re.compile(
    r"""([("'\u201c\u2018\u00ab\u00bf\u00a1]*+)(.*?)([,;:.?!\u2026\u2013\u2014-]{0,6})([)"'\u201d\u2019\u00bb]{0,3}[.,?!]?)""",
    re.DOTALL,
)
SENTENCE_END = re.compile(r"(?<!\.\.)[.?!]$")
# On both sides of what goes, these only set it off.
PAUSES = ("\u2014", "\u2013", "--", "...", "\u2026")
ABBREVIATIONS = {"mr", "mrs", "ms", "dr", "prof", "st", "vs", "eg", "ie"}
# A comma after these stays, though the words after it go.
OPENERS = set(
    "yes yeah no okay ok well right oh however anyway actually first second finally sure thanks hi hello "
    "huh uhhuh mmhmm".split()
)
# A comma before these stays.
JOINERS = set("but which so although though whereas right please".split())
SUBORDINATORS = set("if when while although because since after before once unless".split())
SUBJECTS = set("i you he she it we they there then".split())
HAVING = set("have has had theres are were got see".split())
NUMBER = re.compile(
    r".*\d.*|zero|two|three|four|five|six|seven|eight|nine|ten|eleven|twelve|\w+teen|hundred|thousand|[mb]illion"
    r"|(twen|thir|for|fif|six|seven|eigh|nine)ty(-?\w+)?"
)
# No phrase ends in one of these.
UNFINISHED = set(
    "the a an of to and but or my your our their with for from at by in i we they im were youre theyre is "
    "was very le la les un une de du des et je".split()
)


class Parts(NamedTuple):
    opening: str
    word: str
    stop: str
    closing: str


@lru_cache(200_000)
def parts_of(token: str) -> Parts:
    found = PARTS.fullmatch(token) if len(token) < 200 else None
    return Parts(*found.groups()) if found and found[2] else Parts("", token, "", "")


@lru_cache(200_000)
def ends_sentence(token: str) -> bool:
    parts = parts_of(token)
    return (
        any(map(SENTENCE_END.search, (parts.stop, parts.closing, parts.word))) and spelling(token) not in ABBREVIATIONS
    )


def begins_sentence(tokens: Sequence[str], at: int) -> bool:
    return not at or ends_sentence(tokens[at - 1])


def with_capital_of(model: str, word: str) -> str:
    return word[:1].upper() + word[1:] if model[:1].isupper() else word


def keeps_comma(sentence: Sequence[str], following: Sequence[str]) -> bool:
    """Return whether the comma at the end of `sentence` is still needed once the aside after it is deleted."""
    first, last, after = spelling(sentence[0]), spelling(sentence[-1]), spelling(following[0])
    if last in UNFINISHED:
        return False
    # Without it, "ten, twelve" would be one number, and "pain, no fever" would deny the wrong thing.
    if (after == "no" and last not in HAVING) or (NUMBER.fullmatch(last) and NUMBER.fullmatch(after)):
        return True
    is_listed = following[0].endswith(",") or (len(sentence) > 1 and sentence[-2].endswith(","))
    is_clause = first in SUBORDINATORS and after in SUBJECTS and len(sentence) > 2
    is_opener = last in OPENERS and (len(sentence) == 1 or spelling(sentence[-2]) not in UNFINISHED)
    return is_opener or after in JOINERS or is_listed or is_clause or (len(sentence) == 1 and last.endswith("ly"))


def repunctuated(tokens: Sequence[str], removed: Sequence[bool], unchanged: Collection[int] = ()) -> list[str]:
    """Return each of one speaker's tokens as it should then read, and "" for those that go.

    The tokens at the places in `unchanged` keep their commas.
    """
    texts = ["" if gone else token for token, gone in zip(tokens, removed, strict=True)]
    for first, stop in (
        (group[0], group[-1] + 1)
        for gone, indices in groupby(range(len(tokens)), removed.__getitem__)
        if gone
        for group in [list(indices)]
    ):
        head, tail = parts_of(tokens[first]), parts_of(tokens[stop - 1])
        begins = begins_sentence(tokens, first)
        breaks = [token for token in tokens[first:stop] if ends_sentence(token)]
        # A restart can follow a full stop that belongs to what was taken back.
        ends = bool(breaks) and (stop == len(tokens) or not tokens[stop][:1].islower())
        is_enclosed = bool(head.opening and tail.closing.strip(".,?!"))
        is_set_off = bool(head.stop or tail.stop) or any(token.endswith(",") for token in tokens[first:stop])
        dashes = [at for at in range(max(0, first - 1), min(len(tokens), stop + 1)) if tokens[at] in (*PAUSES, "-")]
        if not begins and len(dashes) == 2 and dashes[0] <= first and dashes[1] >= stop - 1:
            texts[dashes[0]] = texts[dashes[1]] = ""
            continue
        if not begins:
            before = parts_of(texts[first - 1])
            if ends:
                before = before._replace(stop=parts_of(breaks[0]).stop or parts_of(breaks[0]).closing[-1:])
            elif (
                before.stop == ","
                and first - 1 not in unchanged
                and not head.opening
                and (stop == len(tokens) or is_set_off)
            ):
                sentence = list(
                    takewhile(
                        lambda text: not ends_sentence(text), filter(None, reversed(texts[max(0, first - 40) : first]))
                    )
                )[::-1]
                before = before._replace(
                    stop=","
                    * (stop < len(tokens) and bool(sentence) and keeps_comma(sentence, tokens[stop : stop + 1]))
                )
            elif before.stop in PAUSES and (stop == len(tokens) or tail.stop == before.stop):
                before = before._replace(stop="")
            elif not before.stop and tail.stop in (";", ":"):
                before = before._replace(stop=tail.stop)
            texts[first - 1] = "".join(before) + ("" if is_enclosed else tail.closing.strip(".,?!"))
        if stop < len(tokens):
            after = parts_of(tokens[stop])
            is_cased = head.word.lstrip("[")[:1].isupper() and (
                spelling(head.word) not in ("i", "im", "ive", "ill", "id")
                or first
                or any(map(ends_sentence, tokens[:60]))
            )
            if (begins or head.opening) and is_cased and after.word.islower():
                after = after._replace(word=after.word[0].upper() + after.word[1:])
            texts[stop] = ("" if is_enclosed or after.opening else head.opening) + "".join(after)
    return texts
