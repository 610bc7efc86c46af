"""Reading tagged words, or pairs of verbatim and clean text."""

import csv
import re
from collections import deque
from collections.abc import Iterable, Mapping, Sequence
from contextlib import suppress
from dataclasses import dataclass, replace
from difflib import SequenceMatcher
from itertools import groupby
from pathlib import Path
from typing import Any, NamedTuple

import numpy as np

from fillerdet.audio.finding import files_under
from fillerdet.core.errors import FillerdetError
from fillerdet.core.labels import FILLER_GROUP, FILLERS, MARKER, REPAIR, UNSURE
from fillerdet.corpus.split import split_named
from fillerdet.corpus.types import DEV, TRAIN
from fillerdet.formats.table import DELIMITERS, MOST_TITLE_ROWS, json_records, split_rows
from fillerdet.language.punctuation import repunctuated
from fillerdet.language.vocabulary import plain_word, spelling
from fillerdet.runtime.files import StrPath, read_text, relative_path
from fillerdet.text.tagging.tags import KEEP, TEXT_LABELS

REMOVED_TAG = "removed"
TAGS = (KEEP, *TEXT_LABELS, REMOVED_TAG, UNSURE)
TAG_SPELLINGS = (
    {tag: tag for tag in TAGS} | dict.fromkeys(("o", "0", "f", "fluent"), KEEP) | dict.fromkeys(FILLERS, FILLER_GROUP)
)
TAG_SPELLINGS |= dict.fromkeys(("1", "d", "e", "disfluent", "edited", "remove", "delete"), REMOVED_TAG) | {
    "reparandum": REPAIR,
    "interregnum": MARKER,
}
VERBATIM_NAMES, CLEAN_NAMES = (
    ("verbatim", "disfluent", "raw", "source", "src"),
    ("clean", "fluent", "cleaned", "target", "tgt"),
)
SUFFIXES = (".jsonl", ".ndjson", ".csv", ".tsv", ".txt", ".conll")
NEEDED = (
    "tagged words (JSON Lines with words and tags, or a word and its tag on each line), "
    "or pairs of verbatim and clean text in two columns or two files"
)
HELD_OUT_EVERY = 7


@dataclass(frozen=True)
class TaggedText:
    """A turn or a sentence, with a tag for each word.

    scores: a teacher's probabilities, as (words, labels).
    clean: the fluent text, if it came as a pair.
    auxiliary: each word's class in each auxiliary task, as (words, tasks), or -1 if it is unknown.
    """

    words: Sequence[str]
    tags: Sequence[str]
    split: str = ""
    source: str = ""
    scores: np.ndarray | None = None
    clean: Sequence[str] | None = None
    auxiliary: np.ndarray | None = None

    @property
    def fluent(self) -> list[str]:
        return [text for text in repunctuated(self.words, [tag not in (KEEP, UNSURE) for tag in self.tags]) if text]

    @property
    def reference(self) -> Sequence[str] | None:
        """The clean text, or None if it is not known."""
        return self.clean if self.clean is not None or UNSURE in self.tags else self.fluent


def aligned_tags(verbatim: Sequence[str], clean: Sequence[str]) -> list[str]:
    """Tag the verbatim words by aligning them with the clean text. Reworded parts are tagged `unsure`.

    The alignment runs from the end, as the last take of a repeat is the one that stays.
    """
    said, kept = ([*map(plain_word, reversed(words))] for words in (verbatim, clean))
    tags, remaining = [], deque(filter(None, kept))
    for word in said:
        tags.append(KEEP if not word or (remaining and word == remaining[0] and remaining.popleft()) else REMOVED_TAG)
    if remaining:
        kinds = {"equal": KEEP, "delete": REMOVED_TAG}
        tags = [
            kinds.get(kind, UNSURE)
            for kind, first, stop, _, _ in SequenceMatcher(None, said, kept).get_opcodes()
            for _ in range(first, stop)
        ]
    return tags[::-1]


def checked_tags(written: Iterable[object], where: str) -> list[str]:
    tags = [TAG_SPELLINGS.get(re.sub("^[bi]-", "", str(tag).strip().lower())) or f"?{tag}" for tag in written]
    if unknown := next((tag for tag in tags if tag not in TAGS), None):
        raise FillerdetError(f"{where}: {unknown[1:40]!r} is no tag; choose from {', '.join(TAGS)}")
    return tags


def from_record(record: Mapping[str, Any], where: str) -> TaggedText:
    named = {spelling(name): value for name, value in record.items()}
    words, tags, verbatim, clean = (
        next((named[name] for name in names if named.get(name) is not None), None)
        for names in (("words", "tokens"), ("tags", "labels"), VERBATIM_NAMES, CLEAN_NAMES)
    )
    words, tags = (
        value.split() if isinstance(value, str) else value for value in (verbatim if words is None else words, tags)
    )
    if not isinstance(words, list) or not (isinstance(tags, list) or isinstance(clean, str)):
        raise FillerdetError(f"{where}: expected words and tags, or verbatim and clean")
    words = [*map(str, words)]
    if tags is not None and len(tags) != len(words):
        raise FillerdetError(f"{where}: {len(words)} words have {len(tags)} tags")
    return TaggedText(
        words,
        aligned_tags(words, str(clean).split()) if tags is None else checked_tags(tags, where),
        split_named(str(named.get("split", ""))),
        clean=clean.split() if isinstance(clean, str) else None,
    )


