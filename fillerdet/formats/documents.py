"""Opening a transcript, subtitles or labels, to write them again with other words and times."""

import re
from collections.abc import Callable
from pathlib import Path

from fillerdet.audio.finding import is_media
from fillerdet.core.errors import FillerdetError
from fillerdet.core.files import read_text
from fillerdet.formats.cues import Document
from fillerdet.formats.structured_documents import EafDocument, JsonDocument, TextGridDocument
from fillerdet.formats.text_documents import PlainText, Subtitles, TimedLines, TimedTable


def read_document(path: Path, text: str | None = None) -> Document:
    """`text` stands in for the file's, and then its kind is told from how it begins."""
    suffix = path.suffix.lower() if text is None else suffix_of(text)
    if is_media(path):
        raise FillerdetError(f"{path}: is a recording, not text")
    text = read_text(path) if text is None else text
    if suffix in (".srt", ".vtt"):
        return Subtitles(text, path)
    if suffix in STRUCTURED:
        return STRUCTURED[suffix](text, path)
    if suffix in (".csv", ".tsv"):
        return TimedTable(text, path)
    if suffix in (".ctm", ".rttm") or (suffix == ".txt" and re.match(r"\s*\d+[.,]?\d*\t\d+[.,]?\d*\t", text)):
        return TimedLines(text, path)
    return PlainText(text)


def suffix_of(text: str) -> str:
    starts = {
        ".vtt": "WEBVTT",
        ".srt": r"\d+\s*\n[\d:,.]+ *-->",
        ".json": r'\{\s*"|\[\s*\{',
        ".textgrid": 'File type = "oo',
        ".eaf": r"<\?xml",
    }
    return next((suffix for suffix, start in starts.items() if re.match(start, text.lstrip())), "")


STRUCTURED: dict[str, Callable[[str, Path], Document]] = {
    ".json": JsonDocument,
    ".textgrid": TextGridDocument,
    ".eaf": EafDocument,
}
