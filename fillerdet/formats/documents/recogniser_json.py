"""A recogniser's JSON as a document. Most store each word twice, and the text again for segments and the whole.

Every copy changes alike, and all else stays.
"""

import json
import re
from collections import defaultdict
from collections.abc import Iterator, Sequence
from contextlib import suppress
from itertools import chain, groupby
from pathlib import Path
from typing import Any, NamedTuple

from fillerdet.core.errors import FillerdetError
from fillerdet.core.intervals import Interval
from fillerdet.formats.documents.alignment import matches
from fillerdet.formats.documents.cues import Cue, Move, is_gone
from fillerdet.formats.documents.passages import SHARE_OF_A_COPY, changed, following
from fillerdet.formats.stored.result import RESULT_FORMAT
from fillerdet.formats.stored.review import REVIEW_FORMAT
from fillerdet.formats.transcripts.json_times import retime, time_slots
from fillerdet.formats.transcripts.word_json import (
    Entry,
    entry_of,
    json_marks,
    text_of,
    text_slots,
    unit_of,
    word_entries,
)
from fillerdet.language.punctuation import parts_of, repunctuated
from fillerdet.language.vocabulary import plain_word, spelling
from fillerdet.runtime.files import parsed_json

PROSE_KEYS = ("text", "transcript")
# Each item of these lists is a text of its own, and does not follow the one before.
PARALLEL_LISTS = ("alternatives", "channels")
# The lists that a single word may have.
OWN_LISTS = ("alternatives", "timestamp")
# Deepgram names the speakers in its prose.
PROSE_TOKEN = re.compile(r"^(?:Speaker|Channel) \w+:|(\S+)", re.MULTILINE)
DEEPEST_NESTING = 50


class Prose(NamedTuple):
    """A string that repeats several words. Strings with one `path` follow each other."""

    holder: dict[str, Any]
    key: str
    path: tuple[str | int, ...]


def children_of(node: Any) -> list[tuple[Any, Any]]:
    parts = node.items() if isinstance(node, dict) else enumerate(node)
    return [(key, part) for key, part in parts if isinstance(part, dict | list)]


def nodes_in(node: Any) -> Iterator[Any]:
    for _, part in children_of(node):
        yield from nodes_in(part)
    yield node


def word_entry(node: Any) -> Entry | None:
    """Return the entry of a node that may be a copy of a word, or that only points to one by its times."""
    with suppress(AttributeError, LookupError, TypeError, ValueError):
        if isinstance(node, list):
            return entry_of(node, None) if time_slots(node) and not isinstance(node[0], str) else None
        if time_slots(node) or (text_slots(node) and {"word", "type"} & node.keys()):
            return entry_of(node, None)
    return None


