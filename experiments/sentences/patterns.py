"""Read the sentence files, and fill their patterns.

A line that starts with "# " names a kind of sentence. In a pattern, (a|b) is a choice, `$name` is a slot, and `~word`
is that word cut off. A slot keeps its value through a sentence, and `$name1` differs from `$name2`.
"""

import re
from functools import cache
from pathlib import Path
from random import Random

from fillerdet.core.labels import FILLER_GROUP, FRAGMENT, MARKER, REPAIR, REPEAT
from fillerdet.corpus.text import TaggedText
from fillerdet.language.glued_words import unglued
from fillerdet.language.vocabulary import plain_words
from fillerdet.text.tagging.tags import KEEP

FOLDER = Path(__file__).parent
CHOICE, SLOT = re.compile(r"\(([^()]*)\)"), re.compile(r"\$([a-z]+)(\d?)")
SPAN = re.compile(r"\[(.*?)\]([^\w\s]*)|\{(.*?)\}([^\w\s]*)|<(.*?)>([^\w\s]*)|([^\s[{<]+)")
SPAN_TAGS = (REPAIR, MARKER, FILLER_GROUP)


def read_kinds(name: str) -> dict[str, list[str]]:
    """Return the lines of a sentence file, by their kind."""
    sections = (FOLDER / f"{name}.txt").read_text("utf-8").split("\n# ")[1:]
    return {kind: lines for kind, *lines in map(str.splitlines, sections)}


def tagged(line: str, source: str = "") -> TaggedText:
    """Return the words of a line, tagged by its brackets."""
    spans = []
    for found in SPAN.findall(line):
        marked = [(found[2 * at] + found[2 * at + 1], tag) for at, tag in enumerate(SPAN_TAGS) if found[2 * at]]
        text, tag = marked[0] if marked else (found[-1], KEEP)
        spans.append(([word for token in text.split() for word in unglued(token)], tag))
    words: list[str] = []
    tags: list[str] = []
    for at, (own, tag) in enumerate(spans):
        later = plain_words(word for more, other in spans[at + 1 :] if other == KEEP for word in more)
        is_copy = tag == REPAIR and set(said := plain_words(own)) <= set(later[: len(said)])
        words += own
        tags += [FRAGMENT if tag == REPAIR and re.search(r"\w-$", word) else REPEAT if is_copy else tag for word in own]
    return TaggedText(words, tags, source=source)


def read_sentences(name: str) -> list[TaggedText]:
    """Return the sentences of a file with no patterns. Each one's `source` is its kind."""
    return [tagged(line, kind) for kind, lines in read_kinds(name).items() for line in lines]


@cache
def read_slots(name: str) -> dict[str, str]:
    lines = (FOLDER / f"{name}.txt").read_text("utf-8").splitlines()[1:]
    return {slot: f"({values})" for slot, _, values in (line.partition(" = ") for line in lines)}


def filled(pattern: str, slots: dict[str, str], random: Random) -> str:
    while CHOICE.search(pattern):
        pattern = CHOICE.sub(lambda choice: random.choice(choice[1].split("|")), pattern)
    values: dict[str, str] = {}

    def value_of(slot: re.Match[str]) -> str:
        if slot[0] not in values:
            tries = (filled(slots[slot[1]], slots, random) for _ in range(20))
            values[slot[0]] = next((value for value in tries if value not in values.values()), "")
        # "coffee/cups" stands for a word and then its compound.
        return re.sub(r"(.+)/(.+)", r"\1, \1 \2", values[slot[0]])

    return SLOT.sub(value_of, pattern)


def written(line: str, random: Random) -> str:
    """Fix the spaces, articles and capitals of a filled pattern."""
    line = re.sub(r"~(\w+)", lambda word: word[1][: random.randint(1, max(1, len(word[1]) - 2))] + "-", line)
    line = re.sub(r" +(?=[,.?!]|'d\b)", "", " ".join(line.split()))
    line = re.sub(r"\b([Aa]) (?=[aeio][a-z]{2})(?!one|and)", r"\1n ", line)
    return re.sub(r"(^|(?<![.rsm]\.)(?<=[.?!]) |(?<=[^.][.?!][]}>]) )([\[{<]*)(\w)", lambda at: at[0].upper(), line)


def drawn(name: str, slots: str, count: int) -> list[TaggedText]:
    """Return `count` sentences from the patterns of a file, with each kind as often as any other."""
    random, kinds = Random(0), [*read_kinds(name).items()]
    return [
        tagged(written(filled(random.choice(patterns), read_slots(slots), random), random), kind)
        for kind, patterns in random.choices(kinds, k=count)
    ]
