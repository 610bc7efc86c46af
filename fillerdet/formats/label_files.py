"""Label files of other programs, and our own results, as marks."""

import re
from collections import defaultdict
from collections.abc import Callable, Iterator
from pathlib import Path
from xml.etree import ElementTree

from fillerdet.core.errors import FillerdetError
from fillerdet.core.files import read_text
from fillerdet.formats.marks import LabelSet, Mark
from fillerdet.formats.result import read_result
from fillerdet.formats.times import TimeReader


def numbered_lines(path: Path) -> Iterator[tuple[str, str]]:
    for number, line in enumerate(read_text(path).splitlines(), start=1):
        if line.strip(" \t,;"):
            yield f"{path}:{number}", line.strip()


def audacity_cells(line: str) -> list[str]:
    """Audacity writes tabs. An edited file may have anything between its two times and its text."""
    for separator in ("\t", ";", r"\|", r",?\s+", ","):
        cells = [cell.strip().strip('"') for cell in re.split(separator, line, maxsplit=2)]
        if len(cells) > 1 and all(
            re.fullmatch(r"[-+]?[\d.,:]*\d[\d.,:eE+-]* ?[a-zA-Z]{0,3}", cell) for cell in cells[:2]
        ):
            return [*cells, ""][:3]
    return []


def read_audacity(path: Path) -> list[LabelSet]:
    """No label_set for other text, such as a transcript. An empty file marks a recording without events."""
    lines = [(where, line) for where, line in numbered_lines(path) if not line.lstrip('"').startswith(("\\", "#"))]
    rows = [(where, line, audacity_cells(line)) for where, line in lines]
    first = next((index for index, (_, _, cells) in enumerate(rows) if cells), None)
    if rows and first is None:
        return []
    time = TimeReader(cell for _, _, cells in rows for cell in cells[:2])
    marks = []
    for index, (where, line, cells) in enumerate(rows):
        if cells:
            text = cells[2].rstrip("\t;,").split("\t")[0].strip('"')
            marks.append(Mark(time(cells[0], where), time(cells[1], where), text, where))
        elif index > (first or 0) or re.match(r"\S*\d\S*\t|\S+\t\d", line):  # Other lines above are a title.
            raise FillerdetError(f"{where}: expected a start, an end and a label, not {line[:60]!r}")
    return [LabelSet(marks=marks)]


def spaced_rows(path: Path, is_row: Callable[[list[str]], bool], expected: str) -> list[tuple[str, list[str]]]:
    """The rows of a NIST file, without comments or a title."""
    rows: list[tuple[str, list[str]]] = []
    lines = [(where, line) for where, line in numbered_lines(path) if not line.startswith((";;", "#"))]
    for where, line in lines:
        fields = max(line.split(), line.split(";"), line.split(","), key=lambda each: (is_row(each), len(each)))
        if is_row(fields):
            rows.append((where, [each.strip() for each in fields]))
        elif rows or where == lines[-1][0] or re.search(r"\d[.,]\d", line):
            raise FillerdetError(f"{where}: expected {expected}, not {line[:60]!r}")
    return rows


def timed_label_sets(rows: list[tuple[str, str, str, str, str]]) -> list[LabelSet]:
    """From rows of place, recording, start, duration and text."""
    time = TimeReader(cell for row in rows for cell in row[2:4])
    marks = defaultdict(list)
    for where, audio, start, duration, text in rows:
        marks[audio].append(Mark(time(start, where), round(time(start, where) + time(duration, where), 6), text, where))
    return [LabelSet(audio, each) for audio, each in marks.items()] or [LabelSet()]


def read_ctm(path: Path) -> list[LabelSet]:
    def is_row(fields: list[str]) -> bool:
        return len(fields) >= 5 and all(re.fullmatch(r" ?[-\d.,:]+", each) for each in fields[2:4])

    rows = spaced_rows(path, is_row, "file, channel, start, duration and word")
    return timed_label_sets([(where, fields[0], fields[2], fields[3], fields[4]) for where, fields in rows])


RTTM_SOUNDS = {"SPEAKER", "LEXEME", "NON-LEX", "NON-SPEECH", "FILLER"}
RTTM_OTHER = {"SEGMENT", "NOSCORE", "NO_RT_METADATA", "EDIT", "IP", "SU", "CB", "A/P", "SPKR-INFO"}


def read_rttm(path: Path) -> list[LabelSet]:
    def is_row(fields: list[str]) -> bool:
        return len(fields) >= 8 and fields[0].upper() in RTTM_SOUNDS | RTTM_OTHER

    def text(fields: list[str]) -> str:
        """The spelling, or else the subtype, or else the speaker's name."""
        return next((each for each in fields[5:8] if each.upper() != "<NA>"), "")

    rows = spaced_rows(path, is_row, "a type such as SPEAKER and at least seven more fields")
    sounds = [(where, fields) for where, fields in rows if fields[0].upper() in RTTM_SOUNDS]
    return timed_label_sets([(where, fields[1], fields[3], fields[4], text(fields)) for where, fields in sounds])


