"""Events that the user gives: results, reviews or label files, each matched to its recording."""

import re
from collections.abc import Collection, Sequence
from dataclasses import replace
from pathlib import Path

from fillerdet.core.errors import FillerdetError, ManyErrors
from fillerdet.core.events import Detection, Event, ReviewItem
from fillerdet.core.files import StrPath
from fillerdet.core.labels import FILLER_GROUP
from fillerdet.core.media import MediaInfo
from fillerdet.core.progress import OnNote
from fillerdet.detection.outline import check_review_fits, check_same_length
from fillerdet.detection.tracks import Track
from fillerdet.formats.label_files import read_label_sets, source_for
from fillerdet.formats.loading import EVENTS_NEEDED
from fillerdet.formats.marks import LabelSet, ReadingLog
from fillerdet.formats.meanings import events_in
from fillerdet.formats.result import is_result, read_result
from fillerdet.formats.review import Review, is_review, read_review

Source = Review | Detection | LabelSet


def sources_in(path: Path) -> dict[str, Source]:
    """By the name that the file gives each recording."""
    if is_review(path) or is_result(path):
        stored: Sequence[Review | Detection] = [read_review(path)] if is_review(path) else read_result(path)
        return {source.path or "": source for source in stored}
    log = ReadingLog()
    label_sets = read_label_sets(path, log)
    if log.problems:
        raise ManyErrors(log.problems)
    if not label_sets:
        raise FillerdetError(f"{path}: {EVENTS_NEEDED}")
    return {label_set.audio: label_set for label_set in label_sets}


class GivenEvents:
    def __init__(self, given: Sequence[StrPath | Detection], recordings: Sequence[str]) -> None:
        self.files = [Path(source) for source in given if not isinstance(source, Detection)]
        self.sources: dict[str, tuple[Path, Source]] = {}
        for source in given:
            path = Path("the detection" if isinstance(source, Detection) else source)
            found = {source.path or "": source} if isinstance(source, Detection) else sources_in(path)
            matched = {audio: own for audio in recordings if (own := source_for(audio, found, path, recordings))}
            # A lone file needs no name to match, if it has none or can show its length to be right.
            if not matched and len(found) == len(recordings) == 1:
                ((name, own),) = found.items()
                matched = {} if name and isinstance(own, LabelSet) else {recordings[0]: own}
            if not matched:
                names = ", ".join(Path(name or path).name for name in list(found)[:3])
                raise FillerdetError(f"{path}: is about {names or 'nothing'}, which is not among the recordings")
            for audio, own in matched.items():
                if audio in self.sources:
                    raise FillerdetError(f"{path}: {self.sources[audio][0]} already gives the events of {audio}")
                self.sources[audio] = path, own

    def items(self, track: Track, known: Collection[str], on_note: OnNote) -> list[ReviewItem]:
        """`known` are the labels that mean something to us."""
        if track.path not in self.sources:
            on_note(f"{track.path}: no events are given for it")
            return []
        path, source = self.sources[track.path]
        if isinstance(source, LabelSet):
            # What was exported as doubtful stays so, though the method that found it had a higher threshold than ours.
            if doubts := [mark.confidence for mark in source.marks if mark.is_doubted]:
                least = max(track.detection.cut_thresholds.get(FILLER_GROUP, 0), min(1, max(doubts) + 0.01))
                track.detection = track.detection.with_stored_thresholds({FILLER_GROUP: least})
            return [*map(ReviewItem.of, labelled_events(source, path, track.detection, known, on_note))]
        track.detection = track.detection.with_stored_thresholds(source.cut_thresholds)
        if isinstance(source, Review):
            check_review_fits(path, source, track)
            return list(source.items)
        check_same_length(path, source.duration, track)
        track.detection = replace(track.detection, words=track.detection.words or source.words)
        return [*map(ReviewItem.of, source.events)]


def labelled_events(
    label_set: LabelSet, path: Path, media: MediaInfo, known: Collection[str], on_note: OnNote
) -> list[Event]:
    log = ReadingLog()
    events = events_in(label_set, media, known, log)
    understood = [event for event in events if event.label in (*known, FILLER_GROUP)]
    left_out = {
        topic: examples for topic, examples in log.notes.items() if re.search("unsure|not read|no length", topic)
    }
    lines = [
        f"{re.split(r', | [(]', topic)[0].lower()}: {', '.join(list(examples)[:8])}"
        for topic, examples in left_out.items()
    ]
    has_words = any(example.endswith("words)") for example in log.notes.get("Tiers read", ()))
    if lines and not understood and not has_words:
        raise FillerdetError(f"{path}: has no event that is one of {', '.join(known)}; {'; '.join(lines)}")
    for line in lines:
        on_note(f"{path}: not used: {line}")
    return understood
