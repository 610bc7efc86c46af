"""Labelling a folder of raw recordings."""

import math
from functools import partial
from pathlib import Path

from fillerdet.core.errors import FillerdetError, OnError, passed_to, reraise
from fillerdet.core.events import Event
from fillerdet.detection.detector import Detector
from fillerdet.labelling.labeller import DOUBTFUL, labels_of
from fillerdet.labelling.output import FILES, RECORDINGS, CorpusWriter
from fillerdet.labelling.raw import raw_recordings
from fillerdet.methods.candidates.method import DEFAULT_WHISPER
from fillerdet.methods.crnn.model import Model
from fillerdet.runtime.files import StrPath, check_not_input
from fillerdet.runtime.progress import OnNote, OnProgress, ignore


def label(
    corpus: StrPath,
    output: StrPath,
    *,
    model: Model | StrPath | None = None,
    transcript: StrPath | None = None,
    recogniser: StrPath | None = None,
    listener: StrPath | None = None,
    overwrite: bool = False,
    on_progress: OnProgress = ignore,
    on_note: OnNote = ignore,
    on_error: OnError = reraise,
) -> dict[Path, list[Event]]:
    """Label a folder of raw recordings by model, as a corpus to train on. Returns each recording's labels.

    Call it again to resume. The options are those of `detect`, but `listener` is on by default even with a transcript.
    """
    recordings, folder = raw_recordings(Path(corpus)), Path(output)
    if not overwrite and (taken := [name for name in FILES if (folder / name).exists()]):
        raise FillerdetError(f"{folder}: holds {taken[0]}; choose another folder, or add --overwrite to replace it")
    for name in FILES:
        check_not_input(folder / name, [Path(corpus, RECORDINGS)])
    detector = Detector("all", DOUBTFUL, model, "candidates", transcript, recogniser, listener or DEFAULT_WHISPER)
    detector.prepare([str(recording.path) for recording in recordings], on_note, on_progress)
    on_note(
        f"Labelling {len(recordings)} recordings, {sum(bool(recording.text) for recording in recordings)} with a "
        "transcript"
    )

    def on_seconds(number: int, seconds: float, expected: float) -> None:
        on_progress(recordings[number].path.name, (number + min(1, seconds / (expected or math.inf))) / len(recordings))

    writer, labelled = CorpusWriter(folder, detector.fingerprint), {}
    for number, recording in enumerate(recordings):
        with passed_to(on_error):
            labelled[recording] = writer.remembered(
                recording, partial(labels_of, recording, detector, partial(on_seconds, number))
            )
    if labelled:
        writer.write(labelled)
    if len(labelled) == len(recordings):
        writer.forget()
    return {recording.path: labels.events for recording, labels in labelled.items()}
