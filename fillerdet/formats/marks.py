"""What a label file says, before its spellings are given a meaning."""

from collections import Counter, defaultdict
from dataclasses import dataclass, field

from fillerdet.core.intervals import Interval


@dataclass(frozen=True)
class Mark(Interval):
    """One row of a label file. `where` names the file and row for messages."""

    text: str
    where: str
    tier: str = ""
    confidence: float = 1.0
    speaker: str | None = None


@dataclass
class ReadingLog:
    """`problems` stop the run. `notes` are all that was left out or assumed, with examples."""

    problems: list[str] = field(default_factory=list)
    notes: dict[str, Counter[str]] = field(default_factory=lambda: defaultdict(Counter))

    def note(self, topic: str, example: object) -> None:
        self.notes[topic][str(example)] += 1


@dataclass
class LabelSet:
    """What one label file says of one recording. `audio` is the name that it gives it, if any."""

    audio: str = ""
    marks: list[Mark] = field(default_factory=list)
    tiers: set[str] = field(default_factory=lambda: {""})
    extent: tuple[float, float] | None = None
    duration: float | None = None
