"""A label file given by itself: its label_sets, and which recording each is about."""

from collections.abc import Sequence
from pathlib import Path
from typing import Protocol, TypeVar

from fillerdet.audio.finding import comparable_name
from fillerdet.core.errors import FillerdetError
from fillerdet.formats.label_files import READERS
from fillerdet.formats.marks import LabelSet, ReadingLog
from fillerdet.formats.table import read_table


class NamesAudio(Protocol):
    @property
    def audio(self) -> str: ...


Source = TypeVar("Source", bound=NamesAudio)


def read_label_sets(path: Path, log: ReadingLog) -> list[LabelSet]:
    """No label_set if the file holds no times."""
    if path.suffix.lower() in READERS and (label_sets := READERS[path.suffix.lower()](path)):
        return label_sets
    table = read_table(path)
    if not (table and table.has_events):
        return []
    by_file: dict[str, LabelSet] = {}
    for (_, cells), mark in table.marks(log):
        label_set = by_file.setdefault(cells.get("file", ""), LabelSet(cells.get("file", "")))
        if mark:
            label_set.marks.append(mark)
            label_set.tiers.add(mark.tier)
    return list(by_file.values()) or [LabelSet()]


def label_set_for(recording: str, sources: Sequence[Source], path: Path, recordings: Sequence[str]) -> Source | None:
    """By the whole path, or else by the name without its extension, where that is not ambiguous."""

    def written(source: Source) -> Path:
        return Path(source.audio.replace("\\", "/"))

    def is_about(source: Source, audio: str) -> bool:
        return Path(audio).resolve() in (written(source).resolve(), (path.parent / written(source)).resolve())

    if exact := [source for source in sources if is_about(source, recording)]:
        return exact[0]
    stem = comparable_name(Path(recording).stem)
    namesakes = [
        source
        for source in sources
        if stem
        in map(comparable_name, (written(source).stem, written(source).name, path.stem if len(sources) == 1 else ""))
        and not any(is_about(source, other) for other in recordings)
    ]
    if namesakes and len(namesakes) + sum(comparable_name(Path(each).stem) == stem for each in recordings) > 2:
        raise FillerdetError(f"{path}: several recordings are named {Path(recording).stem}; give each with its folder")
    return namesakes[0] if namesakes else None
