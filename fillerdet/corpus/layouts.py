"""Detecting a corpus's layout, and collecting the labels of each recording."""

import os
from collections.abc import Sequence
from pathlib import Path

from fillerdet.audio.finding import files_under, is_media
from fillerdet.core.errors import FillerdetError
from fillerdet.core.intervals import Interval
from fillerdet.corpus.clips import clip_annotations
from fillerdet.corpus.manifest import Manifest
from fillerdet.corpus.podcastfillers import TABLE_NAME, podcastfillers_annotations
from fillerdet.corpus.reviews import with_reviews
from fillerdet.corpus.split import split_named
from fillerdet.corpus.types import Annotation
from fillerdet.formats.labels.audio_finder import AudioFinder
from fillerdet.formats.labels.files import READERS, TABLE_SUFFIXES
from fillerdet.formats.labels.marks import LabelSet, Mark, ReadingLog
from fillerdet.formats.stored.ratings import is_ratings
from fillerdet.formats.stored.result import is_result, read_result
from fillerdet.formats.stored.review import is_review
from fillerdet.formats.stored.words import is_stored_words
from fillerdet.formats.table import Table, read_table
from fillerdet.language.vocabulary import Vocabulary
from fillerdet.results.detection import Detection

WORKBOOK_SUFFIXES = (".xlsx", ".xls", ".ods", ".numbers")
BACKGROUND_FOLDER = "background"
COLUMNS_NEEDED = "a manifest needs a header with the columns file, start, end (or duration) and label"


def as_label_set(detection: Detection, path: Path) -> LabelSet:
    numbered = enumerate(detection.events, start=1)
    marks = [
        Mark(event.start, event.end, event.label, f"{path} event {n}", speaker=event.speaker) for n, event in numbered
    ]
    return LabelSet(
        os.path.abspath(detection.path) if detection.path else "", marks, extent=Interval(0, detection.duration)
    )


