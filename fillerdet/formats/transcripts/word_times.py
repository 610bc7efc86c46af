"""Reading the word times that the user gives as `--transcript`."""

import os
import re
from collections.abc import Mapping, Sequence
from functools import cached_property
from pathlib import Path
from typing import Any

from fillerdet.core.errors import FillerdetError
from fillerdet.core.words import Transcript, Word
from fillerdet.formats.labels.files import Namesakes, checked_label_sets, source_for
from fillerdet.formats.labels.marks import LabelSet, Mark
from fillerdet.formats.labels.own_tiers import OUR_TIER
from fillerdet.formats.labels.tiers import WORD_TIER_NAME, TierKind, tier_kind
from fillerdet.formats.stored.result import is_result, read_result
from fillerdet.formats.transcripts.word_json import json_marks
from fillerdet.language.vocabulary import Vocabulary
from fillerdet.runtime.files import StrPath, file_identity, parsed_json, read_text

PRONUNCIATION_NUMBER = re.compile(r"(?<=\w)\(\d+\)$")


# The likeliest to hold word times comes first.
SUFFIXES = (".json", ".ctm", ".textgrid", ".eaf")
NEEDED = "word times are read from recognisers' JSON, CTM, TextGrid and ELAN"

TranscriptSource = StrPath | Mapping[str, Any] | Sequence[Any]


class Transcripts:
    """The source of `--transcript`: a file, a folder with a file for each recording, or words in memory."""

    def __init__(self, source: TranscriptSource) -> None:
        self.folder, self.files = None, []
        if not isinstance(source, str | os.PathLike):
            self.path = Path("the transcript")
            is_listed = isinstance(source, list | tuple)
            stored = [vars(word) if isinstance(word, Word) else word for word in source] if is_listed else source
            self.label_sets = [LabelSet(marks=json_marks(stored, self.path))]
        elif os.path.isdir(source):
            self.path, self.folder = Path(source), Namesakes(Path(source), SUFFIXES)
            self.files = self.folder.files
        else:
            self.path, self.files = Path(source), [Path(source)]
            self.label_sets = word_label_sets(self.path)

    @cached_property
    def fingerprint(self) -> list[tuple[str, int, int]]:
        return [*map(file_identity, self.files)]

    def check_covers(self, recordings: Sequence[str]) -> None:
        if not self.folder and len(recordings) > len(self.label_sets) == 1:
            raise FillerdetError(f"{self.path}: is of one recording; for several, give a folder of transcripts")

    def of(self, recording: str | None) -> Transcript:
        name, path = recording or "the array", self.path
        if self.folder and not (path := self.folder.of(Path(recording or "")) or path).is_file():
            raise FillerdetError(f"{path}: has no transcript named like {name}")
        label_sets = word_label_sets(path) if self.folder else self.label_sets
        by_name = {label_set.audio: label_set for label_set in label_sets}
        if not (label_set := label_sets[0] if len(label_sets) == 1 else source_for(name, by_name, path, [name])):
            raise FillerdetError(f"{path}: has no words of {name}")
        return Transcript(str(path), words_on(label_set, path))


def word_label_sets(path: Path) -> list[LabelSet]:
    if path.suffix.lower() == ".json":
        if not is_result(path):
            return [LabelSet(marks=json_marks(parsed_json(read_text(path), path), path))]
        if worded := [detection for detection in read_result(path) if detection.words is not None]:
            return [
                LabelSet(candidate.path or "", json_marks([*map(vars, candidate.words or ())], path))
                for candidate in worded
            ]
    label_sets = [] if path.suffix.lower() == ".json" else checked_label_sets(path)
    if not label_sets:
        raise FillerdetError(f"{path}: has no word times; {NEEDED}")
    return label_sets


def word_tiers(label_set: LabelSet, origin: StrPath) -> list[str]:
    """Return the names of all word tiers, as each speaker may have one."""
    marks: dict[str, list[Mark]] = {name: [] for name in sorted(label_set.tiers) if not OUR_TIER.fullmatch(name)}
    for mark in label_set.marks:
        marks.get(mark.tier, []).append(mark)
    kinds = {name: tier_kind(name, listed, Vocabulary()) for name, listed in marks.items()}
    usable = [name for name in kinds if kinds[name] not in (TierKind.PHONES, TierKind.SENTENCES)]
    tiers = [
        name
        for name in usable
        if kinds[name] in (TierKind.WORDS, TierKind.ENGLISH_WORDS) or WORD_TIER_NAME.search(name)
    ]
    if not (tiers := tiers or (usable if len(usable) == 1 else [])):
        held = " and ".join(sorted({kind.value for kind in kinds.values()})) or "nothing"
        raise FillerdetError(f"{origin}: times {held}, not single words; {NEEDED}")
    return tiers


def words_on(label_set: LabelSet, path: Path) -> list[Word]:
    tiers, words = word_tiers(label_set, path), []
    for mark in (mark for mark in label_set.marks if mark.tier in tiers):
        if not 0 <= mark.start <= mark.end:
            raise FillerdetError(f"{mark.where}: {mark.start:g} to {mark.end:g} is not a span of time")
        speaker = mark.speaker or (mark.tier if len(tiers) > 1 else None)
        words.append(Word(mark.start, mark.end, PRONUNCIATION_NUMBER.sub("", mark.text.strip()), speaker))
    return sorted(words, key=lambda word: word.start)
