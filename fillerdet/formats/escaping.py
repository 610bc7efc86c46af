"""Keeping users' names and labels plain text inside each kind of file."""

import csv
import io
import re
from collections.abc import Iterable, Sequence
from pathlib import Path
from xml.etree import ElementTree

from fillerdet.core.events import Detection

FORMULA_STARTS = ("=", "+", "-", "@", "\t", "\r")
UNPRINTABLE = re.compile("[\x00-\x1f\x7f-\x9f\u2028\u2029\ud800-\udfff\ufffe\uffff]")


def one_line(text: str) -> str:
    """Without what would break a line, an XML document or a terminal."""
    return UNPRINTABLE.sub(" ", text)


def cell(text: str) -> str:
    """A spreadsheet would run text that starts like a formula."""
    return f"'{text}" if text.startswith(FORMULA_STARTS) else text


def path_cell(path: str) -> str:
    """As `cell`, but still a path to the same file."""
    return f"./{path}" if path.startswith(FORMULA_STARTS) else path


def delimited(rows: Iterable[Iterable[object]], delimiter: str = ",") -> str:
    buffer = io.StringIO()
    csv.writer(buffer, delimiter=delimiter, lineterminator="\n").writerows(rows)
    return buffer.getvalue()


def aligned(rows: Sequence[Sequence[object]]) -> str:
    """A table for a terminal: the first column to the left, the others to the right."""
    cells = [[one_line(str(value)) for value in row] for row in rows]
    first, *others = (max(map(len, column)) for column in zip(*cells, strict=True))
    return "\n".join("  ".join([row[0].ljust(first), *map(str.rjust, row[1:], others)]).rstrip() for row in cells)


def media_path(detection: Detection) -> Path:
    return Path(detection.path or "audio").absolute()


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
    """01:02:03.456"""
    whole, milliseconds = divmod(round(seconds * 1000), 1000)
    return f"{whole // 3600:02}:{whole // 60 % 60:02}:{whole % 60:02}{separator}{milliseconds:03}"
