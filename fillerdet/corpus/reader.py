"""Reading a corpus, and converting its labels to validated spans of known classes."""

import re
from collections.abc import Collection, Iterable, Mapping
from pathlib import Path

from fillerdet.audio.media import MediaFile
from fillerdet.core.clock import SAMPLE_RATE
from fillerdet.core.errors import FillerdetError
from fillerdet.core.intervals import Interval, gaps
from fillerdet.core.labels import FILLER_GROUP, FILLERS, SPEECH, UNSURE, Span
from fillerdet.corpus.layouts import Layout
from fillerdet.corpus.types import Annotation, Corpus, Recording
from fillerdet.formats.labels.marks import ReadingLog
from fillerdet.formats.labels.meanings import END_TOLERANCE_SECONDS, checked, meanings
from fillerdet.formats.labels.tiers import TierKind, chosen_tiers
from fillerdet.language.vocabulary import DONE, Vocabulary
from fillerdet.runtime.files import StrPath

POINT_REACH_SECONDS = 0.5


def read_corpus(path: Path, vocabulary: Vocabulary | None = None, tiers: Collection[str] = ()) -> Corpus:
    vocabulary, log = vocabulary or Vocabulary(), ReadingLog()
    layout = Layout(path, vocabulary, log)
    annotations = layout.annotations()
    kinds = chosen_tiers(annotations, tiers, vocabulary, log) if annotations else {}
    recordings = []
    for annotation in annotations:
        if not annotation.tiers & kinds.keys():
            log.note("Recordings with none of the tiers read, left out", annotation.path.name)
            continue
        try:
            recordings.append(recording_from(annotation, kinds, vocabulary, log))
        except FillerdetError as error:
            log.problems.append(str(error))
    log.raise_problems()
    if not recordings:
        tiers_found = ", ".join(sorted({repr(name) for annotation in annotations for name in annotation.tiers}))
        raise FillerdetError(
            f"{path}: no tier holds events or words; the tiers are {tiers_found}. To read one, add --tier"
        )
    used = {span.label for recording in recordings for span in recording.spans}
    used |= {label for annotation in annotations for label in annotation.judged}
    labels = tuple(
        label for label in vocabulary.classes if label in used or (label in FILLERS and FILLER_GROUP in used)
    )
    return Corpus(layout.root, tuple(recordings), labels, log.notes)


def recording_from(
    annotation: Annotation, kinds: Mapping[str, TierKind], vocabulary: Vocabulary, log: ReadingLog
) -> Recording:
    marks = [mark for mark in annotation.marks if mark.tier in kinds]
    duration = duration_of(annotation.path, max((mark.end for mark in marks), default=0))
    spans = []
    for mark, label in meanings(list(checked(marks, duration, annotation.path, log)), kinds, vocabulary, log):
        if mark.start == mark.end and label != SPEECH:
            log.note("Points with no length, taken as unsure", mark.where)
            spans.append(
                Span(max(0, mark.start - POINT_REACH_SECONDS), min(duration, mark.end + POINT_REACH_SECONDS), UNSURE)
            )
        elif label != SPEECH or not annotation.exhaustive:
            spans.append(Span(mark.start, min(mark.end, duration), label))

    done = sorted(span for span in spans if span.label == DONE)
    if not annotation.exhaustive:
        done = sorted(spans)
    elif done:
        log.note("Recordings used only where marked as done", annotation.path.name)
    elif annotation.extent and annotation.extent.duration < duration - END_TOLERANCE_SECONDS:
        log.note("Recordings used only as far as their label file reaches", annotation.path.name)
        done = [Span(annotation.extent.start, annotation.extent.end, DONE)]
    spans = [span for span in spans if span.label not in (DONE, SPEECH)]
    if done or not annotation.exhaustive:
        spans += [Span(gap.start, gap.end, UNSURE) for gap in gaps(done, Interval(0, duration))]
    written = tuple(Span(mark.start, mark.end, mark.text) for mark in annotation.written)
    speakers = tuple(sorted(annotation.speakers))
    return Recording(
        annotation.path, duration, tuple(sorted(spans)), annotation.split, annotation.source, speakers, written
    )


def duration_of(audio: Path, last_mark: float) -> float:
    with MediaFile(audio) as media:
        # FFmpeg only estimates some files' length, so decode before calling a label wrong.
        if media.expected_seconds and last_mark <= media.expected_seconds + END_TOLERANCE_SECONDS:
            return media.expected_seconds
        return sum(block.shape[1] for block in media.blocks()) / SAMPLE_RATE


def listed(values: str | Iterable[str]) -> list[str]:
    """Return a list of names, which may be given one by one or separated by commas."""
    return [
        item.strip()
        for value in ([values] if isinstance(values, str) else values)
        for item in re.split("[,;]", value)
        if item.strip()
    ]


def open_corpus(
    path: StrPath, mapping: Mapping[str, str] | None, classes: Iterable[str], tiers: str | Iterable[str]
) -> Corpus:
    """Read a corpus with the options that `train` and `evaluate` share."""
    return read_corpus(Path(path), Vocabulary(mapping, classes), [tiers] if isinstance(tiers, str) else list(tiers))
