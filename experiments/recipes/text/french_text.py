"""Extra French text: the English training text machine-translated, and French utterances spliced together."""

from collections import defaultdict
from collections.abc import Sequence
from itertools import pairwise
from pathlib import Path
from random import Random

from fillerdet.corpus.text import read_text_corpus
from fillerdet.text.translating import Translator, sentences_in

TRANSLATOR = "google-t5/t5-small"
SENTENCES = {"meeting": 5000, "call": 1500, "written": 5000, "question": 2000}
FEWEST_WORDS, MOST_WORDS = 5, 28
# The chance of a jump at each word, by how many words must match.
JUMPS = {1: 0.08, 2: 0.5}


def translated_sentences(text: Path, saved: Path) -> list[list[str]]:
    if not saved.exists():
        english = []
        for source, count in SENTENCES.items():
            fluent = (own.reference or () for own in read_text_corpus(text / f"{source}-train.jsonl"))
            sentences = [[words[at] for at in places] for words in fluent for places in sentences_in(words)]
            fitting = [" ".join(words) for words in sentences if FEWEST_WORDS <= len(words) <= MOST_WORDS]
            english += Random(0).sample(fitting, min(count, len(fitting)))
        saved.write_text("\n".join(Translator(TRANSLATOR, "fr").sentences(english)), "utf-8")
    made = (line.replace("\u2019", "'").split() for line in saved.read_text("utf-8").split("\n"))
    # The translator sometimes says a word or a phrase over and over.
    return [
        words
        for words in made
        if len(words) >= FEWEST_WORDS
        and len(set(pairwise(words))) == len(words) - 1
        and all(a != b for a, b in pairwise(words))
    ]


def spliced(said: Sequence[Sequence[str]], count: int) -> list[list[str]]:
    """Make new utterances by jumping between real ones at shared words. They keep the originals' disfluencies."""
    places, random = defaultdict(list), Random(0)
    for words in said:
        for at in range(1, len(words)):
            for length in (1, 2):
                places[tuple(words[max(0, at - length) : at])].append((words, at))
    made = []
    for words in random.choices(said, [*map(len, said)], k=count):
        own: list[str] = []
        at = 0
        while at < len(words) and len(own) < 2 * MOST_WORDS:
            own.append(words[at])
            at += 1
            for length, chance in JUMPS.items():
                if at < len(words) and random.random() < chance:
                    words, at = random.choice(places.get(tuple(own[-length:])) or [(words, at)])
        made.append(own)
    return made
