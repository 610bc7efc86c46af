"""One recording's labels. Whatever the evidence leaves in doubt is marked so, and teaches nothing."""

from collections.abc import Callable, Iterator, Sequence
from dataclasses import replace
from typing import NamedTuple

import numpy as np

from fillerdet.audio.media import MediaFile
from fillerdet.candidates.method import Candidates
from fillerdet.candidates.words import split_words_and_fillers
from fillerdet.core.clock import SAMPLE_RATE
from fillerdet.core.events import Event
from fillerdet.core.labels import FILLER_GROUP, FILLERS, MAYBE, UNSURE, Span
from fillerdet.core.parallel import core_count
from fillerdet.crnn.model import Model
from fillerdet.evaluation.scoring import holds_centre
from fillerdet.labelling.alignment import Places, places_in
from fillerdet.labelling.raw import RawRecording

DOUBTFUL, SURE = 0.15, 0.8


class Labels(NamedTuple):
    duration: float
    events: list[Event]
    written: list[Span]


def labels_of(
    recording: RawRecording, model: Model, method: Candidates, on_progress: Callable[[float], None]
) -> Labels:
    transcript = method.transcript_of(str(recording.path))
    duration = 0.0
    with MediaFile(recording.path) as media:
        if len(media.readable_streams) > 1:
            raise media.error("has several audio streams; label a copy with only one")

        def blocks() -> Iterator[np.ndarray]:
            nonlocal duration
            for block in media.blocks():
                duration += block.shape[1] / SAMPLE_RATE
                on_progress(min(1, duration / (media.expected_seconds or np.inf)))
                yield block

        evidence = method.evidence(model, blocks(), transcript, core_count())
        if media.damage:
            raise media.error(media.damage)
    if transcript:
        transcript.check_fits(duration)

    heard, heard_fillers = split_words_and_fillers(evidence.words)
    places = places_in(recording.text, heard, duration)
    vouched = [
        replace(place, label=FILLER_GROUP)
        for place in places.written
        if not any(place.start <= each.start < place.end for each in heard_fillers)
    ]
    labels = model.settings.labels
    events = method.events(evidence, labels, method.settings_for(model).rules_for(labels, DOUBTFUL), vouched)
    marked = [Event(each.start, min(each.end, duration), label_of(each, places), each.confidence) for each in events]
    return Labels(duration, marked, places.written)


def label_of(event: Event, places: Places) -> str:
    def is_in(spans: Sequence[Span]) -> bool:
        return any(holds_centre(span, event) for span in spans)

    if event.label not in FILLERS:
        return event.label if event.confidence >= SURE else MAYBE + event.label
    may_be_a_word = is_in(places.missed) and not is_in(places.written)
    return event.label if event.confidence >= SURE and not may_be_a_word else UNSURE
