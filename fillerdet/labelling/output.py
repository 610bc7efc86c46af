"""The corpus that labelling writes, and the notes that let a stopped run go on."""

import hashlib
import json
import os
import shutil
from collections.abc import Callable, Mapping
from dataclasses import astuple
from pathlib import Path

from fillerdet import __version__
from fillerdet.core.events import Event
from fillerdet.core.files import write_whole
from fillerdet.core.labels import Span
from fillerdet.formats.escaping import cell, delimited, path_cell
from fillerdet.formats.lists import CSV_HEADER
from fillerdet.labelling.labeller import Labels
from fillerdet.labelling.raw import RawRecording

RECORDINGS, WRITTEN, NOTICE, EVENTS = FILES = "recordings.csv", "written.csv", "LABELS.md", "events.csv"
RUN_FOLDER = ".unfinished-labels"
NOTICE_TEXT = f"""\
The labels in {EVENTS} are **model-labelled**, by `fillerdet label` {__version__}. No person has checked them.
`unsure` may be a filler or speech, and `maybe:nonverbal` may be a breath; training leaves that open.
{WRITTEN} has the places where a transcript wrote a filler. Paths lead from this folder to the recordings.
"""


class CorpusWriter:
    """`settings` stands for the model and the method."""

    def __init__(self, folder: Path, settings: str) -> None:
        self.folder, self.settings = folder, settings

    def remembered(self, recording: RawRecording, label: Callable[[], Labels]) -> Labels:
        status = recording.path.stat()
        job = (__version__, self.settings, recording.path.resolve(), status.st_size, status.st_mtime_ns, recording.text)
        note = self.folder / RUN_FOLDER / hashlib.sha256(repr(job).encode()).hexdigest()[:32]
        if not note.exists():
            duration, events, written = label()
            write_whole(note, json.dumps([duration, [*map(astuple, events)], [*map(astuple, written)]]).encode())
        duration, stored_events, stored_written = json.loads(note.read_bytes())
        return Labels(duration, [Event(*each) for each in stored_events], [Span(*each) for each in stored_written])

    def write(self, labelled: Mapping[RawRecording, Labels]) -> None:
        tables: dict[str, list[tuple[str, ...]]] = {
            RECORDINGS: [("file", "split", "source", "speaker", "duration")],
            WRITTEN: [CSV_HEADER[:4]],
            EVENTS: [CSV_HEADER],
        }
        for recording, (duration, events, written) in labelled.items():
            file = path_cell(Path(os.path.relpath(recording.path.resolve(), self.folder.resolve())).as_posix())
            given = map(cell, (recording.split, recording.source, recording.speaker))
            tables[RECORDINGS].append((file, *given, f"{duration:.3f}"))
            tables[WRITTEN] += [(file, f"{start:.3f}", f"{end:.3f}", label) for start, end, label in written]
            tables[EVENTS] += [
                (file, f"{each.start:.3f}", f"{each.end:.3f}", cell(each.label), f"{each.confidence:.3f}")
                for each in events
            ]
        for name in FILES:
            text = NOTICE_TEXT if name == NOTICE else delimited(tables[name])
            write_whole(self.folder / name, text.encode(errors="surrogateescape"))

    def forget(self) -> None:
        shutil.rmtree(self.folder / RUN_FOLDER)
