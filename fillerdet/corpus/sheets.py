"""A label file given by itself: its sheets, and which recording each is about."""

from collections.abc import Sequence
from pathlib import Path
from typing import Protocol, TypeVar

from fillerdet.corpus.finder import plain
from fillerdet.corpus.label_files import READERS, Sheet
from fillerdet.corpus.table import read_table
from fillerdet.corpus.types import Findings
from fillerdet.errors import FillerdetError


class NamesAudio(Protocol):
    @property
    def audio(self) -> str: ...


Source = TypeVar("Source", bound=NamesAudio)


def sheets_in(path: Path, findings: Findings) -> list[Sheet]:
    """No sheet if the file holds no times."""
    if path.suffix.lower() in READERS and (sheets := READERS[path.suffix.lower()](path)):
        return sheets
    table = read_table(path)
    if not (table and table.has_events):
        return []
    by_file: dict[str, Sheet] = {}
    for (_, cells), mark in table.marks(findings):
        sheet = by_file.setdefault(cells.get("file", ""), Sheet(cells.get("file", "")))
        if mark:
            sheet.marks.append(mark)
            sheet.tiers.add(mark.tier)
    return list(by_file.values()) or [Sheet()]


def sheet_for(recording: str, sources: Sequence[Source], path: Path, recordings: Sequence[str]) -> Source | None:
    """By the whole path, or else by the name without its extension, where that is not ambiguous."""

    def written(source: Source) -> Path:
        return Path(source.audio.replace("\\", "/"))

    def is_about(source: Source, audio: str) -> bool:
        return Path(audio).resolve() in (written(source).resolve(), (path.parent / written(source)).resolve())

    if exact := [source for source in sources if is_about(source, recording)]:
        return exact[0]
    stem = plain(Path(recording).stem)
    namesakes = [
        source
        for source in sources
        if stem in map(plain, (written(source).stem, written(source).name, path.stem if len(sources) == 1 else ""))
        and not any(is_about(source, other) for other in recordings)
    ]
    if namesakes and len(namesakes) + sum(plain(Path(each).stem) == stem for each in recordings) > 2:
        raise FillerdetError(f"{path}: several recordings are named {Path(recording).stem}; give each with its folder")
    return namesakes[0] if namesakes else None
