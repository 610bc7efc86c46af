"""The types of a corpus: annotations as they were written, and recordings with validated spans."""

from collections import Counter
from dataclasses import dataclass, field
from pathlib import Path

from fillerdet.core.labels import Span
from fillerdet.formats.labels.marks import LabelSet, Mark

TRAIN, DEV, TEST = "train", "dev", "test"


@dataclass(kw_only=True)
class Annotation(LabelSet):
    """All the labels that were written for the recording at `path`.

    exhaustive: false if only the marked intervals were checked, so that the rest is unlabelled.
    judged: classes that count as annotated even if no mark has them.
    """

    path: Path
    exhaustive: bool = True
    judged: tuple[str, ...] = ()
    written: list[Mark] = field(default_factory=list)
    split: str = ""
    source: str = ""
    speakers: set[str] = field(default_factory=set)


@dataclass(frozen=True)
class Recording:
    """A recording with its reference spans. `written` are the places where a transcriber wrote a filler."""

    path: Path
    duration: float
    spans: tuple[Span, ...]
    split: str = ""
    source: str = ""
    speakers: tuple[str, ...] = ()
    written: tuple[Span, ...] = ()


@dataclass(frozen=True)
class Corpus:
    """A labelled corpus. `labels` are the classes that it annotates; it says nothing about any other."""

    folder: Path
    recordings: tuple[Recording, ...]
    labels: tuple[str, ...]
    notes: dict[str, Counter[str]]

    def in_split(self, split: str) -> list[Recording]:
        return [recording for recording in self.recordings if recording.split == split]
