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
    """What a method is asked to find in one recording."""

    rules: Mapping[str, SpanRule]
    threads: int
    transcript: Transcript | None = None
    keep_scores: bool = False


@dataclass
class Findings:
    """What a method finds in one audio stream. Each event has its channel, or None if the channels were mixed."""

    events: list[Event]
    words: list[Word] | None = None
    scores: FrameScores | None = None


class Method(Protocol):
    """A way to find events: the CRNN alone, with the verifier, or the candidates."""

    model: Model
    settings: ModelSettings
    # Large models and a GPU are shared better by threads.
    needs_one_process: bool
    has_words: bool
    # The user's files that it reads.
    inputs: Sequence[Path]

    @property
    def fingerprint(self) -> str:
        """It changes with all that could change a result."""

    def prepare(self, recordings: Sequence[str]) -> None:
        """So that a run over many recordings fails once, at its start."""

    def transcript_of(self, recording: str | None) -> Transcript | None: ...

    def find(self, blocks: Iterable[np.ndarray], search: Search) -> Findings: ...
