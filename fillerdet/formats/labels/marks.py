"""The rows of a label file as they were written, before their text is mapped to classes."""

import re
from collections import Counter, defaultdict
from dataclasses import dataclass, field
from enum import StrEnum

from fillerdet.core.errors import ManyErrors
from fillerdet.core.events import Event
from fillerdet.core.intervals import Interval
from fillerdet.core.labels import FILLER_GROUP, LABELS, SPOKEN_LABELS
from fillerdet.formats.escaping import one_line, rounded_down
from fillerdet.formats.times import confidence_in
from fillerdet.results.detection import Detection


@dataclass(frozen=True)
class Mark(Interval):
    """One row of a label file. `where` names the file and row for messages."""

    text: str
    where: str
    tier: str = ""
    confidence: float = 1.0
    speaker: str | None = None
    is_doubted: bool = False


class Omission(StrEnum):
    """A reason why labels were not used. Each value is the heading of its note."""

    UNKNOWN_LABEL = "Labels not mapped, taken as unsure (see --map and --classes)"
    POSSIBLE_WORD = "May be words, so taken as unsure (decide with --map er=uh or --map er=speech)"
    SENTENCE = "Sentences with a filler somewhere in them, taken as unsure"
    TIER = "Tiers not read (see --tier)"
    POINT = "Points with no length"
    FOLDER = "Folders that name no class, left out (see --map and --classes)"


@dataclass
class ReadingLog:
    """What reading labels found. `problems` are errors; `notes` count examples of what was left out or assumed."""

    problems: list[str] = field(default_factory=list)
    notes: dict[str, Counter[str]] = field(default_factory=lambda: defaultdict(Counter))
    has_word_tier: bool = False

    def note(self, topic: str, example: object) -> None:
        self.notes[topic][str(example)] += 1

    def raise_problems(self) -> None:
        if self.problems:
            raise ManyErrors(self.problems)


@dataclass
class LabelSet:
    """The marks of one label file for one recording.

    audio: the name that the file gives the recording, if any.
    tiers: the names of all tiers, including empty ones.
    extent: the interval that the file covers, if it states one.
    """

    audio: str = ""
    marks: list[Mark] = field(default_factory=list)
    tiers: set[str] = field(default_factory=lambda: {""})
    extent: Interval | None = None


DOUBT = re.compile(r"(.*\S)\? ?([01][.,]\d{1,3})", re.DOTALL)


def label_with_doubt(event: Event, detection: Detection) -> str:
    """Return the label for a format with no confidence field: "um? 0.58" if it is too doubtful to cut unreviewed."""
    doubt = f"? {rounded_down(event.confidence):.2f}" if detection.is_doubtful(event) else ""
    return one_line(event.label) + doubt


def label_with_speaker(label: str, event: Event) -> str:
    """Return the label for a format with no speaker field, as in "um [Ana]"."""
    return f"{label} [{one_line(event.speaker)}]" if event.speaker else label


def read_mark(
    start: float, end: float, text: str, where: str, tier: str = "", confidence: float = 1.0, speaker: str | None = None
) -> Mark:
    """Create a mark, parsing the confidence and speaker that `label_with_doubt` and `label_with_speaker` wrote."""
    label, _, named = text.strip().partition(" [")
    if named.endswith("]") and label.partition("?")[0] in (*LABELS, *SPOKEN_LABELS, FILLER_GROUP):
        text, speaker = label, speaker or named[:-1]
    if doubt := DOUBT.fullmatch(text.strip()[:200]):
        text, confidence = doubt[1], confidence_in(doubt[2])
    return Mark(start, end, text, where, tier, confidence, speaker, bool(doubt))
