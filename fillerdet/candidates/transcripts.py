"""Word times that the user already has."""

import json
import re
from collections import defaultdict
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from functools import cached_property
from pathlib import Path
from typing import Any

from fillerdet.corpus.finder import plain
from fillerdet.corpus.label_files import Sheet
from fillerdet.corpus.sheets import sheet_for, sheets_in
from fillerdet.corpus.tiers import WORD_TIER_NAME, Kind, kind_of
from fillerdet.corpus.times import TimeReader
from fillerdet.corpus.types import Findings, Mark
from fillerdet.corpus.vocabulary import Vocabulary
from fillerdet.errors import FillerdetError, ManyErrors
from fillerdet.files import read_text
from fillerdet.labels import Span
from fillerdet.media_files import files_under, is_media

# The likeliest to hold word times comes first.
SUFFIXES = (".json", ".ctm", ".textgrid")
NEEDED = "word times are read from Whisper or WhisperX JSON, CTM and TextGrid"
# Whisper makes up a few words after the end.
MOST_WORDS_PAST_THE_END = 0.1
PRONUNCIATION_NUMBER = re.compile(r"(?<=\w)\(\d+\)$")


@dataclass(frozen=True)
class Transcript:
    path: Path
    words: Sequence[Span]

    def within(self, seconds: float) -> list[Span]:
        return [word for word in self.words if word.start < seconds]

    def check_fits(self, seconds: float) -> None:
        if len(self.words) - len(self.within(seconds)) > MOST_WORDS_PAST_THE_END * len(self.words):
            raise FillerdetError(
                f"{self.path}: its words run to {max(self.words).end:.1f} s, but the recording lasts {seconds:.1f} s; "
                "is it of another recording, or in milliseconds?"
            )


class Transcripts:
    """One file, which may cover several recordings, or a folder with a file named like each."""

    def __init__(self, path: Path) -> None:
        if not path.exists():
            raise FillerdetError(f"{path}: no such file or folder")
        self.path = path
        self.sheets = [] if path.is_dir() else word_sheets(path)
        self.files = (
            [each for each in files_under(path) if each.suffix.lower() in SUFFIXES] if path.is_dir() else [path]
        )
        self.by_stem = defaultdict(list)
        for file in self.files:
            name = Path(file.stem)
            self.by_stem[plain(name.stem if is_media(name) else name.name)].append(file)

    @cached_property
    def fingerprint(self) -> list[tuple[str, int, int]]:
        return [(file.name, file.stat().st_size, file.stat().st_mtime_ns) for file in self.files]

    def check_covers(self, recordings: Sequence[str]) -> None:
        if len(recordings) > len(self.sheets) == 1:
            raise FillerdetError(f"{self.path}: is of one recording; for several, give a folder of transcripts")

    def of(self, recording: str | None) -> Transcript:
        path, sheets = self.path, self.sheets
        if not sheets:
            if not (namesake := self.namesake(Path(recording or ""))):
                raise FillerdetError(f"{path}: has no transcript named like {recording or 'the array'}")
            path, sheets = namesake, word_sheets(namesake)
        sheet = sheets[0] if len(sheets) == 1 else sheet_for(recording or "", sheets, path, [recording or ""])
        if not sheet:
            raise FillerdetError(f"{path}: has no words of {recording or 'the array'}")
        return Transcript(path, words_on(sheet, path))

    def namesake(self, recording: Path) -> Path | None:
        """Of several, the one in folders named most like the recording's."""
        files = self.by_stem.get(plain(recording.stem), [])
        shared = {file: len(set(file.resolve().parent.parts) & set(recording.resolve().parent.parts)) for file in files}
        nearest = [file for file in files if shared[file] == max(shared.values())]
        if len({file.parent for file in nearest}) > 1:
            raise FillerdetError(f"{recording}: its transcript could be {nearest[0]} or {nearest[-1]}")
        return min(nearest, key=lambda file: SUFFIXES.index(file.suffix.lower()), default=None)


def word_sheets(path: Path) -> list[Sheet]:
    if path.suffix.lower() == ".json":
        return [Sheet(marks=list(json_marks(path)))]
    findings = Findings()
    sheets = sheets_in(path, findings)
    if findings.problems:
        raise ManyErrors(findings.problems)
    if not sheets:
        raise FillerdetError(f"{path}: has no word times; {NEEDED}")
    return sheets


def words_on(sheet: Sheet, path: Path) -> list[Span]:
    """From every tier of words, as each speaker may have one."""
    marks = {name: [mark for mark in sheet.marks if mark.tier == name] for name in sheet.tiers}
    kinds = {name: kind_of(name, each, Vocabulary()) for name, each in marks.items()}
    usable = [name for name in kinds if kinds[name] not in (Kind.PHONES, Kind.SENTENCES)]
    tiers = [name for name in usable if kinds[name] in (Kind.WORDS, Kind.ENGLISH_WORDS) or WORD_TIER_NAME.search(name)]
    if not (tiers := tiers or (usable if len(usable) == 1 else [])):
        held = " and ".join(sorted({kind.value for kind in kinds.values()})) or "nothing"
        raise FillerdetError(f"{path}: times {held}, not single words; {NEEDED}")
    chosen = [mark for name in tiers for mark in marks[name]]
    for mark in chosen:
        if not 0 <= mark.start <= mark.end:
            raise FillerdetError(f"{mark.where}: {mark.start:g} to {mark.end:g} is not a span of time")
    return sorted(Span(mark.start, mark.end, PRONUNCIATION_NUMBER.sub("", mark.text.strip())) for mark in chosen)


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
