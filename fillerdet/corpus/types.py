"""A corpus as it was written (marks), and as it was understood (spans)."""

from collections import Counter, defaultdict
from dataclasses import dataclass, field
from pathlib import Path
from typing import NamedTuple

from fillerdet.labels import Span

TRAIN, DEV, TEST = "train", "dev", "test"


class Mark(NamedTuple):
    """One row of a label file. `where` names the file and row for messages."""

    start: float
    end: float
    text: str
    where: str
    tier: str = ""
    confidence: float = 1.0


@dataclass
class Annotation:
    """Everything that was written about one recording.

    `tiers` includes the empty ones. `extent` is the part that a label file covers, where it says.
    `exhaustive` is false where only the marks themselves were listened to. `judged` are
    classes that count as marked even if no mark has them.
    """

    audio: Path
    marks: list[Mark] = field(default_factory=list)
    tiers: set[str] = field(default_factory=lambda: {""})
    extent: tuple[float, float] | None = None
    exhaustive: bool = True
    judged: tuple[str, ...] = ()
    written: list[Mark] = field(default_factory=list)
    split: str = ""
    source: str = ""
    speakers: set[str] = field(default_factory=set)


@dataclass
class Findings:
    """`problems` stop the run. `notes` are all that was left out or assumed, with examples."""

    problems: list[str] = field(default_factory=list)
    notes: dict[str, Counter[str]] = field(default_factory=lambda: defaultdict(Counter))

    def note(self, topic: str, example: object) -> None:
        self.notes[topic][str(example)] += 1


@dataclass(frozen=True)
class Recording:
    """`written` are the places where a transcriber wrote a filler."""

    path: Path
    duration: float
    spans: tuple[Span, ...]
    split: str = ""
    source: str = ""
    speakers: tuple[str, ...] = ()
    written: tuple[Span, ...] = ()


@dataclass(frozen=True)
class Corpus:
    """`labels` are the classes that it marks. It says nothing about any other."""

    folder: Path
    recordings: tuple[Recording, ...]
    labels: tuple[str, ...]
    notes: dict[str, Counter[str]]

    def in_split(self, split: str) -> list[Recording]:
        return [recording for recording in self.recordings if recording.split == split]
