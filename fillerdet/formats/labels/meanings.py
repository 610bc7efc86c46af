"""Converting marks as they were written to validated events of known classes."""

from collections.abc import Collection, Iterator, Mapping, Sequence
from pathlib import Path
from statistics import median

from fillerdet.core.errors import FillerdetError
from fillerdet.core.events import Event
from fillerdet.core.intervals import bounds
from fillerdet.core.labels import FILLER_GROUP, SPEECH, UNSURE, group_of
from fillerdet.core.media import MediaInfo
from fillerdet.formats.labels.marks import LabelSet, Mark, Omission, ReadingLog
from fillerdet.formats.labels.tiers import TierKind, chosen_tiers
from fillerdet.language.vocabulary import DONE, Vocabulary

# Decoders differ this much on where a compressed file ends.
END_TOLERANCE_SECONDS = 0.1
LONGEST_TYPICAL_MARK_SECONDS = 30


def checked(marks: Sequence[Mark], duration: float, audio: Path, log: ReadingLog) -> Iterator[Mark]:
    limit = duration + END_TOLERANCE_SECONDS
    lengths = [mark.end - mark.start for mark in marks if mark.text.lower() not in (DONE, UNSURE, SPEECH)]
    if lengths and median(lengths) > LONGEST_TYPICAL_MARK_SECONDS:
        last = max(marks, key=lambda mark: mark.end)
        whole = all(mark.start % 1 == mark.end % 1 == 0 for mark in marks)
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
    is_phrase = len(text.split()) > 1 and not vocabulary.meaning(text)
    if kind in (TierKind.WORDS, TierKind.ENGLISH_WORDS) and not is_phrase:
        label = vocabulary.meaning_among_words(text, english=kind is TierKind.ENGLISH_WORDS)
        topic = Omission.POSSIBLE_WORD
    elif kind in (TierKind.WORDS, TierKind.ENGLISH_WORDS, TierKind.SENTENCES) and not vocabulary.meaning(text):
        label = (
            SPEECH
            if all(vocabulary.meaning_among_words(word, english=True) == SPEECH for word in text.split())
            else None
        )
        topic = Omission.SENTENCE
    else:
        label = vocabulary.meaning(text)
        topic = Omission.UNKNOWN_LABEL
    if label is None:
        log.note(topic, text[:40] or "(no text)")
    return label or UNSURE


def meanings(
    marks: Sequence[Mark], kinds: Mapping[str, TierKind], vocabulary: Vocabulary, log: ReadingLog
) -> list[tuple[Mark, str]]:
    """Return each mark with its class.

    If two marks label the same sound, the one on a tier of events is kept, or else the first.
    """
    ranked = sorted(marks, key=lambda mark: kinds[mark.tier] is not TierKind.EVENTS)
    kept: dict[int, tuple[Mark, str]] = {}
    latest: dict[tuple[str, str | None], int] = {}
    for rank, mark in sorted(enumerate(ranked), key=lambda pair: bounds(pair[1])):
        label = label_of(mark, kinds[mark.tier], vocabulary, log)
        kept[rank], key = (mark, label), (group_of(label), mark.speaker)
        if label in (*vocabulary.classes, FILLER_GROUP):
            other = latest.get(key)
            if other is not None and mark.overlap(ranked[other]) > max(mark.duration, ranked[other].duration) / 2:
                log.note("Events marked twice, counted once", label)
                del kept[max(rank, other)]
                rank = min(rank, other)
            latest[key] = rank
    return list(kept.values())


def events_in(label_set: LabelSet, recording: MediaInfo, classes: Collection[str], log: ReadingLog) -> list[Event]:
    """Convert a label set to events. On a tier of events, an unknown label is kept as it was written."""
    vocabulary, events = Vocabulary(classes=classes), []
    kinds = chosen_tiers([label_set], (), vocabulary, log)
    marks = [mark for mark in label_set.marks if mark.tier in kinds]
    marks = list(checked(marks, recording.duration, Path(recording.path or "the recording"), log))
    for mark, label in meanings(marks, kinds, vocabulary, log):
        is_unknown = label == UNSURE and not vocabulary.meaning(mark.text) and len(mark.text.split()) < 3
        if is_unknown and kinds[mark.tier] in (TierKind.EVENTS, TierKind.OTHER):
            label = mark.text.strip()
        elif label not in (*vocabulary.classes, FILLER_GROUP):
            continue
        end = min(mark.end, recording.duration)
        # A question mark is doubt, though on a tier of words it is only punctuation.
        is_doubted = "?" in mark.text and kinds[mark.tier] is TierKind.EVENTS
        if end > mark.start:
            confidence = min(mark.confidence, 0.5 if is_doubted else 1)
            events.append(Event(mark.start, end, label, confidence, speaker=mark.speaker))
        else:
            log.note(Omission.POINT, mark.where)
    log.raise_problems()
    return sorted(events)