class Words:
    """The words of a stored transcript, and every place that repeats them.

    `groups` has each word's entries. `numbers` maps each node that is a word, or a copy of one, to its group and its
    place there. `prose` has each run of strings with the groups that it may repeat.
    """

    def __init__(self, stored: Any, path: Path) -> None:
        self.groups = word_entries(stored, path)
        self.numbers = {
            id(entry.node): (at, nth) for at, own in enumerate(self.groups) for nth, entry in enumerate(own)
        }
        self.timed = defaultdict(list)
        for entry in chain(*self.groups):
            self.timed[str(entry.start), str(entry.end)].append(self.numbers[id(entry.node)])
        self.by_id = {
            entry.node.get("id"): self.numbers[id(entry.node)]
            for entry in chain(*self.groups)
            if isinstance(entry.node, dict) and isinstance(entry.node.get("id"), int)
        }
        self.prose: list[tuple[list[Prose], list[int]]] = []
        self.collect(stored, ())

    def collect(self, node: Any, path: tuple[str | int, ...]) -> tuple[set[int], list[Prose]]:
        """Return the groups under a node, and the prose there that has no words under it."""
        if id(node) in self.numbers:
            return {self.numbers[id(node)][0]}, []
        if isinstance(node, list):
            self.find_copies(node)
        keys = [key for key in PROSE_KEYS if isinstance(node, dict) and isinstance(node.get(key), str)]
        groups, prose = set(), [Prose(node, key, (*path, key)) for key in keys]
        for key, part in children_of(node):
            is_run = isinstance(node, list) and not (path and path[-1] in PARALLEL_LISTS)
            under, loose = self.collect(part, path if is_run else (*path, key))
            groups |= under
            prose += loose
        if not groups:
            return groups, prose
        for _, run in groupby(sorted(prose, key=lambda own: str(own.path)), lambda own: own.path):
            self.prose.append(([*run], sorted(groups)))
        return groups, []

    def find_copies(self, nodes: list[Any]) -> None:
        """Number the nodes of a list that repeats the words. A segment of one word is not enough to make it one."""
        entries = [entry for node in nodes if id(node) not in self.numbers and (entry := word_entry(node))]
        found, last = {}, (-1, 0)
        for entry in (entry for entry in entries if entry.text.strip() or entry.start is not None):
            # A copy is known by its times, and one with no times by its place after the last.
            after = [(last[0], last[1] + 1), (last[0] + 1, 0)]
            nearby = after if entry.start is None else self.timed.get((str(entry.start), str(entry.end)), [])
            if place := next((place for place in nearby if place > last and self.is_copy(entry, *place)), None):
                found[id(entry.node)] = last = place
        self.numbers |= found if len(found) >= SHARE_OF_A_COPY * len(entries) else {}

    def is_copy(self, entry: Entry, group: int, nth: int) -> bool:
        if not (0 <= group < len(self.groups) and nth < len(self.groups[group])):
            return False
        has_parts = any(isinstance(part, list) and key not in OWN_LISTS for key, part in children_of(entry.node))
        return not has_parts and (not entry.text or spelling(entry.text) == spelling(self.groups[group][nth].text))

    def aligned(self, run: Sequence[Prose], groups: Sequence[int]) -> list[tuple[int, re.Match[str], list[int]]]:
        """Return each token of a run of prose, with the number of its string and the groups that it repeats."""
        tokens = [
            (nth, found)
            for nth, own in enumerate(run)
            for found in PROSE_TOKEN.finditer(own.holder[own.key])
            if found[1]
        ]
        found = matches([token[0] for _, token in tokens], [text_of(self.groups[at]) for at in groups])
        return [(nth, token, [groups[at] for at in own]) for (nth, token), own in zip(tokens, found, strict=True)]


