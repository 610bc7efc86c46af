"""Writing the labelled corpus, and the cache that lets a stopped run resume."""

import json
import shutil
from collections.abc import Callable, Mapping
from pathlib import Path

from fillerdet.core.events import Event
from fillerdet.core.labels import Span
from fillerdet.core.version import __version__
from fillerdet.formats.escaping import cell, delimited, path_cell
from fillerdet.formats.lists import CSV_HEADER
from fillerdet.labelling.labeller import Labels
from fillerdet.labelling.raw import RawRecording
from fillerdet.runtime.files import relative_path, write_whole
from fillerdet.runtime.resume import ResumeCache

RECORDINGS, WRITTEN, NOTICE, EVENTS = FILES = "recordings.csv", "written.csv", "LABELS.md", "events.csv"
RUN_FOLDER = ".unfinished-labels"
NOTICE_TEXT = f"""\
The labels in {EVENTS} are **model-labelled**, by `fillerdet label` {__version__}. No person has checked them.
`unsure` may be a filler or speech, and `maybe:nonverbal` may be a breath; training leaves that open.
{WRITTEN} has the places where a transcript wrote a filler. Paths lead from this folder to the recordings.
"""


class CorpusWriter:
    """Writes the corpus's tables. `settings` identifies the model and the method, for the cache."""

    def __init__(self, folder: Path, settings: str) -> None:
        self.folder, self.done = folder, ResumeCache(folder / RUN_FOLDER, __version__ + settings)

    def remembered(self, recording: RawRecording, label: Callable[[], Labels]) -> Labels:
        job = self.done.job(recording.path, recording.text)
        note = self.done.folder / job["audio"]
        if not self.done.is_done(note, job):
            duration, events, written = label()
            self.done.write(note, job, json.dumps([duration, [*map(list, events)], [*map(list, written)]]).encode())
        duration, stored_events, stored_written = json.loads(note.read_bytes())
        return Labels(duration, [Event(*event) for event in stored_events], [Span(*span) for span in stored_written])

    def write(self, labelled: Mapping[RawRecording, Labels]) -> None:
        tables: dict[str, list[tuple[str, ...]]] = {
            RECORDINGS: [("file", "split", "source", "speaker", "duration")],
            WRITTEN: [CSV_HEADER[:4]],
            EVENTS: [CSV_HEADER],
        }
        for recording, (duration, events, written) in labelled.items():
            file = path_cell(relative_path(recording.path.resolve(), self.folder.resolve()))
            given = map(cell, (recording.split, recording.source, recording.speaker))
            tables[RECORDINGS].append((file, *given, f"{duration:.3f}"))
            tables[WRITTEN] += [(file, f"{start:.3f}", f"{end:.3f}", label) for start, end, label in written]
            tables[EVENTS] += [
                (file, f"{event.start:.3f}", f"{event.end:.3f}", cell(event.label), f"{event.confidence:.3f}")
                for event in events
            ]
        for name in FILES:
            text = NOTICE_TEXT if name == NOTICE else delimited(tables[name])
            write_whole(self.folder / name, text.encode(errors="surrogateescape"))

    def forget(self) -> None:
        shutil.rmtree(self.folder / RUN_FOLDER)
