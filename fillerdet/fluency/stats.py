"""The `stats` function: a table with a row for each recording and speaker."""

import json
from collections.abc import Iterable, Sequence
from itertools import groupby
from statistics import fmean, median
from typing import Any

from fillerdet.core.errors import OnError, reraise
from fillerdet.core.intervals import total_duration
from fillerdet.detection.detector import Detector
from fillerdet.detection.recordings import Recordings
from fillerdet.fluency.figures import Fluency, fluencies
from fillerdet.formats.escaping import DELIMITERS, aligned, one_line, records_as_csv
from fillerdet.language.written_fillers import split_words_and_fillers
from fillerdet.prosody.committee import load_committee
from fillerdet.results.detection import Detection
from fillerdet.runtime.files import StrPath
from fillerdet.runtime.progress import OnNote, OnProgress, ignore
from fillerdet.runtime.stored import StoredFormat

Record = dict[str, Any]


def stats(
    audio: StrPath | Iterable[StrPath],
    *,
    events: StrPath | Detection | Iterable[StrPath | Detection] = (),
    conversation: bool | None = None,
    hesitation_model: StrPath | None = None,
    on_progress: OnProgress = ignore,
    on_note: OnNote = ignore,
    on_error: OnError = reraise,
    **detection: Any,
) -> list[Record]:
    """Return a row of counts, rates and pauses for each recording and speaker, for `pandas.DataFrame`.

    audio: files or folders. Tracks of one conversation count each filler once.
    events, conversation, on_error: as for `cut`.
    hesitation_model: a folder that `train` wrote for the task "hesitation". By default the bundled committee.
    detection: `labels`, `threshold`, `speakers`, `transcript` and the other options of `detect`.
    """
    recordings = Recordings(
        audio,
        Detector.from_options(detection),
        events=events,
        conversation=conversation,
        on_note=on_note,
        on_error=on_error,
    )
    labels, committee = recordings.detector.labels, load_committee(hesitation_model)
    return [
        record_of(fluency, labels)
        for group in recordings.conversations(on_progress)
        for fluency in fluencies(group, committee)
    ]


def record_of(fluency: Fluency, labels: Sequence[str]) -> Record:
    """Return one speaker's row. A figure that is undefined is None."""
    detection = fluency.detection
    fillers = fluency.fillers
    pauses = [pause.duration for pause in fluency.pauses]
    words = (
        None
        if detection.words is None
        else sum(len(word.text.split()) for word in split_words_and_fillers(detection.words)[0])
    )
    record = {
        "file": detection.path,
        "speaker": fluency.speaker,
        "recording_seconds": detection.duration,
        "speech_seconds": fluency.speech_seconds,
        **{label: detection.counts.get(label, 0) for label in labels},
        "fillers": len(fillers),
        "fillers_per_speech_minute": fluency.per_minute,
        "fillers_per_recording_minute": 60 * len(fillers) / detection.duration if detection.duration else None,
        "filler_seconds": total_duration(fillers),
        "mean_filler_seconds": fmean(event.duration for event in fillers) if fillers else None,
        "pauses": len(pauses),
        "median_pause_seconds": median(pauses) if pauses else None,
        "longest_pause_seconds": max(pauses, default=None),
        "longest_fluent_run_seconds": fluency.longest_fluent_run and fluency.longest_fluent_run.duration,
        "mean_hesitation": fluency.hesitation,
        "words": words,
        "fillers_per_100_words": 100 * len(fillers) / words if words else None,
    }
    return {name: round(value, 3) if isinstance(value, float) else value for name, value in record.items()}


def stats_text(records: Sequence[Record], format: str) -> str:
    if format == "json":
        return json.dumps(StoredFormat("stats", 1).header | {"rows": records}, indent=2) + "\n"
    if format in DELIMITERS:
        return records_as_csv(list(records[0]), records, DELIMITERS[format])
    sections = []
    for file, group in groupby(records, key=lambda record: record["file"]):
        speakers = list(group)
        names = [
            name for name in speakers[0] if name != "file" and any(record[name] is not None for record in speakers)
        ]
        rows = [[f"  {name.replace('_', ' ')}", *(shown(record[name]) for record in speakers)] for name in names]
        sections.append(f"{one_line(file)}\n{aligned(rows)}\n")
    return "\n".join(sections)


def shown(value: object) -> str:
    return "-" if value is None else f"{value:.2f}" if isinstance(value, float) else str(value)
