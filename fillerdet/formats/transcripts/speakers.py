"""Reading speaker turns from RTTM, tiers, a transcript with speakers, or a table."""

import math
import re
from collections import defaultdict
from collections.abc import Iterable, Sequence
from functools import partial
from pathlib import Path

from fillerdet.core.errors import FillerdetError
from fillerdet.core.intervals import Interval, bounds, overlapping
from fillerdet.core.labels import Span
from fillerdet.formats.labels.audacity import read_audacity
from fillerdet.formats.labels.files import READERS, Namesakes, source_for
from fillerdet.formats.labels.marks import LabelSet, ReadingLog
from fillerdet.formats.labels.own_tiers import OUR_TIER
from fillerdet.formats.table import read_table
from fillerdet.formats.transcripts.word_times import word_label_sets
from fillerdet.language.vocabulary import SILENCES, spelling
from fillerdet.runtime.files import StrPath

SUFFIXES = (".rttm", ".textgrid", ".eaf", ".json", ".ctm", ".csv", ".tsv")
NEEDED = "speakers are read from RTTM, the tiers of a TextGrid or EAF, a transcript with speakers, or a table"
NAMES_SPEAKERS = re.compile(r"speakers?|turns?|diari[sz]ation|talkers?|spk", re.IGNORECASE)
LEVEL_NAME = re.compile(
    r"words?|phones?|phonemes?|syllables?|(ort|kan)(-mau)?|mau|comments?|notes?|events?|hesitation|default",
    re.IGNORECASE,
)
# A filler between two words belongs to no turn of a transcript.
REACH_SECONDS = 2


class Turns:
    """One recording's turns. A turn's label is its speaker."""

    def __init__(self, turns: Iterable[Span]) -> None:
        self.turns = sorted(turns)
        self.speakers = tuple(dict.fromkeys(turn.label for turn in self.turns))

    def speakers_of(self, intervals: Sequence[Interval]) -> list[str | None]:
        """Return the speaker of the turn that overlaps each interval most, or else of the nearest turn.

        A following turn is preferred, as people hesitate before they speak.
        """

        def fit(interval: Interval, turn: Span) -> tuple[float, float]:
            overlap = interval.overlap(turn)
            return round(overlap / 2 if overlap < 0 and turn.start > interval.start else overlap, 3), -turn.duration

        return [
            max((self.turns[index] for index in near), key=partial(fit, interval)).label if near else None
            for interval, near in zip(intervals, overlapping(intervals, self.turns, REACH_SECONDS), strict=True)
        ]


def turns_on(label_set: LabelSet, path: Path) -> list[Span]:
    marks = [
        mark for mark in label_set.marks if not OUR_TIER.fullmatch(mark.tier) and spelling(mark.text) not in SILENCES
    ]
    if path.suffix.lower() == ".rttm":
        return [
            Span(mark.start, mark.end, name) for mark in marks if (name := mark.speaker if mark.tier else mark.text)
        ]
    if named := [mark for mark in marks if NAMES_SPEAKERS.fullmatch(mark.tier)]:
        return [Span(mark.start, mark.end, mark.text.strip()) for mark in named]
    if named := [mark for mark in marks if mark.speaker]:
        return [Span(mark.start, mark.end, mark.speaker or "") for mark in named]
    # Tiers named for a kind of label are no people.
    spoken = [mark for mark in marks if mark.tier and mark.duration and not LEVEL_NAME.fullmatch(mark.tier)]
    if marks and not spoken:
        raise FillerdetError(f"{path}: names no speakers; {NEEDED}")
    return [Span(mark.start, mark.end, mark.tier) for mark in spoken]


def table_turns(path: Path) -> dict[str, list[Span]]:
    """Read the turns of each recording from a table. A row without times covers the whole recording."""
    table, log = read_table(path), ReadingLog()
    if not (table and "speaker" in table.units):
        raise FillerdetError(f"{path}: needs the columns file and speaker, or start, end and speaker")
    turns: dict[str, list[Span]] = defaultdict(list)
    rows = table.marks(log) if "start" in table.units else ((row, None) for row in table.rows)
    for (_, cells), mark in rows:
        start, end = bounds(mark) if mark else (0, math.inf)
        turns[cells.get("file", "")] += [Span(start, end, cells["speaker"])] if cells.get("speaker") else []
    log.raise_problems()
    return turns


def read_turns(path: Path) -> dict[str, list[Span]]:
    """Read the turns of each recording, by the name that the file uses for it."""
    if path.suffix.lower() == ".json":
        label_sets = word_label_sets(path)
    elif path.suffix.lower() in READERS.keys() - {".txt"}:
        label_sets = READERS[path.suffix.lower()](path)
    elif path.suffix.lower() == ".txt" and (label_sets := read_audacity(path)):
        return {"": [Span(mark.start, mark.end, mark.text) for mark in label_sets[0].marks]}
    else:
        return table_turns(path)
    return {label_set.audio: turns_on(label_set, path) for label_set in label_sets}


class SpeakerFiles:
    """The source of `--speakers`: one file, which may cover several recordings, or a folder with a file for each."""

    def __init__(self, path: StrPath) -> None:
        self.path = Path(path)
        self.folder = Namesakes(self.path, SUFFIXES) if self.path.is_dir() else None
        self.files = self.folder.files if self.folder else [self.path]
        self.by_name = {} if self.folder else read_turns(self.path)

    def of(self, recording: str | None, recordings: Sequence[str]) -> Turns:
        name, path, by_name = recording or "the array", self.path, self.by_name
        if self.folder:
            if not (namesake := self.folder.of(Path(name)) or self.folder.of(Path("recordings"))):
                raise FillerdetError(f"{path}: has no file of speakers named like {name}")
            path, by_name = namesake, read_turns(namesake)
        turns = source_for(name, by_name, path, recordings or [name])
        if turns is None and len(by_name) == 1 and len(recordings) < 2:
            (turns,) = by_name.values()
        if turns is None:
            raise FillerdetError(f"{path}: has no speakers of {name}")
        return Turns(turns)
