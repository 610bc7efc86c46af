"""Fluent English that is free to train on: WordNet's examples, novels and speeches, as NLTK distributes them."""

import re
from collections.abc import Iterator
from pathlib import Path

from fillerdet.corpus.text import TaggedText
from fillerdet.language.glued_words import unglued
from fillerdet.language.vocabulary import plain_word
from fillerdet.text.tagging.tags import KEEP

BOOKS = ("austen", "bryant", "burgess", "carroll", "chesterton", "edgeworth")
FEWEST_WORDS, MOST_WORDS = 4, 30
SENTENCE_BREAK = re.compile(r"(?<=[a-z]{2}[.?!])(?<!Mrs\.) (?=[A-Z])")
# Authors write stammers and fillers too, and those are not fluent.
STUMBLE = re.compile(r"\b(\w+)(?: \w+)?\W*(?:--|\u2014)\W*\1\b|\b(?:er|um|uh|h'?m+|ah|eh|hem)\b|[_*[\]]", re.IGNORECASE)


def sentences(corpora: Path) -> Iterator[str]:
    for path in sorted((corpora / "wordnet").glob("data.*")):
        for example in re.findall(r'"([^"\n]+)"', path.read_text("utf-8")):
            yield example[0].upper() + example[1:] + "." * example[-1].isalnum()
    books = [path for path in (corpora / "gutenberg").glob("*.txt") if path.name.startswith(BOOKS)]
    for path in sorted([*books, *(corpora / "state_union").glob("*.txt"), *(corpora / "inaugural").glob("*.txt")]):
        # What the people in a novel say is the closest to speech, so each quotation stands alone.
        for part in " ".join(path.read_text("latin-1").split()).split('"'):
            yield from SENTENCE_BREAK.split(re.sub(",$", ".", part.strip()))


def fluent_sentences(corpora: Path) -> list[TaggedText]:
    """Return the fluent sentences in `corpora`, which is the folder of that name in NLTK's data."""
    whole = (text for text in sentences(corpora) if text[:1].isupper() and text.isascii() and not STUMBLE.search(text))
    split = ([word for token in text.split() for word in unglued(token)] for text in dict.fromkeys(whole))
    return [
        TaggedText(words, [KEEP] * len(words))
        for words in split
        if FEWEST_WORDS <= len(words) <= MOST_WORDS and plain_word(words[0])
    ]
