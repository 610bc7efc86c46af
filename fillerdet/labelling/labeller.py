"""One recording's labels. Whatever the evidence leaves in doubt is marked so, and teaches nothing."""

from collections.abc import Callable, Iterator, Sequence
from typing import NamedTuple

import numpy as np

from fillerdet.audio import MediaFile
from fillerdet.candidates.method import Candidates
from fillerdet.candidates.words import sorted_out
from fillerdet.clock import SAMPLE_RATE
from fillerdet.detection import Event
from fillerdet.labelling.alignment import Places, places_in
from fillerdet.labelling.raw import RawRecording
from fillerdet.labels import FILLER_GROUP, FILLERS, MAYBE, UNSURE, Span
from fillerdet.model import Model
from fillerdet.parallel import core_count
from fillerdet.scoring import holds_centre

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

    heard, heard_fillers = sorted_out(evidence.words)
    places = places_in(recording.text, heard, duration)
    vouched = [
        place._replace(label=FILLER_GROUP)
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
