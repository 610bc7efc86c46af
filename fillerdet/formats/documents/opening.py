"""Opening a transcript, subtitles or labels, to write them again with other words and times."""

import re
from collections.abc import Callable, Sequence
from pathlib import Path

from fillerdet.audio.finding import is_media
from fillerdet.core.errors import FillerdetError
from fillerdet.formats.documents.cues import Document, Move, unmoved
from fillerdet.formats.documents.plain import PlainText, TimedLines, TimedTable
from fillerdet.formats.documents.recogniser_json import JsonDocument
from fillerdet.formats.documents.subtitles import SubStationAlpha, Subtitles
from fillerdet.formats.documents.tiers import EafDocument, TextGridDocument
from fillerdet.runtime.files import decoded, read_bytes

READERS: dict[str, Callable[[str, Path], Document]] = {
    ".srt": Subtitles,
    ".vtt": Subtitles,
    ".ass": SubStationAlpha,
    ".ssa": SubStationAlpha,
    ".json": JsonDocument,
    ".textgrid": TextGridDocument,
    ".eaf": EafDocument,
    ".csv": TimedTable,
    ".tsv": TimedTable,
    ".ctm": TimedLines,
    ".rttm": TimedLines,
}
SUFFIXES = (".txt", *READERS)


class OpenDocument:
    """A document of any format. `suffix` names the format. Line endings are kept when it is written again."""

    def __init__(self, path: Path, text: str) -> None:
        if "\0" in text[:16] or text.count("\0") > len(text) / 50:
            raise FillerdetError(f"{path}: not text; save it as plain text, subtitles or a recogniser's JSON")
        self.text, lines = text, text.replace("\r\n", "\n").replace("\r", "\n")
        # Recognisers' output is often saved as .txt, whatever it holds.
        named = path.suffix.lower()
        self.suffix = named if named in READERS else suffix_of(lines) or named
        is_labels = self.suffix == ".txt" and re.match(r"\s*+\d++[.,]?\d*+\t\d++[.,]?\d*+\t", lines)
        reader = TimedLines if is_labels else READERS.get(self.suffix)
        self.document: Document = reader(lines, path) if reader else PlainText(lines)
        self.cues = self.document.cues

    def rendered(self, texts: Sequence[str], move: Move) -> str:
        if move is unmoved and all(cue.text == text for cue, text in zip(self.cues, texts, strict=True)):
            return self.text
        return self.document.rendered(texts, move).replace("\n", "\r\n" if "\r\n" in self.text else "\n")


def read_document(path: Path, text: str | None = None) -> OpenDocument:
    """Open a document, from `text` if that is given. If the suffix names no format, the content decides."""
    if is_media(path):
        raise FillerdetError(f"{path}: is a recording, not text")
    return OpenDocument(path, decoded(read_bytes(path), path) if text is None else text)


def suffix_of(text: str) -> str:
    starts = {
        ".vtt": "WEBVTT",
        ".srt": r"\d++[ \t]*+\n[\d:,.]++ *-->",
        ".ass": r"\[Script Info\]",
        ".json": r'\{\s*"|\[\s*\{',
        ".textgrid": 'File type = "oo',
        ".eaf": r"<\?xml[^>]*>\s*<ANNOTATION_DOCUMENT",
    }
    return next((suffix for suffix, start in starts.items() if re.match(start, text.lstrip())), "")
