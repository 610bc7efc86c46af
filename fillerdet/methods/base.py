"""The interface that every method of detection implements."""

from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import Protocol

import numpy as np

from fillerdet.core.events import Event
from fillerdet.core.words import Transcript, Word
from fillerdet.methods.crnn.model import Model, ModelSettings
from fillerdet.methods.crnn.spans import SpanRule
from fillerdet.results.scores import FrameScores
from fillerdet.runtime.progress import OnNote, OnProgress


@dataclass(frozen=True)
class Search:
    """The settings of one search: a rule for each label group, the threads to use, and any words that are known.

    `transcript` is the user's. `recognised` are the recogniser's words from an earlier run.
    """

    rules: Mapping[str, SpanRule]
    threads: int
    transcript: Transcript | None = None
    keep_scores: bool = False
    recognised: list[Word] | None = None


@dataclass
class Findings:
    """A method's output for one audio stream. Each event's `origin` has its channel, or None if channels were mixed."""

    events: list[Event]
    words: list[Word] | None = None
    scores: FrameScores | None = None
    # Measured only where there are words.
    speech_seconds: float = 0


class Method(Protocol):
    """A method of detection: the CRNN alone, the CRNN with the verifier, or the candidates method."""

    model: Model
    settings: ModelSettings
    # Large models and a GPU are shared better by threads.
    needs_one_process: bool
    has_words: bool
    # The name of the recogniser that it runs, if any.
    recogniser: str | None
    # The user's files that it reads.
    inputs: Sequence[Path]

    @property
    def fingerprint(self) -> str:
        """A string that changes whenever anything changes that could alter a result."""

    def prepare(self, recordings: Sequence[str], recognises: bool, on_note: OnNote, on_progress: OnProgress) -> None:
        """Load models and check inputs, so that a run over many recordings fails once, at its start.

        `recognises` is false if all their words are stored.
        """

    def transcript_of(self, recording: str | None) -> Transcript | None: ...

    def find(self, blocks: Iterable[np.ndarray], search: Search) -> Findings: ...