# Praat reads only quoted text and free-standing numbers, which is why both of its forms work.
PRAAT_VALUE = re.compile(r'"((?:[^"]|"")*)"|![^\n]*|\[[^\]\n]*\]|(?<![^\s=])([-+]?[\d.][\d.,:eE+-]*)(?!\S)')


def read_textgrid(path: Path) -> list[LabelSet]:
    text = read_text(path)
    values, line, counted = [], 1, max(0, text.find('"ooTextFile'))
    line += text.count("\n", 0, counted)
    for found in PRAAT_VALUE.finditer(text, counted):
        line += text.count("\n", counted, found.start())
        counted = found.start()
        if found.lastindex:
            values.append((found[found.lastindex], f"{path}:{line}", found.lastindex == 1))
    if len(values) < 2 or values[1][0] != "TextGrid":
        raise FillerdetError(f"{path}: not a TextGrid; in Praat, choose Save as text file")
    time = TimeReader(value for value, _, quoted in values if not quoted)
    remaining = iter(values[2:])

    def take(quoted: bool) -> tuple[str, str]:
        value, where, is_quoted = next(remaining, ("", "", None))
        if is_quoted is not quoted:
            wanted = "text in quotes" if quoted else "a number"
            raise FillerdetError(
                f"{where}: expected {wanted}, not {value[:40]!r}" if where else f"{path}: the file ends early"
            )
        return value, where

    def number() -> float:
        return time(*take(quoted=False))

    label_set = LabelSet(tiers=set(), extent=(number(), number()))
    for _ in range(int(number())):
        kind, tier = take(quoted=True)[0], take(quoted=True)[0]
        number(), number()
        label_set.tiers.add(tier)
        for _ in range(int(number())):
            start = number()
            end = number() if kind == "IntervalTier" else start
            label, where = take(quoted=True)
            if label.strip():
                label_set.marks.append(Mark(start, end, label.replace('""', '"'), where, tier))
    if extra := next(remaining, None):
        raise FillerdetError(f"{extra[1]}: more intervals than the tier's size says")
    return [label_set]


def read_eaf(path: Path) -> list[LabelSet]:
    try:
        root = ElementTree.fromstring(read_text(path).lstrip())
    except ElementTree.ParseError as error:
        raise FillerdetError(f"{path}: not an ELAN file ({error})") from error
    slots = {slot.get("TIME_SLOT_ID"): slot.get("TIME_VALUE") for slot in root.iter("TIME_SLOT")}
    by_id = {node.get("ANNOTATION_ID"): node for node in root.iterfind("TIER/ANNOTATION/*")}
    media = root.find("HEADER/MEDIA_DESCRIPTOR")
    media_attributes = {} if media is None else media.attrib
    time = TimeReader([])
    origin = time(media_attributes.get("TIME_ORIGIN", "0"), str(path), "ms")
    label_set = LabelSet(
        media_attributes.get("RELATIVE_MEDIA_URL") or media_attributes.get("MEDIA_URL", ""), tiers=set()
    )
    for tier in root.iter("TIER"):
        name = tier.get("TIER_ID", "")
        label_set.tiers.add(name)
        for node in tier.iterfind("ANNOTATION/*"):
            where = f"{path} annotation {node.get('ANNOTATION_ID')}"
            if not (label := node.findtext("ANNOTATION_VALUE", "").strip()):
                continue
            timed = node
            for _ in range(len(by_id)):  # A dependent tier's annotation has its parent's times.
                if timed.get("ANNOTATION_REF") not in by_id or timed.tag != "REF_ANNOTATION":
                    break
                timed = by_id[timed.get("ANNOTATION_REF")]
            start, end = (slots.get(timed.get(f"TIME_SLOT_REF{side}")) for side in (1, 2))
            if start is None or end is None:
                raise FillerdetError(f"{where}: {label!r} on the tier {name!r} is not aligned in time")
            label_set.marks.append(
                Mark(origin + time(start, where, "ms"), origin + time(end, where, "ms"), label, where, name)
            )
    return [label_set]


def read_own_result(path: Path) -> list[LabelSet]:
    """No label_set for another program's JSON."""
    if "fillerdet-result" not in read_text(path):
        return []
    return [
        LabelSet(
            detection.path or "",
            [
                Mark(each.start, each.end, each.label, f"{path} event {n}", confidence=each.confidence)
                for n, each in enumerate(detection.events, 1)
            ],
            extent=(0, detection.duration),
            duration=detection.duration,
        )
        for detection in read_result(path)
    ]


READERS: dict[str, Callable[[Path], list[LabelSet]]] = {
    ".textgrid": read_textgrid,
    ".eaf": read_eaf,
    ".txt": read_audacity,
    ".rttm": read_rttm,
    ".ctm": read_ctm,
    ".json": read_own_result,
}
