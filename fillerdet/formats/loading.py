"""Results, reviews and label files as detections."""

import os
from collections.abc import Collection
from dataclasses import replace
from pathlib import Path

from fillerdet.audio.finding import is_media
from fillerdet.core.clock import SAMPLE_RATE
from fillerdet.core.errors import FillerdetError
from fillerdet.core.events import Detection
from fillerdet.core.files import StrPath
from fillerdet.core.labels import FILLERS, WORD_LABELS
from fillerdet.core.media import MediaInfo
from fillerdet.formats.finder import AudioFinder
from fillerdet.formats.label_files import read_label_sets
from fillerdet.formats.marks import LabelSet, ReadingLog
from fillerdet.formats.meanings import events_in
from fillerdet.formats.result import is_result, read_result
from fillerdet.formats.review import is_review, read_review

EVENTS_NEEDED = "not a result, a review, or labels with a start, an end and a label"


def probed(path: StrPath) -> MediaInfo:
    """Without decoding, so some files' length is only FFmpeg's estimate."""
    from fillerdet.audio.media import MediaFile  # Results need no FFmpeg.

    with MediaFile(path) as media:
        return media.info(
            round(media.expected_seconds or sum(block.shape[1] for block in media.blocks()) / SAMPLE_RATE, 3)
        )


def labelled_detection(label_set: LabelSet, media: MediaInfo, classes: Collection[str], log: ReadingLog) -> Detection:
    events = events_in(label_set, media, classes, log)
    labels = tuple(dict.fromkeys([*FILLERS, *(event.label for event in events)]))
    speakers = tuple(dict.fromkeys(event.speaker for event in events if event.speaker))
    return Detection(**media.facts, events=tuple(events), labels=labels, speakers=speakers)


def load(path: StrPath, audio: StrPath | None = None) -> list[Detection]:
    """Read a result, a review or any label file. It gives a Detection for each recording in it.

    audio: the recording that a label file is about. By default the one that it names, or is named like.
    """
    if not isinstance(path, str | os.PathLike):
        raise FillerdetError(f"load takes a path, not {type(path).__name__}")
    path, log = Path(path), ReadingLog()
    if is_review(path) or is_result(path):
        detections = [read_review(path).detection] if is_review(path) else read_result(path)
        return (
            [replace(detection, path=os.fspath(audio)) for detection in detections]
            if audio and len(detections) == 1
            else detections
        )
    if is_media(path) or not (label_sets := read_label_sets(path, log)):
        raise FillerdetError(f"{path}: {EVENTS_NEEDED}")
    if audio and len(label_sets) > 1:
        raise FillerdetError(f"{path}: is about {len(label_sets)} recordings, so it takes no --audio")
    finder = AudioFinder(sorted(filter(is_media, path.parent.iterdir())))
    detections = []
    for label_set in label_sets:
        names = filter(None, (label_set.audio, path.stem if len(label_sets) == 1 else ""))
        found = audio or next(filter(None, (finder.find(name, path, str(path)) for name in names)), None)
        last = max((part.end for part in (*label_set.marks, label_set.extent) if part), default=0)
        media = probed(found) if found else MediaInfo(label_set.audio or path.stem, last)
        detections.append(labelled_detection(label_set, media, WORD_LABELS, log))
    return detections
