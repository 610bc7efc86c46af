"""Reading reviewed recordings as a corpus. Only the reviewer's decisions are labels."""

from collections.abc import Sequence
from pathlib import Path

from fillerdet.core.events import ACCEPTED, Event
from fillerdet.core.labels import DELETION, FILLERS, MAYBE, NONVERBAL, RETAKE, SPEECH
from fillerdet.corpus.types import Annotation
from fillerdet.formats.labels.audio_finder import AudioFinder
from fillerdet.formats.labels.marks import Mark, ReadingLog
from fillerdet.formats.stored.review import read_review


def meaning_of(event: Event) -> str:
    if event.status == ACCEPTED:
        return event.label
    # A rejected filler is no filler, but may have been a cough.
    return SPEECH if event.label == NONVERBAL else MAYBE + NONVERBAL


def with_reviews(
    annotations: Sequence[Annotation], paths: Sequence[Path], finder: AudioFinder, log: ReadingLog
) -> list[Annotation]:
    """Add the reviews to the annotations. A review replaces its recording's other labels, which it usually corrects."""
    by_audio = {annotation.path: annotation for annotation in annotations}
    for path in paths:
        review = read_review(path)
        if not (audio := finder.find(Path(review.path or "").name, path, str(path))):
            log.problems.append(f"{path}: there is no recording {Path(review.path or '').name!r}")
            continue
        # Deleted words and retakes are an editor's choice, and say nothing of the sounds in them.
        decided = [event for event in review.decisions if event.label not in (DELETION, RETAKE)]
        if not decided:
            log.note("Reviews with no decision yet, not read", path.name)
            continue
        if audio in by_audio:
            log.note("Recordings whose review is read in place of their other labels", audio.name)
        marks = [Mark(event.start, event.end, meaning_of(event), f"{path} event {event.id}") for event in decided]
        judged = FILLERS if any(event.label in FILLERS for event in decided) else ()
        by_audio[audio] = Annotation(path=audio, marks=marks, exhaustive=False, judged=judged)
    return list(by_audio.values())
