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


@dataclass(frozen=True)
class Search:
    """The settings of one search: a rule for each label group, the threads to use, and any transcript."""

    rules: Mapping[str, SpanRule]
    threads: int
    transcript: Transcript | None = None
    keep_scores: bool = False


@dataclass
class Findings:
    """A method's output for one audio stream. Each event's `origin` has its channel, or None if channels were mixed."""

    events: list[Event]
    words: list[Word] | None = None
    scores: FrameScores | None = None


class Method(Protocol):
    """A method of detection: the CRNN alone, the CRNN with the verifier, or the candidates method."""

    model: Model
    settings: ModelSettings
    # Large models and a GPU are shared better by threads.
    needs_one_process: bool
    has_words: bool
    # The user's files that it reads.
    inputs: Sequence[Path]

    @property
    def fingerprint(self) -> str:
        """A string that changes whenever anything changes that could alter a result."""

    def prepare(self, recordings: Sequence[str]) -> None:
        """Load models and check inputs, so that a run over many recordings fails once, at its start."""

    def transcript_of(self, recording: str | None) -> Transcript | None: ...

    def find(self, blocks: Iterable[np.ndarray], search: Search) -> Findings: ...
