"""Reviewed recordings as a corpus: only what a person decided is a label."""

from collections.abc import Sequence
from pathlib import Path

from fillerdet.core.events import ACCEPTED, PENDING, ReviewItem
from fillerdet.core.labels import FILLERS, MAYBE, NONVERBAL, SPEECH
from fillerdet.corpus.types import Annotation
from fillerdet.formats.finder import AudioFinder
from fillerdet.formats.marks import Mark, ReadingLog
from fillerdet.formats.review import read_review


def meaning_of(item: ReviewItem) -> str:
    if item.status == ACCEPTED:
        return item.label
    # A rejected filler is no filler, but may have been a cough.
    return SPEECH if item.label == NONVERBAL else MAYBE + NONVERBAL


def with_reviews(
    annotations: Sequence[Annotation], paths: Sequence[Path], finder: AudioFinder, log: ReadingLog
) -> list[Annotation]:
    """A review outranks other labels of its recording, which are usually the result that it corrects."""
    by_audio = {annotation.path: annotation for annotation in annotations}
    for path in paths:
        review = read_review(path)
        if not (audio := finder.find(Path(review.path or "").name, path, str(path))):
            log.problems.append(f"{path}: there is no recording {Path(review.path or '').name!r}")
            continue
        decided = [item for item in review.items if item.status != PENDING]
        if not decided:
            log.note("Reviews with no decision yet, not read", path.name)
            continue
        if audio in by_audio:
            log.note("Recordings whose review is read in place of their other labels", audio.name)
        marks = [Mark(item.start, item.end, meaning_of(item), f"{path} event {item.id}") for item in decided]
        judged = FILLERS if any(item.label in FILLERS for item in decided) else ()
        by_audio[audio] = Annotation(path=audio, marks=marks, exhaustive=False, judged=judged)
    return list(by_audio.values())
