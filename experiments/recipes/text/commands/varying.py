"""Varying the words and fillers of commands, so that a small tagger cannot memorise the lists."""

from collections.abc import Sequence
from dataclasses import replace
from random import Random

from fillerdet.core.labels import FILLER_GROUP, REPAIR
from fillerdet.corpus.text import TaggedText
from fillerdet.language.punctuation import parts_of
from fillerdet.text.tagging.features import Lexicon
from fillerdet.text.tagging.tags import KEEP
from fillerdet.training.text.synthetic import Synthesizer, Tagged

COMMON_WORDS, SHARE_SWAPPED, SHARE_WITH_FILLER, SHARE_BROKEN_OFF, SHARE_MISBEGUN = 200, 0.3, 0.45, 0.3, 0.4
TRIGGERS = set("scratch strike correction excuse pardon rather sorry wait meant mistake oops nope".split())
DETERMINERS = {"en": "a an the my some this", "fr": "un une des le la les mon ma mes du ce cette"}


def varied(commands: Sequence[TaggedText], lexicon: Lexicon, language: str) -> list[TaggedText]:
    synthesizer = Synthesizer(lexicon, language, [], Random(0))
    texts = []
    for command in commands:
        tagged = [*zip(command.words, command.tags, strict=True)]
        tagged = misbegun(broken_off(tagged, synthesizer), synthesizer, DETERMINERS[language].split())
        tagged = with_filler(swapped(tagged, synthesizer), synthesizer)
        texts.append(TaggedText([word for word, _ in tagged], [tag for _, tag in tagged]))
    return texts


def with_other_words(texts: Sequence[TaggedText], lexicon: Lexicon) -> list[TaggedText]:
    """Return the texts with a few content words swapped for similar ones, so that no slot is learned by heart."""
    synthesizer, made = Synthesizer(lexicon, "", [], Random(0)), []
    for text in texts:
        parts = [*map(parts_of, text.words)]
        others = {
            word: synthesizer.mistaken(word)
            for word in sorted({part.word for part in parts if part.word.isalpha() and len(part.word) > 3})
            if synthesizer.rank(word) > 2 * COMMON_WORDS and word.lower() not in TRIGGERS
            if synthesizer.random.random() < SHARE_SWAPPED / 2
        }
        words = ["".join(part._replace(word=others.get(part.word, part.word))) for part in parts]
        made.append(replace(text, words=words))
    return made


def broken_off(tagged: Tagged, synthesizer: Synthesizer) -> Tagged:
    """Cut the reparandum off before its last word, as in "order a, uh, some rice"."""
    taken = [at for at, (_, tag) in enumerate(tagged) if tag == REPAIR]
    is_unfinished = len(taken) > 1 and synthesizer.rank(tagged[taken[-2]][0]) < COMMON_WORDS
    if is_unfinished and synthesizer.random.random() < SHARE_BROKEN_OFF:
        return tagged[: taken[-1]] + tagged[taken[-1] + 1 :]
    return tagged


def misbegun(tagged: Tagged, synthesizer: Synthesizer, determiners: Sequence[str]) -> Tagged:
    """Insert a wrong determiner into some fluent commands, as in "open my, uh, the list"."""
    random, places = synthesizer.random, [at for at, (word, _) in enumerate(tagged) if at and word in determiners]
    if not places or any(tag != KEEP for _, tag in tagged) or random.random() > SHARE_MISBEGUN:
        return tagged
    at, aside = random.choice(places), synthesizer.aside(synthesizer.hard_terms, 0.15)
    aside = aside or [(random.choice(synthesizer.fillers), FILLER_GROUP)] * (random.random() < 0.7)
    added = synthesizer.punctuated([(random.choice(determiners), REPAIR), *aside], random.choice((0, 1)), False)
    return tagged[:at] + added + tagged[at:]


def swapped(tagged: Tagged, synthesizer: Synthesizer) -> Tagged:
    """Replace words with others. A repeated word changes alike in both places, and the words of a restart stay."""
    if tagged[0][1] == REPAIR:
        return tagged
    random, others = synthesizer.random, {}
    for token, tag in tagged:
        word = parts_of(token).word
        if (
            tag in (KEEP, REPAIR)
            and word.isalpha()
            and synthesizer.rank(word) > COMMON_WORDS
            and random.random() < SHARE_SWAPPED
        ):
            other = random.choice(
                (synthesizer.mistaken(word), random.choice(synthesizer.lexicon.words[1000:]), word[::-1])
            )
            others[word] = other.capitalize() if word[0].isupper() else other
    return [
        ("".join(parts._replace(word=others.get(parts.word, parts.word))), tag)
        for token, tag in tagged
        for parts in [parts_of(token)]
    ]


def with_filler(tagged: Tagged, synthesizer: Synthesizer) -> Tagged:
    random = synthesizer.random
    places = [at for at in range(1, len(tagged)) if tagged[at - 1][1] == tagged[at][1] == KEEP]
    if not places or random.random() > SHARE_WITH_FILLER:
        return tagged
    at, comma = random.choice(places), random.choice(("", "", ","))
    before = tagged[at - 1][0].rstrip(",") + comma
    return [*tagged[: at - 1], (before, KEEP), (random.choice(synthesizer.fillers) + comma, FILLER_GROUP), *tagged[at:]]
