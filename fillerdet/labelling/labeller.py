"""Labelling one recording. Doubtful events are marked `unsure` or `maybe:`, so that training ignores them."""

from collections.abc import Iterable, Sequence
from dataclasses import replace
from typing import NamedTuple

import numpy as np

from fillerdet.audio.media import MediaFile
from fillerdet.conversation.conversation import Conversation
from fillerdet.core.clock import FRAME_SECONDS
from fillerdet.core.events import Event
from fillerdet.core.labels import FILLER_GROUP, FILLERS, MAYBE, UNSURE, Span
from fillerdet.detection.detector import Detector
from fillerdet.detection.reading import OnSeconds
from fillerdet.labelling.alignment import Places, places_in
from fillerdet.labelling.raw import RawRecording
from fillerdet.language.written_fillers import split_words_and_fillers
from fillerdet.methods.base import Findings, Search
from fillerdet.methods.candidates.method import CandidatesMethod

DOUBTFUL, SURE = 0.15, 0.8


class Labels(NamedTuple):
    duration: float
    events: list[Event]
    written: list[Span]


def labels_of(recording: RawRecording, detector: Detector, on_progress: OnSeconds) -> Labels:
    method, places = detector.method, Places([], [])
    assert isinstance(method, CandidatesMethod)
    with MediaFile(recording.path) as media:
        if len(media.readable_streams) > 1:
            raise media.error("has several audio streams; label a copy with only one")

    def find(blocks: Iterable[np.ndarray], search: Search) -> Findings:
        nonlocal places
        evidence = method.evidence(blocks, search)
        heard, heard_fillers = split_words_and_fillers(evidence.words)
        places = places_in(recording.text, heard, len(evidence.sound) * FRAME_SECONDS)
        unheard = (
            place
            for place in places.written
            if not any(place.start <= filler.start < place.end for filler in heard_fillers)
        )
        return method.weighed(evidence, search, [replace(place, label=FILLER_GROUP) for place in unheard])

    track = detector.track(recording.path, on_progress=on_progress, find=find)
    Conversation([track]).check_undamaged()
    events = [Event(event.start, event.end, corpus_label(event, places), event.confidence) for event in track.events]
    return Labels(
        track.media.duration,
        events,
        [replace(place, end=min(place.end, track.media.duration)) for place in places.written],
    )


def corpus_label(event: Event, places: Places) -> str:
    def is_in(spans: Sequence[Span]) -> bool:
        return any(span.holds(event.middle) for span in spans)

    if event.label not in FILLERS:
        return event.label if event.confidence >= SURE else MAYBE + event.label
    may_be_a_word = is_in(places.missed) and not is_in(places.written)
    return event.label if event.confidence >= SURE and not may_be_a_word else UNSURE
