"""Reading a manifest: one table of events for many recordings."""

from functools import cache
from pathlib import Path

from fillerdet.core.errors import FillerdetError
from fillerdet.corpus.split import split_named
from fillerdet.corpus.types import Annotation
from fillerdet.formats.labels.audio_finder import AudioFinder
from fillerdet.formats.labels.marks import ReadingLog
from fillerdet.formats.table import Row, Table


class Manifest:
    """Collects the rows of one or more tables into an annotation for each recording."""

    def __init__(self, finder: AudioFinder, log: ReadingLog) -> None:
        self.log = log
        self.annotations: dict[Path, Annotation] = {}
        self.missing: set[str] = set()
        self.find = cache(lambda name, table: finder.find(name, table, str(table)))

    def annotation_for(self, table: Table, row: Row) -> Annotation | None:
        where, cells = row
        name = cells.get("file", "")
        audio = self.find(name, table.path) if name else None
        if audio is None:
            if name not in self.missing:
                self.log.problems.append(
                    f"{where}: " + (f"there is no recording {name!r}" if name else "no file is named")
                )
            self.missing.add(name)
            return None
        annotation = self.annotations.setdefault(
            audio, Annotation(path=audio, tiers=set() if "tier" in table.units else {""})
        )
        split = split_named(cells.get("split", "")) or cells.get("split", "").lower()
        if split and annotation.split not in ("", split):
            raise FillerdetError(
                f"{where}: {name} is in both {annotation.split} and {split}; a recording has one split"
            )
        annotation.split = annotation.split or split
        annotation.source = annotation.source or cells.get("source", "")
        annotation.speakers |= {cells.get("speaker", "")} - {""}
        return annotation

    def add_recordings(self, table: Table) -> None:
        for row in table.rows:
            self.annotation_for(table, row)

    def add_events(self, table: Table) -> None:
        for row, mark in table.marks(self.log):
            if annotation := self.annotation_for(table, row):
                annotation.split = annotation.split or split_named(table.path.stem)
                annotation.tiers.add(mark.tier if mark else "")
                annotation.marks += [mark] if mark else []

    def add_written(self, table: Table) -> None:
        for row, mark in table.marks(self.log):
            if mark and (annotation := self.annotation_for(table, row)):
                annotation.written.append(mark)