class JsonDocument:
    def __init__(self, text: str, path: Path) -> None:
        self.text, self.path, stored = text, path, parsed_json(text, path)
        if RESULT_FORMAT.names(stored) or REVIEW_FORMAT.names(stored):
            raise FillerdetError(f"{path}: is fillerdet's own file, not a transcript; export it as labels first")
        level = [stored] if isinstance(stored, dict | list) else []
        for _ in range(DEEPEST_NESTING):
            level = [part for node in level for _, part in children_of(node)]
        if level:
            raise FillerdetError(f"{path}: its JSON is nested too deeply")
        marks, words = json_marks(stored, path, needs_times=False), Words(stored, path)
        is_timed = any(entries[0].start is not None for entries in words.groups)
        # The prose may have punctuation that the words lack, and shows which of them are pieces of one word.
        written = {
            own[0]: (token[0], own)
            for run, groups in words.prose
            for _, token, own in words.aligned(run, groups)
            if own and spelling(token[0]) == spelling("".join(marks[at].text for at in own))
        }
        self.cues: list[Cue] = []
        self.members: list[int] = []  # The cue of each group of entries.
        while len(self.members) < len(marks):
            mark = marks[at := len(self.members)]
            token, own = written.get(at, (mark.text, [at]))
            said = token if len(own) > 1 or len(token) >= len(mark.text) else mark.text
            self.members += [len(self.cues)] * (own[-1] + 1 - at)
            time = Interval(mark.start, max(mark.end, marks[own[-1]].end))
            self.cues.append(Cue(said, time if is_timed else None, mark.speaker))

    def rendered(self, texts: Sequence[str], move: Move) -> str:
        stored = json.loads(self.text)
        words = Words(stored, self.path)
        new = ["" if is_gone(cue, text, move) else text for cue, text in zip(self.cues, texts, strict=True)]
        emptied = set()
        for run, groups in words.prose:
            if any(new[self.members[at]] != self.cues[self.members[at]].text for at in groups):
                emptied |= self.rewrite(run, words.aligned(run, groups), new)
        pruned(stored, words, self.entry_texts(words, new), emptied)
        unit = unit_of(stored)
        for node in nodes_in(stored):
            if isinstance(node, dict) or word_entry(node):
                retime(node, unit, move)
        indent = re.match(r"\s*[\[{]\n([ \t]+)", self.text)
        return json.dumps(stored, ensure_ascii=self.text.isascii(), indent=indent and indent[1]) + "\n"

    def rewrite(
        self, run: Sequence[Prose], tokens: Sequence[tuple[int, re.Match[str], list[int]]], new: Sequence[str]
    ) -> set[int]:
        """Change a run of prose as its words changed. Return the ids of the nodes whose prose is now empty."""
        cues = [self.members[own[0]] if own else None for _, _, own in tokens]
        texts = repunctuated([token[0] for _, token, _ in tokens], [cue is not None and not new[cue] for cue in cues])
        changes: dict[int, list[tuple[int, int, str]]] = defaultdict(list)
        for cue, group in groupby(range(len(tokens)), lambda at: cues[at]):
            places = list(group)
            if cue is not None and new[cue] != (old := self.cues[cue].text):
                is_same = [tokens[at][1][0] for at in places] == old.split()
                if is_same or spelling(new[cue]) != spelling(old):
                    texts[places[0] : places[-1] + 1] = [new[cue].strip(), *[""] * (len(places) - 1)]
        for (nth, token, _), text in zip(tokens, texts, strict=True):
            changes[nth] += [(*token.span(), text)] if text != token[0] else []
        for nth, own in changes.items():
            run[nth].holder[run[nth].key] = changed(run[nth].holder[run[nth].key], own)
        return {
            id(run[nth].holder) for nth, own in changes.items() if own and not run[nth].holder[run[nth].key].strip()
        }

    def entry_texts(self, words: Words, new: Sequence[str]) -> dict[tuple[int, int], str]:
        """Return the new text of each entry that changes, by its group and its place there. It is "" where it goes."""
        found: dict[tuple[int, int], str] = {}
        spare: dict[tuple[int, int], str] = {}
        for cue, groups in groupby(range(len(words.groups)), self.members.__getitem__):
            entries = {(at, nth): entry.text for at in groups for nth, entry in enumerate(words.groups[at])}
            if (text := new[cue]) == (old := self.cues[cue].text):
                continue
            first, *others = entries
            stops = [place for place in others if not spelling(entries[place])]
            if spelling(text) != spelling(old):
                found |= dict.fromkeys(entries, "") | {first: text}
            elif "".join(entries.values()).strip() != old or len(others) > len(stops):
                found[first] = following(entries[first].strip(), old, text)
            else:
                found |= dict.fromkeys(stops, "") | {first: text}
            # Punctuation that has entries of its own keeps to them, and may take over that of a word that goes.
            ending = "".join(parts_of(found[first])[2:])
            if stops and ending:
                found |= {first: found[first].removesuffix(ending), stops[0]: ending}
            elif stops and not text and spare:
                place, ending = spare.popitem()
                found |= {place: found[place].removesuffix(ending), stops[0]: ending}
            spare = {first: ending} if ending and not stops else {} if text else spare
        return found


def retext(node: Any, old: str, new: str) -> None:
    """Change a word's node, or a copy's, as the word changes from `old` to `new`."""
    for nth, (holder, key) in enumerate(text_slots(node)):
        own = holder[key].strip()
        # Deepgram's second form of a word is always bare.
        text = plain_word(new) if nth and spelling(new) != spelling(old) else own
        text = text if nth else new if own == old else following(own, old, new)
        holder[key] = holder[key].replace(own, text, 1)


def without_stray_spaces(nodes: list[Any]) -> list[Any]:
    """Drop the space elements of Rev's format that no longer stand between words or at the end."""
    values = [node.get("value") if isinstance(node, dict) else None for node in nodes]
    return [
        node
        for at, (node, later) in enumerate(zip(nodes, [*values[1:], "end"], strict=False))
        if values[at] != " " or (any(value != " " for value in values[max(0, at - 9) : at]) and spelling(str(later)))
    ]


def pruned(node: Any, words: Words, texts: dict[tuple[int, int], str], emptied: set[int]) -> bool:
    """Give the words under a node their new `texts`, and drop those that go. Return whether the node itself goes."""
    if place := words.numbers.get(id(node)):
        if new := texts.get(place):
            retext(node, words.groups[place[0]][place[1]].text.strip(), new)
        return texts.get(place) == ""
    gone = {key for key, part in children_of(node) if pruned(part, words, texts, emptied)}
    if isinstance(node, list):
        node[:] = without_stray_spaces([part for at, part in enumerate(node) if at not in gone]) if gone else node
        return bool(gone) and not node
    # AWS's segments list their words by id.
    if isinstance(ids := node.get("items"), list) and all(isinstance(own, int) for own in ids):
        node["items"] = [own for own in ids if texts.get(words.by_id.get(own, (-1, 0))) != ""]
    return bool(gone or id(node) in emptied) and bool(time_slots(node))
