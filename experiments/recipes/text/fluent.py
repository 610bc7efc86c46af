"""Vary real sentences, so that a tagger cannot judge them by their style."""

from collections import defaultdict
from collections.abc import Iterable
from dataclasses import replace
from random import Random

from fillerdet.core.labels import FILLER_GROUP, REPEAT
from fillerdet.corpus.text import TaggedText
from fillerdet.language.punctuation import parts_of, with_capital_of
from fillerdet.language.vocabulary import plain_words
from fillerdet.text.tagging.features import Lexicon
from fillerdet.text.tagging.tags import KEEP

LONGEST_CLAUSE, SHARE_RESPELT, SMALL_WORDS = 9, 0.15, 60
DASHES = ("-", "--", " -", " --", "...", "\u2014")


def fluent(words: list[str]) -> TaggedText:
    return TaggedText(words, [KEEP] * len(words))


def parallel_clauses(texts: Iterable[TaggedText]) -> list[TaggedText]:
    """Join whole sentences that begin alike with a comma, as in "I love you, I love your family"."""
    random, alike = Random(0), defaultdict(list)
    for words in (text.words for text in texts if set(text.tags) == {KEEP}):
        if (
            3 <= len(words) <= LONGEST_CLAUSE
            and words[-1][-1] == "."
            and all(word[-1].isalpha() for word in words[:-1])
        ):
            alike[tuple(plain_words(words[:2]))].append(list(words))
    made = []
    for first, second in (random.sample(own, 2) for own in alike.values() for _ in own[1:30]):
        opening = second[0] if second[0].partition("'")[0] == "I" else second[0].lower()
        made.append(fluent([*first[:-1], first[-1][:-1] + ",", opening, *second[1:]]))
    return made


def hastily_typed(texts: Iterable[TaggedText]) -> list[TaggedText]:
    """Drop words and stops, and turn stops into dashes. Bad grammar takes nothing back."""
    random, made = Random(0), []
    for text in (text for text in texts if set(text.tags) == {KEEP}):
        words: list[str] = []
        for at, word in enumerate(text.words):
            parts, chance = parts_of(word), random.random()
            if parts.stop and at + 1 < len(text.words) and chance < 0.6:
                words += (parts.word + (random.choice(DASHES) if chance < 0.25 else "")).split()
            elif chance < 0.04 and len(word) > 4:
                place = random.randrange(1, len(word) - 1)
                words.append(word[:place] + word[place + 1 :])
            elif chance < 0.97 or not words:
                words.append(word.lower() if chance > 0.7 else word)
        made += [fluent(words)] if words else []
    return made


def with_one_stumble(texts: Iterable[TaggedText], lexicon: Lexicon) -> list[TaggedText]:
    """Put one plain repeat or filler into each. Otherwise a tagger learns that written style is never disfluent."""
    random, made = Random(0), []
    for words in ([*text.words] for text in texts if set(text.tags) == {KEEP} and len(text.words) > 4):
        is_small = [0 < lexicon.ids.get(word.lower(), 0) < SMALL_WORDS for word in words]
        if not (places := [at for at in range(len(words) - 3) if is_small[at] and words[at + 1].isalpha()]):
            continue
        at, length = random.choice(places), random.choice((1, 1, 1, 2, 2, 3))
        added, tag = [parts_of(word).word for word in words[at : at + length]], REPEAT
        # With a comma, "a plan, a plan that works" is meant.
        added[-1] += "," * (random.random() < 0.5 and is_small[at + length - 1])
        if random.random() < 0.2:
            at, added, tag = at + 1, [random.choice(("uh", "um", "er", "erm"))], FILLER_GROUP
        elif not at and words[0].partition("'")[0] != "I":
            words[0] = words[0].lower()
        tags = [KEEP] * at + [tag] * len(added) + [KEEP] * (len(words) - at)
        made.append(TaggedText([*words[:at], *added, *words[at:]], tags))
    return made


def with_british_fillers(text: TaggedText, random: Random) -> TaggedText:
    """Spell the fillers of some texts "er" and "erm", which the corpora hardly have."""
    if random.random() > SHARE_RESPELT:
        return text
    words = [
        with_capital_of(word, word.lower().replace("uh", "er").replace("um", "erm"))
        if tag == FILLER_GROUP and plain_words([word]) in (["uh"], ["um"])
        else word
        for word, tag in zip(text.words, text.tags, strict=True)
    ]
    return replace(text, words=words)
