"""Words that are said twice on purpose, or that only look disfluent. A lost word is worse than a kept repeat."""

from collections.abc import Sequence

import numpy as np

from fillerdet.core.labels import FILLER_GROUP, MARKER, REPAIR, REPEAT
from fillerdet.core.masks import runs
from fillerdet.text.features import CUT_OFF
from fillerdet.text.mending import ends_sentence, parts_of

EMPHATIC = set(
    "very really so much many far long big huge little tiny great good bad more less never ever again over no bye "
    "please super way too quite blah ha knock night tick well now there hear chop tut win".split()
)
# Said twice, these are as often a false start as they are emphasis.
EITHER_WAY = {"so", "no", "well", "now", "there", "more", "over"}
NUMBERS = set(
    "zero oh o one two three four five six seven eight nine ten eleven twelve thirteen fourteen fifteen sixteen "
    "seventeen eighteen nineteen twenty thirty forty fifty sixty seventy eighty ninety hundred double".split()
)
# After "that that", these show the second to be a pronoun.
VERBS = set("is was isn't wasn't would could will can should might may must has had does did means makes seems".split())
SAYING = set("know knew think thought say said says believe sure mean means feel hope see agree fact is clear".split())
PAIRED = set("face day time side step year door hand back end bit piece case word line week month coast head".split())
KNOWN_BY_YOU = set("if do did don't as everyone anyone someone everybody anybody somebody everything let".split())
BEGIN_A_PHRASE = set(
    "the a an my your his her our their this that in on at to for from with of by "
    "who what when where why how which".split()
)
CORRECTING = set("no sorry wait rather scratch oops".split())
# Beyond this place in the lexicon, a word said twice is a name, as Bora Bora is.
RARE = 4000
JOINING, LIST_WORDS = {"fr": "et ou", "de": "und oder", "es": "y o", "pt": "e ou", "it": "e o", "nl": "en of"}, 8
# Grammar puts these twice in a row: "nous nous levons", "die die kommen".
DOUBLED_BY_GRAMMAR = {
    "fr": "nous vous",
    "de": "der die das den dem sie ihr",
    "nl": "die dat je ze het",
    "pt": "se",
    "it": "piano",
}


def is_number(word: str) -> bool:
    return word in NUMBERS or any(map(str.isdigit, word))


def is_set_phrase(tokens: Sequence[str], words: Sequence[str], index: int) -> bool:
    """As in "face to face", "everyone you know", "I mean it" and "sponge-like"."""
    for first in range(max(0, index - 2), min(index + 1, len(words) - 2)):
        one, two, three = words[first : first + 3]
        if one == three and one in PAIRED and two in ("to", "by", "after") and index < first + 2:
            return True
        if (two, three) == ("you", "know") and one in KNOWN_BY_YOU and tokens[first][-1].isalpha() and index > first:
            return True
        if (one, two) == ("i", "mean") and three in ("it", "that") and tokens[first + 1][-1].isalpha():
            return first + 3 == len(words) or tokens[first + 2][-1] in ",.!"
    return words[index].endswith("-like")


def is_meant(tokens: Sequence[str], words: Sequence[str], index: int, rank: int) -> bool:
    """`words` are the tokens' plain forms, and `rank` is this one's place in the lexicon."""
    word = words[index]
    (before, after, next_but_one) = (
        words[at] if 0 <= at < len(words) else "" for at in (index - 1, index + 1, index + 2)
    )
    if (
        len(word) > 1
        and parts_of(tokens[index]).word.isupper()
        and any(token.islower() for token in tokens[max(0, index - 3) : index + 4])
        and word != after
    ):
        return word in ("er", "um", "uh", "ah", "eh", "mm", "hm")
    is_counted = is_number(word) and (word not in ("oh", "o") or is_number(before))
    if is_counted and is_number(after) and not CUT_OFF.search(tokens[index]):
        return word != after or word not in ("one", "two") or is_number(before) or is_number(next_but_one)
    if CUT_OFF.search(tokens[index]):
        # As in "pre- and post-war", or a whole word before a dash, with no new try at it.
        is_tried_again = any(later[:2] == word[:2] for later in words[index + 1 : index + 6])
        is_whole = len(word) > 2 and (rank > 0 or "--" in tokens[index])
        return (after in ("and", "or", "to") and "-" in next_but_one) or (is_whole and not is_tried_again)
    if is_set_phrase(tokens, words, index):
        return True
    if word != after:
        return False
    is_name = (
        all(parts_of(token).word.istitle() for token in tokens[index : index + 2])
        and word.partition("'")[0] != "i"
        and rank > 300
    )
    return (
        word in EMPHATIC - EITHER_WAY
        or (len(word) == 1 and word not in "ai")
        or is_name
        or not 0 < rank < RARE
        or (word in ("is", "was") and "what" in words[max(0, index - 3) : max(0, index - 1)])
        or (word == "had" and "," not in tokens[index])
        or (word == "that" and next_but_one in VERBS and index > 0 and "," not in tokens[index] and before in SAYING)
    )


