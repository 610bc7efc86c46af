"""Reading results, reviews and label files as detections."""

import os
from collections.abc import Sequence
from dataclasses import replace
from pathlib import Path

from fillerdet.audio.finding import is_media
from fillerdet.core.clock import SAMPLE_RATE
from fillerdet.core.errors import FillerdetError
from fillerdet.core.labels import FILLERS, SPOKEN_LABELS
from fillerdet.core.media import MediaInfo
from fillerdet.formats.labels.audio_finder import AudioFinder
from fillerdet.formats.labels.files import checked_label_sets
from fillerdet.formats.labels.marks import LabelSet, ReadingLog
from fillerdet.formats.labels.meanings import events_in
from fillerdet.formats.stored.result import is_result, read_result
from fillerdet.formats.stored.review import Review, is_review, read_review
from fillerdet.results.detection import Detection
from fillerdet.runtime.files import StrPath

EventSource = Review | Detection | LabelSet


def read_event_sources(path: Path) -> Sequence[EventSource]:
    """Read a review, a result or a label file. Returns one item for each recording that it covers."""
    if is_review(path):
        return [read_review(path)]
    if is_result(path):
        return read_result(path)
    if is_media(path) or not (label_sets := checked_label_sets(path)):
        raise FillerdetError(f"{path}: not a result, a review, or labels with a start, an end and a label")
    return label_sets


def probed(path: StrPath) -> MediaInfo:
    """Return a recording's properties without decoding it. For some formats, the duration is FFmpeg's estimate."""
    from fillerdet.audio.media import MediaFile  # Results need no FFmpeg.

    with MediaFile(path) as media:
        return media.info(
            round(media.expected_seconds or sum(block.shape[1] for block in media.blocks()) / SAMPLE_RATE, 3)
        )


def labelled_detection(label_set: LabelSet, media: MediaInfo) -> Detection:
    events = events_in(label_set, media, SPOKEN_LABELS, ReadingLog())
    labels = tuple(dict.fromkeys([*FILLERS, *(event.label for event in events)]))
    speakers = tuple(dict.fromkeys(event.speaker for event in events if event.speaker))
    return Detection(**media.facts, events=tuple(events), labels=labels, speakers=speakers)


def load(path: StrPath, audio: StrPath | None = None) -> list[Detection]:
    """Read a result, a review or any label file. It gives a Detection for each recording in it.

    audio: the recording that a label file is about. By default the one that it names, or is named like.
    """
    if not isinstance(path, str | os.PathLike):
        raise FillerdetError(f"load takes a path, not {type(path).__name__}")
    sources = read_event_sources(path := Path(path))
    if not (label_sets := [source for source in sources if isinstance(source, LabelSet)]):
        stored = (source.detection if isinstance(source, Review) else source for source in sources)
        return [
            replace(detection, path=os.fspath(audio)) if audio and len(sources) == 1 else detection
            for detection in stored
            if isinstance(detection, Detection)
        ]
    if audio and len(label_sets) > 1:
        raise FillerdetError(f"{path}: is about {len(label_sets)} recordings, so it takes no --audio")
    finder = AudioFinder(sorted(filter(is_media, path.parent.iterdir())))
    detections = []
    for label_set in label_sets:
        names = filter(None, (label_set.audio, path.stem if len(label_sets) == 1 else ""))
        found = audio or next(filter(None, (finder.find(name, path, str(path)) for name in names)), None)
        last = max((part.end for part in (*label_set.marks, label_set.extent) if part), default=0)
        media = probed(found) if found else MediaInfo(label_set.audio or path.stem, last)
        detections.append(labelled_detection(label_set, media))
    return detections