class Layout:
    """A corpus's files. `path` is its folder, or one manifest or label file in it."""

    def __init__(self, path: Path, vocabulary: Vocabulary, log: ReadingLog) -> None:
        if not path.exists():
            raise FillerdetError(f"{path}: no such file or folder")
        self.path, self.vocabulary, self.log = path, vocabulary, log
        self.root = path if path.is_dir() else path.parent
        if path.name.lower() == TABLE_NAME and self.root.name == "metadata":
            self.root = self.root.parent
        self.files = [
            file for file in files_under(self.root) if file.relative_to(self.root).parts[0] != BACKGROUND_FOLDER
        ]
        self.media = [file for file in self.files if is_media(file)]
        self.finder = AudioFinder(self.media)

    def annotations(self) -> list[Annotation]:
        candidates = self.files if self.path.is_dir() else [self.path]
        if path := next((file for file in candidates if file.name.lower() == TABLE_NAME), None):
            return podcastfillers_annotations(self.events_table(path), self.media, self.log)
        others = [file for file in candidates if not (is_review(file) or is_ratings(file) or is_stored_words(file))]
        found = self.from_manifests(others) or self.from_label_files(others)
        found = with_reviews(found, list(filter(is_review, candidates)), self.finder, self.log)
        if found or self.log.problems:
            labelled = {annotation.path for annotation in found}
            for unlabelled in (file for file in self.media if file not in labelled):
                self.log.note("Recordings without labels, left out", unlabelled.relative_to(self.root))
        elif not (self.path.is_dir() and (found := clip_annotations(self.root, self.media, self.vocabulary, self.log))):
            raise FillerdetError(self.why_empty(candidates))
        for annotation in found:
            annotation.split = annotation.split or self.split_by_folder(annotation.path)
        return found

    def split_by_folder(self, audio: Path) -> str:
        folders = audio.parent.relative_to(self.root).parts if audio.is_relative_to(self.root) else ()
        return next(filter(None, map(split_named, folders)), "")

    def why_empty(self, candidates: Sequence[Path]) -> str:
        for file in candidates:
            if file.suffix.lower() in WORKBOOK_SUFFIXES:
                return f"{file}: save the sheet as CSV, and give that"
            if file.suffix.lower() in TABLE_SUFFIXES:
                return f"{file}: {COLUMNS_NEEDED}"
        return f"{self.path}: found no manifest, no label file named like a recording, and no folders named for classes"

    def events_table(self, path: Path) -> Table:
        table = read_table(path)
        if not (table and table.has_events and "file" in table.units):
            raise FillerdetError(f"{path}: {COLUMNS_NEEDED}")
        return table

    def named(self, stem: str) -> Path | None:
        tables = (file for file in self.files if file.parent == self.root and file.suffix.lower() in TABLE_SUFFIXES)
        return next((candidate for candidate in tables if candidate.stem.lower() == stem), None)

    def manifests(self, candidates: Sequence[Path]) -> list[Table]:
        if self.path.is_dir() and (events := self.named("events")):
            return [self.events_table(events)]
        # A table named like a recording is that recording's own label file.
        suffixes = TABLE_SUFFIXES if self.path.is_dir() else (*TABLE_SUFFIXES, ".txt")
        paths = [file for file in candidates if file.suffix.lower() in suffixes and not self.namesake(file)]
        paths += [
            file for file in candidates if file == self.path and file.suffix.lower() == ".json" and not is_result(file)
        ]
        tables = [table for table in map(read_table, paths) if table and table.has_events and "file" in table.units]
        if len(tables) > 1 and not all(split_named(table.path.stem) for table in tables):
            names = ", ".join(str(table.path) for table in tables)
            raise FillerdetError(f"{self.path}: holds several manifests; name one of {names}")
        return tables

    def from_manifests(self, candidates: Sequence[Path]) -> list[Annotation]:
        manifest = Manifest(self.finder, self.log)
        if tables := self.manifests(candidates):
            if path := self.named("recordings"):
                if not (listing := read_table(path)) or "file" not in listing.units:
                    raise FillerdetError(f"{path}: needs a header with the column file")
                manifest.add_recordings(listing)
            for table in tables:
                manifest.add_events(table)
            if path := self.named("written"):
                manifest.add_written(self.events_table(path))
        return list(manifest.annotations.values())

    def namesake(self, label_file: Path) -> Path | None:
        return self.finder.find(label_file.stem, label_file, str(label_file))

    def label_sets(self, path: Path) -> list[LabelSet]:
        if path.suffix.lower() == ".json":
            return [as_label_set(detection, path) for detection in read_result(path)] if is_result(path) else []
        if path.suffix.lower() in READERS:
            return READERS[path.suffix.lower()](path)
        table = read_table(path) if path.suffix.lower() in TABLE_SUFFIXES and self.namesake(path) else None
        if not (table and table.has_events):
            return []
        marks = [mark for _, mark in table.marks(self.log) if mark]
        return [LabelSet(marks=marks, tiers={mark.tier for mark in marks} or {""})]

    def from_label_files(self, candidates: Sequence[Path]) -> list[Annotation]:
        found: dict[Path, Annotation] = {}
        for path in (file for file in candidates if file.suffix.lower() in (*READERS, *TABLE_SUFFIXES, ".json")):
            try:
                if not (label_sets := self.label_sets(path)):
                    self.log.note("Files that hold no times, not read", path.relative_to(self.root))
                for label_set in label_sets:
                    self.add_label_set(found, path, label_set, alone=len(label_sets) == 1)
            except FillerdetError as error:
                self.log.problems.append(str(error))
        if found and (path_listing := self.named("recordings")) and (listing := read_table(path_listing)):
            manifest = Manifest(self.finder, self.log)
            manifest.annotations = dict(found)  # A listed recording without a label file stays unlabelled.
            manifest.add_recordings(listing)
        return list(found.values())

    def add_label_set(self, found: dict[Path, Annotation], path: Path, label_set: LabelSet, alone: bool) -> None:
        audio = (alone and self.namesake(path)) or (
            label_set.audio and self.finder.find(label_set.audio, path, str(path))
        )
        if not audio:
            if label_set.marks:
                raise FillerdetError(
                    f"{label_set.marks[0].where}: there is no recording named {label_set.audio or path.stem!r}"
                )
            return
        if audio in found:
            self.log.note("Recordings with several label files, merged", audio.name)
        annotation = found.setdefault(audio, Annotation(path=audio, tiers=set(), extent=label_set.extent))
        annotation.marks += label_set.marks
        annotation.tiers |= label_set.tiers
