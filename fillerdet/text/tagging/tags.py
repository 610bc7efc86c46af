"""The tag of each word, and filtering edits by the user's options."""

from collections.abc import Collection, Iterator, Sequence
from typing import NamedTuple

from fillerdet.core.labels import FILLER_GROUP, FRAGMENT, MARKER, REPAIR, REPEAT, WORD_LABELS
from fillerdet.language.punctuation import ends_sentence, repunctuated
from fillerdet.language.vocabulary import spelling

KEEP = "keep"
TEXT_LABELS = (FILLER_GROUP, *WORD_LABELS)
ASKING = set("what who why how where when which do does did is are was were can could would will should have".split())


class Tag(NamedTuple):
    """A word's label, and the confidence of the edit that it is part of.

    `offset` counts the words since that edit began. A word of a doubtful edit has the label `keep`, and in `doubt` the
    label that it would have had.
    """

    label: str
    confidence: float
    offset: int = 0
    doubt: str | None = None


class Cleaned(NamedTuple):
    """A cleaned passage: each word's tag, and the text that replaces it, which is "" if it is removed."""

    tags: list[Tag]
    texts: list[str]


def deleted(tokens: Sequence[str], tags: list[Tag]) -> Cleaned:
    said = [
        token if tag.label == KEEP else with_stop_to_pass_on(tokens, tags, at)
        for at, (token, tag) in enumerate(zip(tokens, tags, strict=True))
    ]
    doubtful = {at for at, tag in enumerate(tags) if tag.doubt == REPAIR}
    return Cleaned(tags, repunctuated(said, [tag.label != KEEP for tag in tags], doubtful))


def with_stop_to_pass_on(tokens: Sequence[str], tags: Sequence[Tag], at: int) -> str:
    """Return a word that goes, with the stop that the sentence before it should inherit."""
    if tags[at].label == REPAIR and at + 1 < len(tags) and tags[at + 1].label == MARKER:
        # In "Call John. Sorry, Jack." the sentence goes on.
        return tokens[at].rstrip(".")
    if tags[at].label == MARKER and tokens[at].endswith("?"):
        # "You know?" does not make a statement a question.
        first = next((n + 1 for n in range(at - 1, max(-1, at - 60), -1) if ends_sentence(tokens[n])), max(0, at - 60))
        return tokens[at] if spelling(tokens[first]) in ASKING else tokens[at][:-1] + "."
    return tokens[at]


def kind_of(labels: Collection[str | None]) -> str:
    """Return the label that names an edit whose words have these labels."""
    return next(kind for kind in (REPAIR, REPEAT, FRAGMENT, MARKER, FILLER_GROUP) if kind in labels)


def edits_in(tags: Sequence[Tag]) -> Iterator[list[int]]:
    """Yield the places of the words of each edit, doubtful ones too. A filler inside an edit is an edit of its own."""
    edits: dict[int, list[int]] = {}
    for at, tag in enumerate(tags):
        if tag.label != KEEP or tag.doubt:
            edits.setdefault(at - tag.offset, []).append(at)
    yield from edits.values()


def chosen_tags(tags: Sequence[Tag], labels: Collection[str], kept: Collection[int] = ()) -> list[Tag]:
    """Return `tags` without the edits that have other `labels`, or that hold a word whose place is in `kept`.

    A correction counts as `repair` with all its words: without its editing term, "six, no, seven" says something else.
    """
    chosen = list(tags)
    for places in edits_in(tags):
        own = {at: tags[at].doubt or tags[at].label for at in places}
        is_repair, is_kept = REPAIR in own.values(), any(at in kept for at in places)
        for at, label in own.items():
            is_chosen = label in labels and (not is_repair or label == FRAGMENT)
            if is_kept or not (is_chosen or (is_repair and REPAIR in labels)):
                chosen[at] = Tag(KEEP, tags[at].confidence)
    return chosen
