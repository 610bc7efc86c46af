"""Dependency trees over whitespace-separated words, with synthetic disfluencies for treebanks that have none."""

from collections.abc import Iterator, Sequence
from pathlib import Path
from typing import NamedTuple

from fillerdet.core.labels import FILLER_GROUP, MARKER
from fillerdet.text.tagging.tags import KEEP
from fillerdet.training.text.synthetic import Synthesizer

REPARANDUM, DISCOURSE = "reparandum", "discourse"
ROOT = -1


class Tree(NamedTuple):
    words: list[str]
    heads: list[int]
    relations: list[str]
    parts: Sequence[str] = ()


def read_trees(path: Path) -> Iterator[Tree]:
    for block in path.read_text("utf-8").strip().split("\n\n"):
        yield tree_of([line.split("\t") for line in block.split("\n") if not line.startswith("#")])


def tree_of(rows: list[list[str]]) -> Tree:
    """Build a tree from CoNLL-U rows.

    Punctuation and clitics are merged into their word, which takes their outgoing arc.
    """
    words: list[str] = []
    parts: list[str] = []
    word_of, spelt_until = {"0": ROOT}, 0
    for number, form, _, part, *_ in (row for row in rows if "." not in row[0]):
        first, _, last = number.partition("-")
        if int(first) > spelt_until:
            if words and (part == "PUNCT" or (words[-1][-1] == "'" and words[-1][:-1].isalpha())):
                words[-1] += form
            else:
                words.append(form)
                parts.append(part if part != "_" else "ADP")  # A contraction, such as "du", has none.
            spelt_until = int(last or first)
        word_of[number] = len(words) - 1
    tree = Tree(words, [ROOT] * len(words), ["root"] * len(words), parts)
    for row in (row for row in rows if row[0].isdigit() and row[3] != "PUNCT"):
        if (own := word_of[row[0]]) != word_of[row[6]] and tree.relations[own] != REPARANDUM:
            tree.heads[own], tree.relations[own] = word_of[row[6]], row[7].partition(":")[0]
    return tree


def with_disfluencies(tree: Tree, synthesizer: Synthesizer) -> Tree:
    """Add disfluencies to a tree.

    A reparandum's words attach to its first word, and that to the repair's first word.
    """
    words, tags = zip(*synthesizer.disfluent(tree.words), strict=True)
    places = [at for at, tag in enumerate(tags) if tag == KEEP]
    if len(places) > len(tree.words):  # A word was doubled for emphasis.
        return tree
    grown = Tree(list(words), [], [])
    for own, (before, place) in enumerate(zip([-1, *places], places, strict=False)):
        for at in range(before + 1, place):
            if tags[at] in (FILLER_GROUP, MARKER):
                head, relation = place, f"{DISCOURSE}:{tags[at]}"
            else:
                head, relation = (place, REPARANDUM) if at == before + 1 else (before + 1, "dep")
            grown.heads.append(head)
            grown.relations.append(relation)
        grown.heads.append(ROOT if tree.heads[own] == ROOT else places[tree.heads[own]])
        grown.relations.append(tree.relations[own])
    return grown
