"""Word times that the user already has."""

import json
import re
from collections import defaultdict
from collections.abc import Iterator, Sequence
from functools import cached_property
from pathlib import Path
from typing import Any

from fillerdet.audio.finding import comparable_name, files_under, is_media
from fillerdet.core.errors import FillerdetError, ManyErrors
from fillerdet.core.files import read_text
from fillerdet.core.words import Transcript, Word
from fillerdet.formats.label_sets import label_set_for, read_label_sets
from fillerdet.formats.marks import LabelSet, Mark, ReadingLog
from fillerdet.formats.tiers import WORD_TIER_NAME, TierKind, tier_kind
from fillerdet.formats.times import TimeReader
from fillerdet.text.vocabulary import Vocabulary

# The likeliest to hold word times comes first.
SUFFIXES = (".json", ".ctm", ".textgrid")
NEEDED = "word times are read from Whisper or WhisperX JSON, CTM and TextGrid"

PRONUNCIATION_NUMBER = re.compile(r"(?<=\w)\(\d+\)$")


class Transcripts:
    """One file, which may cover several recordings, or a folder with a file named like each."""

    def __init__(self, path: Path) -> None:
        if not path.exists():
            raise FillerdetError(f"{path}: no such file or folder")
        self.path = path
        self.label_sets = [] if path.is_dir() else word_label_sets(path)
        self.files = (
            [each for each in files_under(path) if each.suffix.lower() in SUFFIXES] if path.is_dir() else [path]
        )
        self.by_stem = defaultdict(list)
        for file in self.files:
            name = Path(file.stem)
            self.by_stem[comparable_name(name.stem if is_media(name) else name.name)].append(file)

    @cached_property
    def fingerprint(self) -> list[tuple[str, int, int]]:
        return [(file.name, file.stat().st_size, file.stat().st_mtime_ns) for file in self.files]

    def check_covers(self, recordings: Sequence[str]) -> None:
        if len(recordings) > len(self.label_sets) == 1:
            raise FillerdetError(f"{self.path}: is of one recording; for several, give a folder of transcripts")

    def of(self, recording: str | None) -> Transcript:
        path, label_sets = self.path, self.label_sets
        if not label_sets:
            if not (namesake := self.namesake(Path(recording or ""))):
                raise FillerdetError(f"{path}: has no transcript named like {recording or 'the array'}")
            path, label_sets = namesake, word_label_sets(namesake)
        label_set = (
            label_sets[0]
            if len(label_sets) == 1
            else label_set_for(recording or "", label_sets, path, [recording or ""])
        )
        if not label_set:
            raise FillerdetError(f"{path}: has no words of {recording or 'the array'}")
        return Transcript(str(path), words_on(label_set, path))

    def namesake(self, recording: Path) -> Path | None:
        """Of several, the one in folders named most like the recording's."""
        files = self.by_stem.get(comparable_name(recording.stem), [])
        shared = {file: len(set(file.resolve().parent.parts) & set(recording.resolve().parent.parts)) for file in files}
        nearest = [file for file in files if shared[file] == max(shared.values())]
        if len({file.parent for file in nearest}) > 1:
            raise FillerdetError(f"{recording}: its transcript could be {nearest[0]} or {nearest[-1]}")
        return min(nearest, key=lambda file: SUFFIXES.index(file.suffix.lower()), default=None)


def word_label_sets(path: Path) -> list[LabelSet]:
    if path.suffix.lower() == ".json":
        return [LabelSet(marks=list(json_marks(path)))]
    log = ReadingLog()
    label_sets = read_label_sets(path, log)
    if log.problems:
        raise ManyErrors(log.problems)
    if not label_sets:
        raise FillerdetError(f"{path}: has no word times; {NEEDED}")
    return label_sets


def words_on(label_set: LabelSet, path: Path) -> list[Word]:
    """From every tier of words, as each speaker may have one."""
    marks = {name: [mark for mark in label_set.marks if mark.tier == name] for name in label_set.tiers}
    kinds = {name: tier_kind(name, each, Vocabulary()) for name, each in marks.items()}
    usable = [name for name in kinds if kinds[name] not in (TierKind.PHONES, TierKind.SENTENCES)]
    tiers = [
        name
        for name in usable
        if kinds[name] in (TierKind.WORDS, TierKind.ENGLISH_WORDS) or WORD_TIER_NAME.search(name)
    ]
    if not (tiers := tiers or (usable if len(usable) == 1 else [])):
        held = " and ".join(sorted({kind.value for kind in kinds.values()})) or "nothing"
        raise FillerdetError(f"{path}: times {held}, not single words; {NEEDED}")
    chosen = [mark for name in tiers for mark in marks[name]]
    for mark in chosen:
        if not 0 <= mark.start <= mark.end:
            raise FillerdetError(f"{mark.where}: {mark.start:g} to {mark.end:g} is not a span of time")
    return sorted(Word(mark.start, mark.end, PRONUNCIATION_NUMBER.sub("", mark.text.strip())) for mark in chosen)


def json_marks(path: Path) -> Iterator[Mark]:
    try:
        entries = json_words(json.loads(read_text(path)))
    except ValueError as error:
        raise FillerdetError(f"{path}: not JSON ({error})") from error
    except (AttributeError, LookupError, TypeError) as error:
        raise FillerdetError(f"{path}: has no word times; run Whisper with --word_timestamps True") from error
    time = TimeReader(str(value) for entry in entries for value in entry[:2])
    untimed: list[str] = []
    reached = 0.0
    for number, (start, end, text) in enumerate(entries, start=1):
        where = f"{path} word {number}"
        if start is None:  # WhisperX cannot align numerals. They were said between their neighbours.
            untimed.append(text)
            continue
        mark = Mark(time(str(start), where), time(str(start if end is None else end), where), text, where)
        if untimed:
            yield Mark(
                min(max(reached, mark.start - 2 * len(untimed)), mark.start), mark.start, " ".join(untimed), where
            )
        yield mark
        untimed, reached = [], mark.end
    if untimed and len(untimed) == len(entries):
        raise FillerdetError(f"{path}: has no word times; {NEEDED}")
    if untimed:
        yield Mark(reached, reached + len(untimed), " ".join(untimed), str(path))


def json_words(stored: Any) -> list[tuple[Any, Any, str]]:
    """Start, end and text, as Whisper, its API, WhisperX and transformers' pipeline write them."""
    if isinstance(stored, dict):
        listed = next((stored[key] for key in ("words", "word_segments", "chunks") if stored.get(key)), None)
        stored = listed or [word for segment in stored["segments"] for word in segment["words"]]
    words = [word for entry in stored for word in entry.get("words", [entry])]
    times = [word.get("timestamp") or (word.get("start"), word.get("end")) for word in words]
    texts = [str(word.get("word") or word.get("text") or "").strip() for word in words]
    return [(at[0], at[1], text) for at, text in zip(times, texts, strict=True)]
