"""From what was written about recordings to checked spans of known classes."""

from collections.abc import Collection, Iterator, Mapping, Sequence
from pathlib import Path
from statistics import median

from fillerdet.audio.media import MediaFile
from fillerdet.core.clock import SAMPLE_RATE
from fillerdet.core.errors import FillerdetError, ManyErrors
from fillerdet.core.intervals import Interval, gaps
from fillerdet.core.labels import FILLER_GROUP, FILLERS, SPEECH, UNSURE, Span, group_of
from fillerdet.corpus.layouts import Layout
from fillerdet.corpus.types import Annotation, Corpus, Recording
from fillerdet.formats.marks import Mark, ReadingLog
from fillerdet.formats.tiers import TierKind, chosen_tiers
from fillerdet.text.vocabulary import DONE, Vocabulary

# Decoders differ this much on where a compressed file ends.
END_TOLERANCE_SECONDS = 0.1
POINT_REACH_SECONDS = 0.5
LONGEST_TYPICAL_MARK_SECONDS = 30


def read_corpus(path: Path, vocabulary: Vocabulary | None = None, tiers: Collection[str] = ()) -> Corpus:
    vocabulary, log = vocabulary or Vocabulary(), ReadingLog()
    layout = Layout(path, vocabulary, log)
    annotations = layout.annotations()
    kinds = chosen_tiers(annotations, tiers, vocabulary, log) if annotations else {}
    recordings = []
    for annotation in annotations:
        if not annotation.tiers & kinds.keys():
            log.note("Recordings with none of the tiers read, left out", annotation.audio.name)
            continue
        try:
            recordings.append(recording_from(annotation, kinds, vocabulary, log))
        except FillerdetError as error:
            log.problems.append(str(error))
    if log.problems:
        raise ManyErrors(log.problems)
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
    duration = duration_of(annotation.audio, max((mark.end for mark in marks), default=0))
    spans = []
    # Event tiers come first, so that theirs is the span kept where two tiers mark one sound.
    for mark in sorted(
        checked(marks, duration, annotation.audio, log), key=lambda each: kinds[each.tier] is not TierKind.EVENTS
    ):
        label = label_of(mark, kinds[mark.tier], vocabulary, log)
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
        log.note("Recordings used only where marked as done", annotation.audio.name)
    elif annotation.extent and annotation.extent[1] - annotation.extent[0] < duration - END_TOLERANCE_SECONDS:
        log.note("Recordings used only as far as their label file reaches", annotation.audio.name)
        done = [Span(*annotation.extent, DONE)]
    spans = without_repeats([span for span in spans if span.label not in (DONE, SPEECH)], vocabulary, log)
    if done or not annotation.exhaustive:
        spans += [Span(gap.start, gap.end, UNSURE) for gap in gaps(done, Interval(0, duration))]
    written = tuple(Span(mark.start, mark.end, mark.text) for mark in annotation.written)
    speakers = tuple(sorted(annotation.speakers))
    return Recording(
        annotation.audio, duration, tuple(sorted(spans)), annotation.split, annotation.source, speakers, written
    )


def duration_of(audio: Path, last_mark: float) -> float:
    with MediaFile(audio) as media:
        # FFmpeg only estimates some files' length, so decode before calling a label wrong.
        if media.expected_seconds and last_mark <= media.expected_seconds + END_TOLERANCE_SECONDS:
            return media.expected_seconds
        return sum(block.shape[1] for block in media.blocks()) / SAMPLE_RATE


def checked(marks: Sequence[Mark], duration: float, audio: Path, log: ReadingLog) -> Iterator[Mark]:
    limit = duration + END_TOLERANCE_SECONDS
    lengths = [mark.end - mark.start for mark in marks if mark.text.lower() not in (DONE, UNSURE, SPEECH)]
    if lengths and median(lengths) > LONGEST_TYPICAL_MARK_SECONDS:
        last = max(marks, key=lambda mark: mark.end)
        whole = all(mark.start.is_integer() and mark.end.is_integer() for mark in marks)
        if last.end / 1000 <= limit and (whole or last.end > limit):
            raise FillerdetError(
                f"{last.where}: {last.start:g} to {last.end:g} look like milliseconds; give times in seconds"
            )
    for mark in marks:
        if mark.start < 0:
            log.problems.append(f"{mark.where}: the start, {mark.start:g}, is negative")
        elif mark.end < mark.start:
            log.problems.append(f"{mark.where}: the end, {mark.end:g}, is before the start, {mark.start:g}")
        elif mark.end > limit:
            log.problems.append(
                f"{mark.where}: {mark.end:g} is past the end of {audio.name}, which lasts {duration:.2f} s"
            )
        else:
            yield mark


def label_of(mark: Mark, kind: TierKind, vocabulary: Vocabulary, log: ReadingLog) -> str:
    text = mark.text.strip()
    if kind in (TierKind.WORDS, TierKind.ENGLISH_WORDS):
        label = vocabulary.meaning_among_words(text, english=kind is TierKind.ENGLISH_WORDS)
        topic = "May be words, so taken as unsure (decide with --map er=uh or --map er=speech)"
    elif kind is TierKind.SENTENCES and not vocabulary.meaning(text):
        label = (
            SPEECH
            if all(vocabulary.meaning_among_words(word, english=True) == SPEECH for word in text.split())
            else None
        )
        topic = "Sentences with a filler somewhere in them, taken as unsure"
    else:
        label = vocabulary.meaning(text)
        topic = "Labels not mapped, taken as unsure (see --map and --classes)"
    if label is None:
        log.note(topic, text[:40] or "(no text)")
    return label or UNSURE


def without_repeats(spans: Sequence[Span], vocabulary: Vocabulary, log: ReadingLog) -> list[Span]:
    """Keeps the earliest listed of the events that mark one sound."""
    kept = []
    latest: dict[str, tuple[int, Span]] = {}
    for rank, span in sorted(enumerate(spans), key=lambda pair: pair[1]):
        group = group_of(span.label)
        if span.label not in (*vocabulary.classes, FILLER_GROUP):
            kept.append(span)
            continue
        if group in latest:
            other_rank, other = latest[group]
            if min(other.end, span.end) - span.start > max(other.end - other.start, span.end - span.start) / 2:
                log.note("Events marked twice, counted once", span.label)
                latest[group] = min((other_rank, other), (rank, span))
                continue
            kept.append(other)
        latest[group] = rank, span
    return kept + [span for _, span in latest.values()]
