"""Reading a folder of raw recordings, with any splits, speakers and transcripts in it."""

from collections import defaultdict
from dataclasses import dataclass
from pathlib import Path

from fillerdet.core.errors import FillerdetError, ManyErrors
from fillerdet.corpus.layouts import Layout
from fillerdet.formats.documents.cues import MARKUP
from fillerdet.formats.documents.opening import read_document
from fillerdet.formats.labels.marks import ReadingLog
from fillerdet.formats.table import read_table
from fillerdet.language.vocabulary import Vocabulary

TEXT_SUFFIXES = (".txt", ".lab", ".srt", ".vtt")

Cells = dict[str, str]


@dataclass(frozen=True)
class RawRecording:
    """A recording to label. `text` is its untimed transcript, or empty."""

    path: Path
    split: str
    source: str
    speaker: str
    text: str


def rows_by_recording(layout: Layout, stem: str, columns: dict[str, str]) -> dict[Path, list[Cells]]:
    """Read the table named `stem`, grouped by recording. `columns` maps each required column to its name in errors."""
    rows: dict[Path, list[Cells]] = defaultdict(list)
    if path := layout.named(stem):
        if not (table := read_table(path, prose=True)) or columns.keys() - table.units.keys():
            raise FillerdetError(f"{path}: needs a header with {' and '.join(columns.values())}")
        missing = {}
        for where, cells in table.rows:
            if audio := layout.finder.find(cells.get("file", ""), path, where):
                rows[audio.resolve()].append(cells)
            else:
                missing[cells.get("file", "")] = where
        if missing:
            raise ManyErrors([f"{where}: there is no recording {name!r}" for name, where in missing.items()])
    return rows


def raw_recordings(folder: Path) -> list[RawRecording]:
    if folder.is_file():
        raise FillerdetError(f"{folder}: give the folder that holds the recordings")
    layout = Layout(folder, Vocabulary(), ReadingLog())
    if not layout.media:
        raise FillerdetError(f"{folder}: the folder holds no audio or video files")
    listed = rows_by_recording(layout, "recordings", {"file": "file"})
    texts = {
        audio: [cells.get("label", "") for cells in rows]
        for audio, rows in rows_by_recording(layout, "transcripts", {"file": "file", "label": "text"}).items()
    }
    for path in layout.files:
        if path.suffix.lower() in TEXT_SUFFIXES and (audio := layout.namesake(path)):
            texts.setdefault(audio.resolve(), [MARKUP.sub("", cue.text) for cue in read_document(path).cues])

    recordings = []
    for path in layout.media:
        cells = listed.get(path.resolve(), [{}])[0]
        split = cells.get("split") or layout.split_by_folder(path)
        text = " ".join(texts.get(path.resolve(), ()))
        recordings.append(RawRecording(path, split, cells.get("source", ""), cells.get("speaker", ""), text))
    return recordings
