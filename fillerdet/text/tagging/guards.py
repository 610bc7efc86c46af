"""Refuse the edits that would cost too much if they were wrong. A tagger knows what is likely, not what it costs."""

import re
from collections.abc import Sequence
from dataclasses import replace

from fillerdet.core.labels import FILLER_GROUP, MARKER, REPAIR, REPEAT
from fillerdet.language.punctuation import NUMBER, begins_sentence, ends_sentence, parts_of
from fillerdet.language.vocabulary import EVERYWHERE, plain_word
from fillerdet.text.tagging.edits import TextEdit

# The words that carry a fact, by their kind. Names are told by their capitals.
FACTS = {
    "en": {
        "number": NUMBER.pattern + r"|first|second|third|(four|fif|six|seven|eigh|nin|ten)th",
        "unit": r"[mckµ]?[mgl]|mcg|percent|(\w*(gram|met(er|re)|lit(er|re))|dollar|euro|pound|cent|mile|kilo|degree|"
        r"minute|hour|day|week|month|year)s?|feet|inch(es)?",
        "date": r"(mon|tues|wednes|thurs|fri|satur|sun|to|yester)day|tomorrow|tonight",
        "negation": r"not|never|no|none|nothing|nobody|without|cannot|\w+n't",
    },
    "fr": {"number": r".*\d.*", "negation": r"jamais|rien|sans|aucune?"},
}
# These may take a fact's place too: "two, no, one", "a cup, sorry, half a cup" and "Ann, sorry, the cook".
REPLACEMENTS = {
    "number": r"one|an?|half|noon|midnight|\w+th|une?",
    "name": r"the|an?|my|your|his|her|our|their|him|them|l[ea]s?|m[ao]n?",
}
# Words that only make sense as part of a correction.
CORRECTING = set("no sorry wait rather scratch strike oops correction excuse pardon make meant non plutôt".split())
UNDOING = {"scratch", "strike"}
REPAIR_WORDS, LONGEST_SENTENCE = 6, 60
HESITATION = re.compile(r"[aeuhmrnäöøæãéyı]+|[^a-z\d]+")
# Grammar puts these twice in a row: "nous nous levons", "die die kommen". A small corpus may never show it.
DOUBLED_BY_GRAMMAR = {
    "fr": "nous vous",
    "de": "der die das den dem sie ihr",
    "nl": "die dat je ze het",
    "pt": "se",
    "it": "piano",
}


def fact_of(tokens: Sequence[str], at: int, language: str) -> str | None:
    """Return the kind of fact that a word carries, if any."""
    word, patterns = plain_word(tokens[at]), FACTS.get(language, {"number": r".*\d.*"})
    kind = next((kind for kind, pattern in patterns.items() if re.fullmatch(pattern, word)), None)
    is_name = parts_of(tokens[at]).word[:1].isupper() and not begins_sentence(tokens, at)
    # German gives every noun a capital.
    return kind or ("name" if is_name and word.partition("'")[0] != "i" and language != "de" else None)


def loses_a_fact(edit: TextEdit, tokens: Sequence[str], language: str) -> bool:
    """Say whether it takes a number, a unit, a negation or a name that is neither said again nor plainly replaced."""
    # "East or West" is a choice.
    taken, terms = edit.places(REPEAT, REPAIR), {plain_word(tokens[at]) for at in edit.places(MARKER)} - {"or"}
    if edit.kind == FILLER_GROUP:
        return not HESITATION.fullmatch(plain_word(tokens[edit.first])) and bool(fact_of(tokens, edit.first, language))
    after = range(edit.stop, min(len(tokens), edit.stop + len(taken) + REPAIR_WORDS))
    said = {plain_word(tokens[at]).partition("'")[0] for at in after}
    lost = {fact_of(tokens, at, language) for at in taken if plain_word(tokens[at]).partition("'")[0] not in said}
    if not (lost := lost - {None}):
        return False
    replaced = {fact_of(tokens, at, language) for at in after}
    if not terms:
        # "To Boston, uh, to Denver" is plain too: the speaker hesitates, and starts the phrase again.
        again = next((at for at in after if plain_word(tokens[at]) not in EVERYWHERE), edit.stop)
        is_restart = edit.stop < again and plain_word(tokens[again]) == plain_word(tokens[edit.first])
        return bool(lost - (replaced if is_restart else replaced & {"negation"}))
    # A speaker who takes back a whole clause has asked for all of it to go.
    is_whole_clause = begins_sentence(tokens, edit.first)
    replaced |= {kind for kind, pattern in REPLACEMENTS.items() if any(re.fullmatch(pattern, word) for word in said)}
    return bool(lost - replaced - {"date", "negation"}) and not is_whole_clause


