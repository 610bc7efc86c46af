"""One recording after it was read, before the speakers of its events are known."""

from collections.abc import Mapping
from dataclasses import dataclass
from functools import cached_property

import numpy as np

from fillerdet.audio.cache import AudioCache
from fillerdet.core.events import Event
from fillerdet.core.media import MediaInfo
from fillerdet.core.words import Word
from fillerdet.formats.stored.review import Review
from fillerdet.formats.transcripts.speakers import Turns
from fillerdet.language.written_fillers import split_words_and_fillers
from fillerdet.results.scores import FrameScores


@dataclass
class Track:
    """One recording's events, and what later steps need of it. `Conversation` turns tracks into detections.

    events: those of every channel, so one sound may be there several times.
    labels, cut_thresholds, words, scores: as in `Detection`.
    levels: in dB, as (channels, hops of 10 ms), if they were kept.
    cache: the decoded audio, if it was kept.
    turns: the speaker turns that the user gave.
    review: the review whose decisions are among the events.
    nearby_words: the words that a review stored beside its events. They place the cuts if `words` are not known.
    is_understood: false if the recogniser could make out little of the speech.
    """

    media: MediaInfo
    events: list[Event]
    labels: tuple[str, ...]
    cut_thresholds: Mapping[str, float]
    words: tuple[Word, ...] | None = None
    scores: FrameScores | None = None
    levels: np.ndarray | None = None
    cache: AudioCache | None = None
    turns: Turns | None = None
    review: Review | None = None
    nearby_words: tuple[Word, ...] = ()
    is_understood: bool = True

    @property
    def path(self) -> str:
        return self.media.path or "the audio"

    @cached_property
    def words_without_fillers(self) -> list[Word]:
        return split_words_and_fillers(self.words or ())[0]

    def close(self) -> None:
        if self.cache:
            self.cache.close()
