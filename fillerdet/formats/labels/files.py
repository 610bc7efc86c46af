"""Reading a label file of any format, and matching its label sets to recordings."""

import os
from collections import defaultdict
from collections.abc import Callable, Mapping, Sequence
from pathlib import Path
from typing import TypeVar

from fillerdet.audio.finding import comparable_name, files_under, is_media
from fillerdet.core.errors import FillerdetError
from fillerdet.formats.labels.audacity import read_audacity
from fillerdet.formats.labels.eaf import read_eaf
from fillerdet.formats.labels.marks import LabelSet, ReadingLog
from fillerdet.formats.labels.nist import read_ctm, read_rttm
from fillerdet.formats.labels.textgrid import read_textgrid
from fillerdet.formats.stored.ratings import is_ratings
from fillerdet.formats.stored.review import is_review
from fillerdet.formats.table import read_table

TABLE_SUFFIXES = (".csv", ".tsv", ".jsonl", ".ndjson")
READERS: dict[str, Callable[[Path], list[LabelSet]]] = {
    ".textgrid": read_textgrid,
    ".eaf": read_eaf,
    ".txt": read_audacity,
    ".rttm": read_rttm,
    ".ctm": read_ctm,
}

Source = TypeVar("Source")


def read_label_sets(path: Path, log: ReadingLog) -> list[LabelSet]:
    """Read a label set for each recording in the file. Returns [] if the file holds no times."""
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


def checked_label_sets(path: Path) -> list[LabelSet]:
    """Read a label file of any kind, and raise all problems of its rows at once."""
    label_sets = read_label_sets(path, log := ReadingLog())
    log.raise_problems()
    return label_sets


def source_for(recording: str, sources: Mapping[str, Source], path: Path, recordings: Sequence[str]) -> Source | None:
    """Return the one of `sources` that is about `recording`, or None.

    The keys are the names that the file at `path` uses. A name matches as a whole path, or else by its stem, if that is
    not ambiguous.
    """
    written = {name: Path(name.replace("\\", "/")) for name in sources}

    def is_about(name: str, audio: str) -> bool:
        return os.path.realpath(audio) in map(os.path.realpath, (written[name], path.parent / written[name]))

    stem = comparable_name(Path(recording).stem)
    own_stem = path.stem if len(sources) == 1 else ""
    namesakes = [
        name for name in sources if stem in map(comparable_name, (written[name].stem, written[name].name, own_stem))
    ]
    if exact := [name for name in namesakes if is_about(name, recording)]:
        return sources[exact[0]]
    rivals = [other for other in recordings if len(sources) == 1 or comparable_name(Path(other).stem) == stem]
    namesakes = [name for name in namesakes if not any(is_about(name, other) for other in rivals)]
    if namesakes and len(namesakes) + sum(comparable_name(Path(other).stem) == stem for other in rivals) > 2:
        raise FillerdetError(f"{path}: several recordings are named {Path(recording).stem}; give each with its folder")
    return sources[namesakes[0]] if namesakes else None


class Namesakes:
    """An index of a folder's files by the recording that each is named like. Earlier `suffixes` are preferred."""

    def __init__(self, folder: Path, suffixes: Sequence[str]) -> None:
        listed = (path for path in files_under(folder) if path.suffix.lower() in suffixes)
        self.files = [path for path in listed if not (is_review(path) or is_ratings(path))]
        self.suffixes, self.by_stem = suffixes, defaultdict(list)
        for file in self.files:
            name = Path(file.stem)
            self.by_stem[comparable_name(name.stem if is_media(name) else name.name)].append(file)

    def of(self, recording: Path) -> Path | None:
        """Return the file named like the recording, or None. Of several, take the one whose folders match best."""
        files = self.by_stem.get(comparable_name(recording.stem), [])
        shared = {file: len(set(file.resolve().parent.parts) & set(recording.resolve().parent.parts)) for file in files}
        nearest = [file for file in files if shared[file] == max(shared.values())]
        if len({file.parent for file in nearest}) > 1:
            raise FillerdetError(f"{recording}: its file could be {nearest[0]} or {nearest[-1]}")
        return min(nearest, key=lambda file: self.suffixes.index(file.suffix.lower()), default=None)
