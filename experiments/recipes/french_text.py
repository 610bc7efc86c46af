"""More French than the treebanks hold, by translating the English training text."""

from itertools import pairwise
from pathlib import Path
from random import Random

from fillerdet.corpus.text import read_text_corpus
from fillerdet.editing.translating import Translator, sentences_in

TRANSLATOR = "google-t5/t5-small"
SENTENCES = {"meeting": 5000, "call": 1500, "written": 5000, "question": 2000}
FEWEST_WORDS, MOST_WORDS = 5, 28


def translated_sentences(text: Path, saved: Path) -> list[list[str]]:
    if not saved.exists():
        english = []
        for source, count in SENTENCES.items():
            fluent = (own.reference or () for own in read_text_corpus(text / f"{source}-train.jsonl"))
            sentences = [[words[at] for at in places] for words in fluent for places in sentences_in(words)]
            fitting = [" ".join(words) for words in sentences if FEWEST_WORDS <= len(words) <= MOST_WORDS]
            english += Random(0).sample(fitting, min(count, len(fitting)))
        saved.write_text("\n".join(Translator(TRANSLATOR, "fr").sentences(english)), "utf-8")
    sentences = (line.replace("\u2019", "'").split() for line in saved.read_text("utf-8").split("\n"))
    # The translator sometimes says a word or a phrase over and over.
    return [
        words
        for words in sentences
        if len(words) >= FEWEST_WORDS
        and len(set(pairwise(words))) == len(words) - 1
        and all(a != b for a, b in pairwise(words))
    ]
