"""Documents with a structure of their own: recognisers' JSON, TextGrids and ELAN files."""

import json
from collections import defaultdict
from collections.abc import Iterator, Mapping, Sequence
from contextlib import suppress
from copy import deepcopy
from dataclasses import replace
from pathlib import Path
from typing import Any

from fillerdet.core.errors import FillerdetError
from fillerdet.core.files import parsed_json
from fillerdet.core.intervals import Interval
from fillerdet.formats.annotation import speaker_of_tier
from fillerdet.formats.cues import Cue, Move, is_gone
from fillerdet.formats.eaf import Timing, origin_in, parse_eaf, value_of
from fillerdet.formats.escaping import clock_time, xml_document
from fillerdet.formats.marks import Mark
from fillerdet.formats.result import RESULT_FORMAT
from fillerdet.formats.review import REVIEW_FORMAT
from fillerdet.formats.textgrid import INTERVAL_TIER, TextGrid, Tier, marks_of, parse_textgrid, textgrid_text
from fillerdet.formats.tiers import TierKind, tier_kind
from fillerdet.formats.times import TimeReader
from fillerdet.formats.word_json import (
    TIME_KEYS,
    Entry,
    entry_of,
    json_marks,
    text_slots,
    time_slots,
    unit_of,
    word_entries,
)
from fillerdet.text.vocabulary import Vocabulary, spelling

WHOLE_TEXT_KEYS = ("text", "transcript")


def speech_tiers(marks: Mapping[str, Sequence[Mark]]) -> set[str]:
    kinds = {name: tier_kind(name, listed, Vocabulary()) for name, listed in marks.items()}
    return {
        name for name, kind in kinds.items() if kind in (TierKind.WORDS, TierKind.ENGLISH_WORDS, TierKind.SENTENCES)
    }


class TextGridDocument:
    def __init__(self, text: str, path: Path) -> None:
        self.grid = parse_textgrid(text, path)
        spoken = speech_tiers({tier.name: marks_of(tier) for tier in self.grid.tiers})
        self.cues = [
            Cue(
                entry.text, Interval(entry.start, entry.end), speaker_of_tier(tier.name), tier.name, tier.name in spoken
            )
            for tier in self.grid.tiers
            for entry in tier.entries
        ]

    def rendered(self, texts: Sequence[str], move: Move) -> str:
        def moved(interval: Interval) -> Interval:
            return Interval(move(interval.start), move(interval.end))

        remaining, tiers = zip(self.cues, texts, strict=True), []
        for tier in self.grid.tiers:
            entries = [
                replace(
                    entry, start=move(entry.start), end=move(entry.end), text="" if is_gone(cue, text, move) else text
                )
                for entry, (cue, text) in zip(tier.entries, remaining, strict=False)
            ]
            entries = [entry for entry in entries if entry.duration > 0 or tier.kind != INTERVAL_TIER]
            tiers.append(Tier(tier.kind, tier.name, moved(tier.extent), entries))
        return textgrid_text(TextGrid(moved(self.grid.extent), tiers))


class EafDocument:
    def __init__(self, text: str, path: Path) -> None:
        self.text, self.path = text, path
        root = parse_eaf(text, path)
        timing, marks, self.ids, cues = Timing(root, path), defaultdict(list), [], []
        for tier in root.iter("TIER"):
            name = tier.get("TIER_ID", "")
            for interval, nodes, said in timing.groups(tier):
                marks[name].append(Mark(interval.start, interval.end, said, ""))
                self.ids += [node.get("ANNOTATION_ID") for node in nodes]
                cues += [Cue(value_of(node), interval, tier.get("PARTICIPANT"), name) for node in nodes]
        spoken = speech_tiers(marks)
        self.cues = [cue._replace(is_speech=cue.stream in spoken) for cue in cues]

    def rendered(self, texts: Sequence[str], move: Move) -> str:
        root = parse_eaf(self.text, self.path)
        timing, origin = Timing(root, self.path), origin_in(root, self.path)
        for slot in root.iter("TIME_SLOT"):
            if (seconds := timing.slots.get(slot.get("TIME_SLOT_ID"))) is not None:
                slot.set("TIME_VALUE", str(round(1000 * (move(seconds) - move(origin)))))
        gone = set()
        for name, cue, text in zip(self.ids, self.cues, texts, strict=True):
            gone |= {name} if is_gone(cue, text, move) else set()
            for value in timing.by_id[name].iter("ANNOTATION_VALUE") if text != cue.text else ():
                value.text = text
        # What others depend on must stay, though it is empty.
        gone -= {node.get("ANNOTATION_REF") for node in timing.by_id.values()}
        linked = {
            tier.get(name) for tier in root.iter("TIER") if tier.get("PARENT_REF") for name in ("PARENT_REF", "TIER_ID")
        }
        for tier in (tier for tier in root.iter("TIER") if tier.get("TIER_ID") not in linked):
            tier[:] = [holder for holder in tier if not any(node.get("ANNOTATION_ID") in gone for node in holder)]
        return xml_document(root, doctype=False)


