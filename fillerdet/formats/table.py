"""Reading the rows of a CSV, TSV or JSON Lines file, with its columns mapped to the names that we use."""

import csv
import io
import re
from collections.abc import Iterator
from dataclasses import dataclass, field
from itertools import islice
from pathlib import Path
from typing import Any

from fillerdet.core.errors import FillerdetError
from fillerdet.formats.labels.marks import Mark, ReadingLog, read_mark
from fillerdet.formats.times import TimeReader, confidence_in
from fillerdet.runtime.files import parsed_json, read_text

# For each column, its spellings, the surest first. The long ones are PodcastFillers'.
COLUMNS = {
    "file": "podcastfilename file filename filepath path audio audiofile audiofilepath audiopath wav recording",
    "start": "eventstartinepisode start starttime begin begintime onset tmin xmin from offset",
    "end": "eventendinepisode end endtime stop stoptime tmax xmax to offset",
    "duration": "duration dur length",
    "label": "labelconsolidatedvocab consolidatedlabel label eventlabel "
    "class category event annotation word text transcript transcription sentence name type",
    "detail": "labelfullvocab fullvoclabel",
    "split": "episodesplitsubset split subset set partition",
    "speaker": "speaker speakerid spk participant talker",
    "source": "source",
    "tier": "tier",
    "confidence": "confidence",
}
UNIT_SUFFIXES = {
    "ms": "ms",
    "msec": "ms",
    "milliseconds": "ms",
    "s": "s",
    "sec": "s",
    "secs": "s",
    "seconds": "s",
    "": "",
}
TIME_COLUMNS = ("start", "end", "duration")
DELIMITERS = "\t;,|"
MOST_TITLE_ROWS = 30
# The prefix for the names of unknown columns.
OTHER = "other:"

Row = tuple[str, dict[str, str]]


@dataclass(frozen=True)
class Table:
    """A table's rows, each with its place as "file:line". `units` has the time unit, or "", of each known column."""

    path: Path
    units: dict[str, str]
    rows: list[Row]
    places: dict[str, int] = field(default_factory=dict)
    delimiter: str = ""

    @property
    def has_events(self) -> bool:
        return "start" in self.units and "label" in self.units and bool({"end", "duration"} & self.units.keys())

    def marks(self, log: ReadingLog) -> Iterator[tuple[Row, Mark | None]]:
        """Yield each row with its mark. The mark is None for a row that only names a recording."""
        if not {"end", "duration"} & self.units.keys():
            raise FillerdetError(f"{self.path}: has a column start, but no column end or duration")
        time = TimeReader(cells.get(column, "") for _, cells in self.rows for column in TIME_COLUMNS)
        for where, cells in self.rows:
            label = cells.get("label", "")
            if not any(cells.get(column) for column in ("start", "end", "label")):
                yield (where, cells), None
                continue
            last = "end" if cells.get("end") or "duration" not in self.units else "duration"
            try:
                start, end = (time(cells.get(column, ""), where, self.units[column]) for column in ("start", last))
            except FillerdetError as error:
                log.problems.append(str(error))
                continue
            confidence = confidence_in(cells.get("confidence", ""))
            end = round(start + end, 6) if last == "duration" else end
            yield (
                (where, cells),
                read_mark(start, end, label, where, cells.get("tier", ""), confidence, cells.get("speaker") or None),
            )


def known_columns(header: list[str]) -> dict[str, tuple[int, str]]:
    """Return the index and the time unit of each known column in the header."""
    plain = [re.sub("[^a-z0-9]", "", name.lower()) for name in header]
    found: dict[str, tuple[int, str]] = {}
    for column, spellings in COLUMNS.items():
        suffixes = UNIT_SUFFIXES if column in TIME_COLUMNS else {"": ""}
        names = ((name + suffix, unit) for name in spellings.split() for suffix, unit in suffixes.items())
        if match := next(((name, unit) for name, unit in names if name in plain), None):
            found[column] = plain.index(match[0]), match[1]
            plain[found[column][0]] = ""  # "offset" is the start or the end, never both.
    return found


