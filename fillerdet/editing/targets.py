"""Which events to cut: from a result, a review, or a label file."""

from collections.abc import Callable, Collection, Mapping, Sequence
from pathlib import Path

from fillerdet.core.errors import FillerdetError, ManyErrors
from fillerdet.core.events import Event
from fillerdet.core.labels import FILLER_GROUP, group_of
from fillerdet.corpus.reader import recording_from
from fillerdet.corpus.types import Annotation
from fillerdet.crnn.spans import SpanRule
from fillerdet.editing.plan import Target
from fillerdet.formats.label_sets import label_set_for, read_label_sets
from fillerdet.formats.marks import LabelSet, ReadingLog
from fillerdet.formats.review import ACCEPTED, REJECTED, Review, is_review, read_review
from fillerdet.formats.tiers import chosen_tiers
from fillerdet.text.vocabulary import Vocabulary

SAME_LENGTH_SECONDS = 0.5

Source = LabelSet | Review


def sure_enough(
    targets: Sequence[Target], rules: Mapping[str, SpanRule], threshold: float | None
) -> tuple[list[Target], list[Event]]:
    """Those to cut, and the events that are too doubtful to cut unheard."""

    def is_sure(target: Target) -> bool:
        rule = rules.get(group_of(target.event.label), SpanRule())
        return target.accepted or target.event.confidence >= (rule.cut_threshold if threshold is None else threshold)

    return [each for each in targets if is_sure(each)], [each.event for each in targets if not is_sure(each)]


def review_targets(review: Review, labels: Collection[str]) -> list[Target]:
    return [
        Target(item.event, item.status == ACCEPTED)
        for item in review.items
        if item.status != REJECTED and item.label in labels
    ]


class EventFiles:
    """The files given with --events, each label_set in them matched to its recording."""

    def __init__(self, paths: Sequence[Path], recordings: Sequence[str]) -> None:
        self.log = ReadingLog()
        self.sources: dict[str, tuple[Path, Source]] = {}
        for path in paths:
            found: Sequence[Source] = [read_review(path)] if is_review(path) else read_label_sets(path, self.log)
            if not found:
                raise FillerdetError(f"{path}: not a result, a review, or labels with a start, an end and a label")
            matched = {each: source for each in recordings if (source := label_set_for(each, found, path, recordings))}
            # A lone file needs no name to match, if it has none or can show its length to be right.
            if not matched and len(found) == len(recordings) == 1 and (not found[0].audio or found[0].duration):
                matched = {recordings[0]: found[0]}
            if not matched:
                names = ", ".join(Path(each.audio or path).name for each in found[:3])
                raise FillerdetError(f"{path}: is about {names}, which is not among the recordings to cut")
            for owner, source in matched.items():
                if owner in self.sources:
                    raise FillerdetError(f"{path}: {self.sources[owner][0]} already gives the events of {owner}")
                self.sources[owner] = path, source

    def targets(
        self, recording: str, duration: float, labels: Collection[str], say: Callable[[str], None]
    ) -> list[Target]:
        if recording not in self.sources:
            say(f"{recording}: no events are given for it")
            return []
        path, source = self.sources[recording]
        check_same_length(path, source.duration or duration, recording, duration)
        if isinstance(source, Review):
            return review_targets(source, labels)
        annotation, vocabulary = Annotation(Path(recording), source.marks, source.tiers), Vocabulary(classes=labels)
        kinds = chosen_tiers([annotation], (), vocabulary, self.log)
        spans = recording_from(annotation, kinds, vocabulary, self.log).spans
        if self.log.problems:
            raise ManyErrors(self.log.problems)
        for topic, examples in self.log.notes.items():
            if "unsure" in topic or "not read" in topic:
                say(f"{path}: not cut: {topic.split(',')[0].split(' (')[0].lower()}: {', '.join(list(examples)[:8])}")
        self.log.notes.clear()
        confidences = {mark.start: mark.confidence for mark in source.marks}
        wanted = {*labels, *({FILLER_GROUP} & set(map(group_of, labels)))}
        return [
            Target(Event(span.start, span.end, span.label, confidences[span.start]))
            for span in spans
            if span.label in wanted
        ]


def is_same_length(seconds: float, other: float) -> bool:
    return abs(seconds - other) <= SAME_LENGTH_SECONDS


def check_same_length(events: Path, stated: float, recording: str, duration: float) -> None:
    if not is_same_length(stated, duration):
        raise FillerdetError(
            f"{events}: is about a recording of {stated:.1f} s, but {recording} lasts {duration:.1f} s"
        )