def nodes_in(node: Any) -> Iterator[Any]:
    """Every object and list, with each one's parts before it."""
    if isinstance(node, dict | list):
        for part in list(node.values() if isinstance(node, dict) else node):
            yield from nodes_in(part)
        yield node


class JsonDocument:
    """Many recognisers store each word twice, and the text again for each segment and for the whole.

    All change alike.
    """

    def __init__(self, text: str, path: Path) -> None:
        self.stored, self.path = parsed_json(text, path), path
        if RESULT_FORMAT.names(self.stored) or REVIEW_FORMAT.names(self.stored):
            raise FillerdetError(f"{path}: is fillerdet's own file, not a transcript; export it as labels first")
        self.unit = unit_of(self.stored)
        self.indent = 2 if "\n" in text.strip() else None
        self.cues = [
            Cue(mark.text, Interval(mark.start, mark.end), mark.speaker) for mark in json_marks(self.stored, path)
        ]

    def rendered(self, texts: Sequence[str], move: Move) -> str:
        stored = deepcopy(self.stored)
        changes = self.changes(word_entries(stored, self.path), texts, move)
        # For each object and list, the words under it as they now read, and whether any has changed.
        under: dict[int, tuple[list[str], bool]] = {}
        for node in nodes_in(stored):
            parts = [part for part in (node.values() if isinstance(node, dict) else node) if id(part) in under]
            if (entry := self.word_entry(node)) and not parts:
                new = changes.get((entry.start, entry.end, entry.text) if entry.start is not None else id(node))
                under[id(node)] = [entry.text if new is None else new], new is not None
                self.retext(node, new)
            elif parts:
                lists = [under[id(part)] for part in parts]
                words = (
                    [word for listed, _ in lists for word in listed]
                    if isinstance(node, list)
                    else max(lists, key=lambda pair: len(pair[0]))[0]
                )
                under[id(node)] = words, any(changed for _, changed in lists)
                if isinstance(node, list):
                    node[:] = [
                        part
                        for part in node
                        if id(part) not in under
                        or not under[id(part)][1]
                        or any(under[id(part)][0])
                        or "channel" in part
                    ]
                elif under[id(node)][1]:
                    self.rejoin(node, words)
            self.retime(node, move)
        return json.dumps(stored, ensure_ascii=False, indent=self.indent) + "\n"

    def changes(self, words: Sequence[Sequence[Entry]], texts: Sequence[str], move: Move) -> dict[object, str]:
        """The new text of each entry that changes, by its times and text, or else by itself."""
        found: dict[object, str] = {}
        for entries, cue, text in zip(words, self.cues, texts, strict=True):
            text = "" if is_gone(cue, text, move) else text
            if text != cue.text:
                has_own_stop = len(entries) > 1 and not spelling(entries[-1].text)
                word = text.rstrip(",.?!;:") if has_own_stop else text
                for entry in entries:
                    new = word if entry is entries[0] else text[len(word) :] if entry is entries[-1] else ""
                    key = (entry.start, entry.end, entry.text) if entry.start is not None else id(entry.node)
                    found[key] = new and entry.text[: len(entry.text) - len(entry.text.lstrip())] + new
        return found

    def word_entry(self, node: Any) -> Entry | None:
        with suppress(AttributeError, LookupError, TypeError):
            is_word = text_slots(node) and (
                time_slots(node) or (isinstance(node, dict) and {"word", "type"} & node.keys())
            )
            return (
                entry_of(node, None) if is_word and (isinstance(node, dict) or not isinstance(node[0], str)) else None
            )
        return None

    def retext(self, node: Any, text: str | None) -> None:
        for holder, key in text_slots(node)[:1] if text is not None else ():
            holder[key] = text

    def rejoin(self, node: dict[str, Any], words: Sequence[str]) -> None:
        is_spaced = any(word[:1] == " " for word in words) or not any(
            " " in str(node.get(key)).strip() for key in WHOLE_TEXT_KEYS
        )
        text = (
            "".join(words)
            if is_spaced
            else "".join(word if not spelling(word) else f" {word}" for word in words).strip()
        )
        for holder in (node, *node.get("transcripts", ())):
            holder.update({key: text for key in WHOLE_TEXT_KEYS if isinstance(holder.get(key), str)})

    def retime(self, node: Any, move: Move) -> None:
        """Each time keeps its unit and its type."""
        if isinstance(node, dict):
            slots = [(node, key) for pair in TIME_KEYS for key in pair if key in node] + [
                (node["timestamp"], index) for index in (0, 1) if isinstance(node.get("timestamp"), list)
            ]
        else:
            slots = [(node, 0), (node, 1)] if self.word_entry(node) else []
        for holder, key in slots:
            with suppress(FillerdetError):  # Not a time after all, or NaN.
                value = holder[key]
                unit = "" if ":" in str(value) else self.unit
                seconds = TimeReader([])(str(value), "", unit)
                if (moved := move(seconds)) != seconds:
                    number = round(1000 * moved) if unit == "ms" else round(moved, 3)
                    as_text = clock_time(moved, ",") if not unit else f"{number}{'s' * str(value).endswith('s')}"
                    holder[key] = as_text if isinstance(value, str) else number
