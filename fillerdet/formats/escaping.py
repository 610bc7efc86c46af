"""Escaping users' names and labels, so that they stay plain text in each kind of file."""

import csv
import io
import math
import re
from collections.abc import Collection, Iterable, Mapping, Sequence
from pathlib import Path
from typing import Any
from xml.etree import ElementTree

from fillerdet.core.media import MediaInfo

DELIMITERS = {"csv": ",", "tsv": "\t"}
FORMULA_STARTS = ("=", "+", "-", "@", "\t", "\r")
UNPRINTABLE = re.compile("[\x00-\x1f\x7f-\x9f\u2028\u2029\ud800-\udfff\ufffe\uffff]")


def one_line(text: str) -> str:
    """Replace the control characters that would break a line, an XML document or a terminal with spaces."""
    return UNPRINTABLE.sub(" ", text)


def cell(text: str) -> str:
    """Prefix a quote to text that a spreadsheet would run as a formula."""
    return f"'{text}" if text.startswith(FORMULA_STARTS) else text


def path_cell(path: str) -> str:
    """Prefix "./" to a path that a spreadsheet would run as a formula, so that it still names the same file."""
    return f"./{path}" if path.startswith(FORMULA_STARTS) else path


def delimited(rows: Iterable[Iterable[object]], delimiter: str = ",") -> str:
    buffer = io.StringIO()
    csv.writer(buffer, delimiter=delimiter, lineterminator="\n").writerows(rows)
    return buffer.getvalue()


def records_as_csv(columns: Sequence[str], records: Iterable[Mapping[str, Any]], delimiter: str = ",") -> str:
    """Format records as CSV with a header. None becomes an empty cell."""

    def safe(column: str, value: Any) -> Any:
        return value if not isinstance(value, str) else path_cell(value) if column == "file" else cell(value)

    return delimited(
        [[*map(cell, columns)], *([safe(column, record[column]) for column in columns] for record in records)],
        delimiter,
    )


def aligned(rows: Sequence[Sequence[object]], left: Collection[int] = (0,)) -> str:
    """Format a table for a terminal. The columns in `left` are left-aligned, and the others right-aligned."""
    cells = [[one_line(str(value)) for value in row] for row in rows]
    widths = [max(map(len, column)) for column in zip(*cells, strict=True)]
    return "\n".join(
        "  ".join(
            (text.ljust if index in left else text.rjust)(widths[index]) for index, text in enumerate(row)
        ).rstrip()
        for row in cells
    )


def media_path(media: MediaInfo) -> Path:
    return Path(media.path or "audio").absolute()


def element(
    parent: ElementTree.Element | None, tag: str, text: object = None, **attributes: object
) -> ElementTree.Element:
    node = ElementTree.Element(tag, {name: one_line(str(value)) for name, value in attributes.items()})
    node.text = None if text is None else one_line(str(text))
    if parent is not None:
        parent.append(node)
    return node


def xml_document(root: ElementTree.Element, doctype: bool = True) -> str:
    ElementTree.indent(root)
    prologue = '<?xml version="1.0" encoding="UTF-8"?>\n' + (f"<!DOCTYPE {root.tag}>\n" if doctype else "")
    return prologue + ElementTree.tostring(root, "unicode") + "\n"


def clock_time(seconds: float, separator: str = ".") -> str:
    """Format seconds as 01:02:03.456."""
    whole, milliseconds = divmod(round(seconds * 1000), 1000)
    return f"{whole // 3600:02}:{whole // 60 % 60:02}:{whole % 60:02}{separator}{milliseconds:03}"


def counted(count: int, noun: str) -> str:
    return f"{count} {noun}" + ("" if count == 1 else "es" if noun.endswith("ch") else "s")


def rounded_down(confidence: float) -> float:
    """Round down to two decimals, so that a confidence under a threshold is never shown as reaching it."""
    return math.floor(confidence * 100 + 1e-6) / 100
