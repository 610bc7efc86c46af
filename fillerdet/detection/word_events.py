"""Turning the repeats, false starts and markers in a recording's words into events."""

from collections.abc import Iterable, Sequence
from heapq import merge
from itertools import groupby
from statistics import fmean

from fillerdet.core.errors import FillerdetError
from fillerdet.core.events import Event
from fillerdet.core.intervals import overlapping
from fillerdet.core.labels import FILLERS, REPAIR, WORD_LABELS
from fillerdet.core.words import Word, split_passages
from fillerdet.language.identification import foreign_language
from fillerdet.language.vocabulary import SILENCES, spelling
from fillerdet.language.written_fillers import split_words_and_fillers
from fillerdet.methods.candidates.written_fillers import WRITTEN_REACH_SECONDS
from fillerdet.text.choosing import tagger_for
from fillerdet.text.tagging.tags import Tag, edits_in


def with_fillers(words: Sequence[Word], events: Iterable[Event]) -> list[Word]:
    """Merge the detected fillers that the transcript lacks into its words, in order of time."""
    fillers = sorted(event for event in events if event.label in FILLERS)
    written = split_words_and_fillers(words)[1]
    unwritten = [
        event
        for event, near in zip(fillers, overlapping(fillers, written, WRITTEN_REACH_SECONDS), strict=True)
        if not near
    ]
    added = [Word(event.start, event.end, event.label, event.speaker) for event in unwritten]
    return list(
        merge((word for word in words if spelling(word.text) not in SILENCES), added, key=lambda word: word.middle)
    )


def with_whole_repairs(tags: Sequence[Tag]) -> list[Tag]:
    """Label all of a correction `repair`, so that its editing term is never cut without it, nor left behind."""
    whole = list(tags)
    for places in edits_in(tags):
        if any(tags[at].label == REPAIR for at in places):
            whole[places[0] : places[-1] + 1] = [Tag(REPAIR, tags[places[0]].confidence)] * (places[-1] + 1 - places[0])
    return whole


def word_events(words: Sequence[Word], fillers: Iterable[Event], threshold: float | None, origin: str) -> list[Event]:
    """Tag the words, and return an event for each run with one label. `origin` names the recording in errors."""
    if foreign_language([word.text for word in words]) is not None:
        raise FillerdetError(f"{origin}: its words are not English, and only English repeats and markers are found")
    passages, events = split_passages(with_fillers(words, fillers)), []
    for passage, tags in zip(
        passages, tagger_for("en", None).tags([[word.text for word in passage] for passage in passages]), strict=True
    ):
        for label, group in groupby(
            zip(passage, with_whole_repairs(tags), strict=True), key=lambda pair: pair[1].label
        ):
            run, run_tags = zip(*group, strict=True)
            confidence = round(fmean(tag.confidence for tag in run_tags), 3)
            text = " ".join(word.text for word in run)
            # Words that share one time cannot be told apart in the sound.
            is_timed = len(text.split()) == len(run) and run[-1].end > run[0].start
            if label in WORD_LABELS and is_timed and confidence >= (threshold or 0):
                events.append(
                    Event(
                        round(run[0].start, 3),
                        round(run[-1].end, 3),
                        label,
                        confidence,
                        speaker=run[0].speaker,
                        text=text,
                    )
                )
    return events