def is_doubled_by_grammar(tokens: Sequence[str], words: Sequence[str], index: int, language: str) -> bool:
    """Just twice, and with no comma between."""
    before, word, after, next_but_one = (
        words[at] if 0 <= at < len(words) else "" for at in range(index - 1, index + 3)
    )
    is_twice = before != word == after != next_but_one and tokens[index][-1].isalpha()
    return is_twice and word in DOUBLED_BY_GRAMMAR.get(language, "").split()


def listed_items(tokens: Sequence[str], words: Sequence[str], labels: Sequence[str | None], language: str) -> list[int]:
    """In "du sel, du poivre et du pain", the first item only looks taken back. A third that begins alike shows it."""
    joiners = JOINING.get(language, "").split()
    items: list[int] = []
    for first, stop in runs(np.array([label in (REPEAT, REPAIR) for label in labels], bool)):
        after = range(stop, min(stop + LIST_WORDS, len(words)))
        is_item = stop - first > 1 and tokens[stop - 1].endswith(",")
        is_calm = not any(labels[at] or words[at] == words[stop - 1] for at in after)
        thirds = (at for at in after[2:] if words[at - 1] in joiners or tokens[at - 1].endswith(","))
        if is_item and is_calm and any(words[at][:2] == words[first][:2] for at in thirds):
            items += range(first, stop)
    return items


def denied_items(tokens: Sequence[str], words: Sequence[str], labels: Sequence[str | None]) -> list[int]:
    """In "with milk, no sugar", the "no" belongs to what follows it, and takes nothing back."""
    items: list[int] = []
    for first, stop in runs(np.array([label is not None for label in labels], bool)):
        is_denial = first + 1 < stop < len(words) and tokens[stop - 1] == "no" and tokens[stop - 2].endswith(",")
        if is_denial and labels[stop - 2] == REPAIR and tokens[stop].islower() and not is_number(words[stop]):
            items += range(first, stop) if words[stop] not in (*words[first:stop], *BEGIN_A_PHRASE) else ()
    return items


def rule_labels(tokens: Sequence[str], words: Sequence[str], labels: Sequence[str | None]) -> dict[int, str | None]:
    """The labels that rules change, where None keeps a word. Annotators seldom marked "like", so rules find that."""
    changed: dict[int, str | None] = {
        index: MARKER
        for index in range(1, len(tokens) - 1)
        if tokens[index] == "like," and tokens[index - 1].endswith(",") and not labels[index]
    }
    changed |= dict.fromkeys(denied_items(tokens, words, labels))
    labels = [changed.get(index, label) for index, label in enumerate(labels)]
    is_aside = np.array([label in (MARKER, FILLER_GROUP) for label in labels], bool)
    for first, stop in runs(is_aside):
        terms = set(words[first:stop])
        if first and stop < len(words) and not labels[first - 1] and not ends_sentence(tokens[first - 1]):
            # Without its editing term, "six, no, seven" would say something else.
            if terms & {*CORRECTING, "mean"} and is_number(words[first - 1]) and is_number(words[stop]):
                changed[first - 1] = REPAIR
            elif terms & CORRECTING:
                changed |= {index: None for index in range(first, stop) if labels[index] == MARKER}
    return changed
