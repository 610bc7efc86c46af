"""Audacity's labels: a start, an end and a text on each line."""

import re
from pathlib import Path

from fillerdet.core.errors import FillerdetError
from fillerdet.core.labels import LABELS
from fillerdet.formats.labels.lines import numbered_lines
from fillerdet.formats.labels.marks import LabelSet, label_with_doubt, label_with_speaker, read_mark
from fillerdet.formats.times import TimeReader
from fillerdet.language.vocabulary import Vocabulary
from fillerdet.results.detection import Detection

SEPARATORS = ("\t", ";", r"\|", r",?\s+", ",")
TIME_LIKE = re.compile(r"[-+]?[.,:]?\d[\d.,:eE+-]*+ ?[a-zA-Z]{0,3}")


def write_audacity(detection: Detection) -> str:
    return "".join(
        f"{event.start:.6f}\t{event.end:.6f}\t{label_with_speaker(label_with_doubt(event, detection), event)}\n"
        for event in detection.events
    )


def cells_by(separator: str, line: str) -> list[str]:
    return [cell.strip().strip('"') for cell in re.split(separator, line, maxsplit=2)]


def row_in(line: str) -> list[str]:
    """Split a line into start, end and text, or return [].

    Audacity writes tabs, but edited files have other separators.
    """
    for separator in SEPARATORS:
        cells = cells_by(separator, line)
        if len(cells) > 1 and all(map(TIME_LIKE.fullmatch, cells[:2])):
            return [*cells, ""][:3]
    return []


def is_broken_row(line: str, among_rows: bool) -> bool:
    """Return whether an unreadable line was meant as a row, and is no title or header: it has a time or a label."""
    for separator in SEPARATORS if among_rows else SEPARATORS[:1]:
        cells = cells_by(separator, line)
        has_time = any(re.search(r"\d" if separator == "\t" else r"\d[.,:]\d", cell) for cell in cells[:2])
        is_labelled = len(cells) == 3 and Vocabulary().meaning(cells[2]) in LABELS
        if is_labelled or (has_time and len(cells) > 1 and (separator == "\t" or len(cells[-1].split()) == 1)):
            return True
    return False


def read_audacity(path: Path) -> list[LabelSet]:
    """Read Audacity labels. Returns [] for other text. An empty file is a recording without events."""
    # A spreadsheet's errors begin with # too, as in #VALUE!.
    lines = [
        (where, line) for where, line in numbered_lines(path) if not re.match(r'"?(\\|#(?![A-Z#]\S*[\t;,]))', line)
    ]
    rows = [(where, line, row_in(line)) for where, line in lines]
    has_rows = any(cells for _, _, cells in rows)
    time = TimeReader(cell for _, _, cells in rows for cell in cells[:2])
    marks = []
    for where, line, cells in rows:
        if cells:
            text = cells[2].rstrip("\t;,").split("\t")[0].strip('"')
            marks.append(read_mark(time(cells[0], where), time(cells[1], where), text, where))
        elif marks or ((has_rows or len(rows) == 1) and is_broken_row(line, has_rows)):
            raise FillerdetError(f"{where}: expected a start, an end and a label, not {line[:60]!r}")
    return [LabelSet(marks=marks)] if has_rows or not rows else []