def from_columns(path: Path, text: str) -> list[TaggedText] | None:
    for delimiter in DELIMITERS:
        with suppress(csv.Error):
            rows = list(split_rows(text, delimiter))
            for at, (_, header) in enumerate(rows[:MOST_TITLE_ROWS]):
                names = set(map(spelling, header))
                if (names & set(VERBATIM_NAMES) and names & set(CLEAN_NAMES)) or {"words", "tags"} <= names:
                    filled = [
                        (line, cells + [""] * (len(header) - len(cells)))
                        for line, cells in rows[at + 1 :]
                        if any(cells) and cells != header
                    ]
                    for line, _ in (row for row in filled if any(row[1][len(header) :])):
                        raise FillerdetError(
                            f"{path}:{line}: more cells than the header has; "
                            f"put quotes around a value with {delimiter!r}"
                        )
                    return [
                        from_record(dict(zip(header, cells, strict=False)), f"{path}:{line}") for line, cells in filled
                    ]
    return None


def from_word_lines(path: Path, text: str) -> list[TaggedText] | None:
    """Read a word and its tag on each line, with an empty line between sentences. Returns None for other text."""
    rows = [
        (number, line.split()) for number, line in enumerate(text.split("\n"), start=1) if not line.startswith("# ")
    ]
    filled = [cells for _, cells in rows if cells]
    if not filled or sum(len(cells) == 2 and cells[1].lower() in TAG_SPELLINGS for cells in filled) < len(filled) / 2:
        return None
    sentences = (list(group) for has_words, group in groupby(rows, key=lambda row: bool(row[1])) if has_words)
    return [
        TaggedText(
            [cells[0] for _, cells in sentence],
            [tag for line, cells in sentence for tag in checked_tags(cells[-1:], f"{path}:{line}")],
        )
        for sentence in sentences
    ]


def partner_of(path: Path) -> Path | None:
    """Return the clean file beside a verbatim one: clean.txt for verbatim.txt, or a.clean for a.verbatim."""
    renamed = (
        re.sub(rf"(?<![a-z]){old}(?![a-z])", new, path.name, flags=re.IGNORECASE)
        for old in VERBATIM_NAMES
        for new in CLEAN_NAMES
    )
    names = {name.lower() for name in renamed} - {path.name.lower()}
    return next((other for other in path.parent.iterdir() if other.name.lower() in names), None) if names else None


def read_tagged(path: Path) -> list[TaggedText] | None:
    """Read a file of tagged words or of pairs. Returns None for a file of another kind."""
    text = read_text(path)
    if partner := partner_of(path):
        verbatim = text.rstrip("\n").split("\n")
        clean = read_text(partner).rstrip("\n").split("\n")
        if len(verbatim) != len(clean):
            raise FillerdetError(f"{path}: has {len(verbatim)} lines, but {partner.name} has {len(clean)}")
        return [
            TaggedText(said.split(), aligned_tags(said.split(), kept.split()), clean=kept.split())
            for said, kept in zip(verbatim, clean, strict=True)
        ]
    if path.suffix.lower() in (".jsonl", ".ndjson", ".json"):
        return [from_record(record, where) for where, record in json_records(path, text)]
    return from_columns(path, text) or from_word_lines(path, text)


class PlainTexts(NamedTuple):
    """Unlabelled text, as the words of each line."""

    fluent: list[list[str]]
    transcripts: list[list[str]]


def read_plain_texts(path: StrPath) -> PlainTexts:
    """Read the .txt files that have no labels.

    Those with "unlabelled" or "transcript" in their path are transcripts.
    """
    root, plain = Path(path), PlainTexts([], [])
    files = [file for file in (files_under(root) if root.is_dir() else [root]) if file.suffix.lower() == ".txt"]
    for file in sorted(set(files) - set(map(partner_of, files))):
        if not read_tagged(file):
            is_transcript = re.search("unlabell?ed|transcript", relative_path(file, root), re.IGNORECASE)
            plain[bool(is_transcript)].extend(filter(None, map(str.split, read_text(file).split("\n"))))
    return plain


def read_text_corpus(path: StrPath, may_be_empty: bool = False) -> list[TaggedText]:
    """Read the labelled texts of a file or a folder. A file's name may give its split, as in calls-dev.csv."""
    root, texts = Path(path), []
    suffixes = (*SUFFIXES, *(f".{name}" for name in VERBATIM_NAMES))
    for file in [file for file in files_under(root) if file.suffix.lower() in suffixes] if root.is_dir() else [root]:
        parts = re.split(r"[-_. /\\]", relative_path(file, root) if root.is_dir() else file.name)
        split, source = next(filter(None, map(split_named, parts)), ""), re.split("[-_.]", file.name)[0]
        texts += [
            replace(text, split=text.split or split, source=source) for text in read_tagged(file) or () if text.words
        ]
    if not (texts or may_be_empty):
        raise FillerdetError(f"{path}: found no {NEEDED}")
    return texts


def with_text_splits(texts: Sequence[TaggedText]) -> list[TaggedText]:
    """Give each text a split. If none is in `dev`, every seventh training text is held out."""
    has_dev = any(text.split == DEV for text in texts)
    return [
        replace(text, split=TRAIN if has_dev or number % HELD_OUT_EVERY != 1 else DEV)
        if text.split in ("", TRAIN)
        else text
        for number, text in enumerate(texts)
    ]
