"""Opening a transcript, subtitles or labels, to write them again with other words and times."""

import re
from collections.abc import Callable, Sequence
from pathlib import Path

from fillerdet.audio.finding import is_media
from fillerdet.core.errors import FillerdetError
from fillerdet.core.files import decoded, read_bytes
from fillerdet.formats.cues import Document, Move
from fillerdet.formats.structured_documents import EafDocument, JsonDocument, TextGridDocument
from fillerdet.formats.text_documents import PlainText, Subtitles, TimedLines, TimedTable


def read_document(path: Path, text: str | None = None) -> Document:
    """`text` stands in for the file's. Without a suffix to go by, the kind is told from how it begins."""
    if is_media(path):
        raise FillerdetError(f"{path}: is a recording, not text")
    text = decoded(read_bytes(path), path) if text is None else text
    document = parsed_document(
        text.replace("\r\n", "\n").replace("\r", "\n"), path, path.suffix.lower() or suffix_of(text)
    )
    return WindowsLines(document) if "\r\n" in text else document


def parsed_document(text: str, path: Path, suffix: str) -> Document:
    if suffix in (".srt", ".vtt"):
        return Subtitles(text, path)
    if suffix in STRUCTURED:
        return STRUCTURED[suffix](text, path)
    if suffix in (".csv", ".tsv"):
        return TimedTable(text, path)
    if suffix in (".ctm", ".rttm") or (suffix == ".txt" and re.match(r"\s*\d+[.,]?\d*\t\d+[.,]?\d*\t", text)):
        return TimedLines(text, path)
    return PlainText(text)


class WindowsLines:
    def __init__(self, document: Document) -> None:
        self.document, self.cues = document, document.cues

    def rendered(self, texts: Sequence[str], move: Move) -> str:
        return self.document.rendered(texts, move).replace("\n", "\r\n")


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