def is_half_a_correction(edit: TextEdit, tokens: Sequence[str], language: str, is_open: bool) -> bool:
    """Say whether it is an editing term with nothing before it to correct, or a reparandum with no repair."""
    if edit.kind == MARKER:
        words = {plain_word(tokens[at]) for at in edit.labels}
        sides = [fact_of(tokens, at, language) for at in (edit.first - 1, edit.stop) if 0 <= at < len(tokens)]
        # In "six, I mean, seven" it corrects, whatever the tagger made of "six".
        return bool(words & CORRECTING) or ("mean" in words and len(sides) == 2 and sides[0] == sides[1] is not None)
    if edit.kind != REPAIR:
        return False
    # "Scratch that." needs nothing after it.
    is_undone = any(plain_word(tokens[at]) in UNDOING for at in edit.places(MARKER))
    return edit.stop == len(tokens) and (is_open or not is_undone)


def is_doubled_by_grammar(edit: TextEdit, tokens: Sequence[str], language: str) -> bool:
    """Say whether it is a word that the language puts twice in a row, said just twice and with no comma between."""
    words = [*map(plain_word, tokens[edit.first : edit.first + 3])]
    is_twice = len(edit.labels) == 1 and words[1:2] == words[:1] != words[2:] and tokens[edit.first][-1].isalpha()
    return is_twice and words[0] in DOUBLED_BY_GRAMMAR.get(language, "").split()


def is_spelt_as_a_word(edit: TextEdit, tokens: Sequence[str]) -> bool:
    """Say whether it is a filler in capitals among small letters, as "the ER" is."""
    token, before = tokens[edit.first], tokens[edit.first - 1] if edit.first else ""
    is_acronym = token.isupper() and "[" not in token and len(plain_word(token)) > 1
    return edit.kind == FILLER_GROUP and is_acronym and before.islower() and before[-1].isalpha()


def is_not_set_off(edit: TextEdit, tokens: Sequence[str]) -> bool:
    """Say whether text that has punctuation shows no break at it. "I mean" may then be a verb, and a repair a slip."""
    words, later = (
        [plain_word(token) for token in own]
        for own in (tokens[edit.first : edit.stop], tokens[edit.stop : edit.stop + REPAIR_WORDS])
    )
    is_plain_repair = edit.kind == REPAIR and {*edit.labels.values()} == {REPAIR} and not {*words} & {*later}
    if not (is_plain_repair or (edit.kind == MARKER and words[-2:] == ["i", "mean"])):
        return False
    has_break = not tokens[edit.stop - 1][-1].isalpha() or (is_plain_repair and later[:1] and later[0] in EVERYWHERE)
    return not has_break and any(token[-1] in ",.?" for token in tokens[max(0, edit.first - 30) : edit.stop + 30])


def narrowed(edit: TextEdit, tokens: Sequence[str], language: str) -> TextEdit:
    """Start a correction at the fact that its repair starts with: "up 5%, sorry, 6%" keeps its "up"."""
    taken, terms = edit.places(REPEAT, REPAIR), edit.places(MARKER)
    again = next(
        (at for at in range(edit.stop, min(len(tokens), edit.stop + 3)) if plain_word(tokens[at]) not in EVERYWHERE),
        None,
    )
    if not (taken and terms and again and (kind := fact_of(tokens, again, language))) or kind == "negation":
        return edit
    if any(ends_sentence(tokens[at]) for at in taken) and begins_sentence(tokens, edit.first):
        return edit
    first = next((at for at in taken if fact_of(tokens, at, language) == kind), edit.first)
    return replace(edit, labels={at: label for at, label in edit.labels.items() if at >= first})


def widened(edit: TextEdit, tokens: Sequence[str]) -> TextEdit:
    """Make a dictated "Scratch that." take back all of the sentence before it, where a whole new one follows."""
    terms, later = edit.places(MARKER), tokens[edit.stop : edit.stop + 2]
    is_undone = terms and terms[0] and ends_sentence(tokens[terms[0] - 1]) and ends_sentence(tokens[edit.stop - 1])
    if not (is_undone and UNDOING & {plain_word(tokens[at]) for at in terms}) or any(map(ends_sentence, later)):
        return edit
    starts = (at for at in range(terms[0] - 1, max(-1, terms[0] - LONGEST_SENTENCE), -1) if begins_sentence(tokens, at))
    if (first := next(starts, None)) is None:
        return edit
    return replace(edit, labels=dict.fromkeys(range(first, terms[0]), REPAIR) | dict.fromkeys(terms, MARKER))


def is_refused(edit: TextEdit, tokens: Sequence[str], language: str, is_open: bool) -> bool:
    return (
        is_half_a_correction(edit, tokens, language, is_open)
        or loses_a_fact(edit, tokens, language)
        or is_doubled_by_grammar(edit, tokens, language)
        or is_spelt_as_a_word(edit, tokens)
        or is_not_set_off(edit, tokens)
    )