def other_columns(header: list[str], known: dict[str, tuple[int, str]]) -> dict[str, tuple[int, str]]:
    taken = {index for index, _ in known.values()}
    names = [name if header.count(name) == 1 else f"{name} {index + 1}" for index, name in enumerate(header)]
    return {OTHER + name: (index, "") for index, name in enumerate(names) if index not in taken}


def read_table(path: Path, prose: bool = False, others: bool = False) -> Table | None:
    """Read a table, or return None if it has no header that we know.

    With `prose`, labels may have line breaks. With `others`, the rows also have the unknown columns.
    """
    text = read_text(path)
    if path.suffix.lower() in (".json", ".jsonl", ".ndjson"):
        return json_table(path, text, others)
    try:
        headers = [found for delimiter in DELIMITERS for found in header_rows(text, delimiter)]
        best = max(headers, key=lambda found: found[0], default=None)
        return delimited_table(path, text, prose, others, *best[1:]) if best else None
    except csv.Error as error:
        raise FillerdetError(f"{path}: not a table; is a quote left open? ({error})") from error


def split_rows(text: str, delimiter: str) -> Iterator[tuple[int, list[str]]]:
    reader = csv.reader(io.StringIO(text, newline=None), delimiter=delimiter, skipinitialspace=delimiter != "\t")
    for cells in reader:
        yield reader.line_num, [cell.strip() for cell in cells]


def header_rows(text: str, delimiter: str) -> Iterator[tuple[int, str, int]]:
    """Yield each row that could be the header, as (number of known columns, delimiter, line number)."""
    for line, cells in islice(split_rows(text[:100_000], delimiter), MOST_TITLE_ROWS):
        columns = known_columns(cells)
        if len(columns) > 1 or "file" in columns:
            yield len(columns), delimiter, line


def delimited_table(path: Path, text: str, prose: bool, others: bool, delimiter: str, header_line: int) -> Table:
    lines = ((line, cells) for line, cells in split_rows(text, delimiter) if line >= header_line and any(cells))
    header = next(lines)[1]
    columns = known_columns(header)
    single_line = [index for column, (index, _) in columns.items() if not (prose and column == "label")]
    columns |= other_columns(header, columns) if others else {}
    rows = []
    for line, cells in lines:
        where = f"{path}:{line}"
        if cells == header or (cells[0].startswith("# ") and not any(cells[1:])):
            continue
        if any(cells[len(header) :]):
            raise FillerdetError(
                f"{where}: more cells than the header has; put quotes around a value with {delimiter!r}"
            )
        if any("\n" in cells[index] for index in single_line if index < len(cells)):
            raise FillerdetError(f"{where}: a value runs over several lines; is a quote left open?")
        rows.append((where, {column: cells[index] for column, (index, _) in columns.items() if index < len(cells)}))
    places = {column: index for column, (index, _) in columns.items()}
    return Table(path, {column: unit for column, (_, unit) in columns.items()}, rows, places, delimiter)


def json_records(path: Path, text: str) -> list[tuple[str, dict[str, Any]]]:
    """Return the place and the object of each record in JSON Lines, or in one JSON array."""
    is_array = text.lstrip().startswith("[")
    pieces = (
        [(1, text)] if is_array else [(line, piece) for line, piece in enumerate(text.split("\n"), 1) if piece.strip()]
    )
    while pieces and not any(mark in pieces[0][1] for mark in "{}"):  # A title.
        pieces.pop(0)
    records = []
    for line, piece in pieces:
        parsed = parsed_json(piece, f"{path}:{line}")
        records += (
            [(f"{path} item {n}", item) for n, item in enumerate(parsed, 1)]
            if is_array
            else [(f"{path}:{line}", parsed)]
        )
    for where, record in records:
        if not isinstance(record, dict):
            raise FillerdetError(f"{where}: not a JSON object")
    return records


def json_table(path: Path, text: str, others: bool = False) -> Table:
    records = json_records(path, text)
    keys = list(dict.fromkeys(key.lower() for _, record in records for key in record))
    columns = known_columns(keys)
    columns |= other_columns(keys, columns) if others else {}
    rows = []
    for where, record in records:
        values = {key.lower(): "" if value is None else str(value).strip() for key, value in record.items()}
        rows.append((where, {column: values.get(keys[index], "") for column, (index, _) in columns.items()}))
    return Table(path, {column: unit for column, (_, unit) in columns.items()}, rows)
