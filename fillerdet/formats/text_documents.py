"""Documents with a line or a few for each cue."""

import re
from collections.abc import Sequence
from pathlib import Path

from fillerdet.core.errors import FillerdetError, ManyErrors
from fillerdet.core.files import StrPath
from fillerdet.core.intervals import Interval, bounds
from fillerdet.formats.audacity import row_in
from fillerdet.formats.cues import Cue, Move, is_gone
from fillerdet.formats.escaping import clock_time, delimited
from fillerdet.formats.label_files import READERS
from fillerdet.formats.marks import ReadingLog
from fillerdet.formats.table import read_table, split_rows
from fillerdet.formats.times import TimeReader


class PlainText:
    def __init__(self, text: str) -> None:
        self.cues = [Cue(line, line=number) for number, line in enumerate(text.split("\n"), start=1)]

    def rendered(self, texts: Sequence[str], move: Move) -> str:
        return "\n".join(texts)


class Subtitles:
    """SRT or WebVTT."""

    CLOCK = re.compile(r"(?:\d{1,4}:)?\d{1,2}:\d\d(?:[.,]\d{1,3})?")
    TIMING = re.compile(rf"^[ \t]*({CLOCK.pattern})[ \t]*-+>[ \t]*({CLOCK.pattern}).*\n?", re.MULTILINE)
    # A cue's text ends at an empty line, or else at the next cue.
    END = re.compile(r"^[ \t]*$|^(?:\d+[ \t]*\n)?[ \t]*\d[\d:.,]* *-+> *\d", re.MULTILINE)
    NAME = re.compile(r"(?:^|\n)([^\n]{1,80}\n)\Z")

    def __init__(self, text: str, origin: StrPath) -> None:
        self.cues, self.parts, reached, line = [], [], 0, 1
        time = TimeReader([])
        for timing in self.TIMING.finditer(text):
            end = found.start() if (found := self.END.search(text, timing.end())) else len(text)
            between = text[reached : timing.start()]
            line = line + text.count("\n", reached, timing.end())
            named = self.NAME.search(between[-100:])
            name = named[1] if named and not named[1].startswith("WEBVTT") else ""
            voice = re.search(r"<v(?:\.\S+)? ([^>]*)>", said := text[timing.end() : end])
            interval = Interval(*(time(clock, f"{origin}:{line - 1}") for clock in timing.groups()))
            self.cues.append(Cue(said, interval, voice[1] if voice else None, line=line))
            self.parts.append((between.removesuffix(name), name, timing[0]))
            reached, line = end, line + said.count("\n")
        self.rest = text[reached:]
        if not self.cues and text.strip() and not text.lstrip().startswith("WEBVTT"):
            raise FillerdetError(
                f"{origin}: not subtitles, as no line has two times such as 00:00:01,000 --> 00:00:02,000"
            )

    def rendered(self, texts: Sequence[str], move: Move) -> str:
        def moved(clock: re.Match[str]) -> str:
            seconds = TimeReader([])(clock[0], "")
            return clock[0] if move(seconds) == seconds else clock_time(move(seconds), "," if "," in clock[0] else ".")

        pieces, dropped, follows_gap = [], 0, False
        for cue, text, (before, name, timing) in zip(self.cues, texts, self.parts, strict=True):
            pieces.append(before.lstrip("\n") if follows_gap else before)
            if follows_gap := is_gone(cue, text, move):
                dropped += 1
                continue
            name = f"{int(name) - dropped}\n" if dropped and name.strip().isdecimal() else name
            text = re.sub(rf"(?<=<){self.CLOCK.pattern}(?=>)", moved, text)
            lines = [line for line in text.splitlines(keepends=True) if line.strip()]  # An empty one would end the cue.
            pieces += [name, self.CLOCK.sub(moved, timing, count=2), *lines]
        return "".join(pieces) + (self.rest.lstrip("\n") if follows_gap else self.rest)


class TimedLines:
    """CTM, RTTM and Audacity's labels: a line for each mark."""

    def __init__(self, text: str, path: Path) -> None:
        self.lines, self.suffix = text.split("\n"), path.suffix.lower()
        self.cues = [
            Cue(
                mark.text,
                Interval(mark.start, mark.end),
                mark.speaker,
                label_set.audio,
                line=int(mark.where.rpartition(":")[2]),
            )
            for label_set in READERS[self.suffix](path)
            for mark in label_set.marks
        ]

    def rendered(self, texts: Sequence[str], move: Move) -> str:
        lines: list[str | None] = list(self.lines)
        for cue, text in zip(self.cues, texts, strict=True):
            assert cue.time
            line, start, end = self.lines[cue.line - 1], move(cue.time.start), move(cue.time.end)
            if (start, end) != bounds(cue.time) and self.suffix == ".txt":
                line = f"{start:.6f}\t{end:.6f}\t{row_in(line.strip())[2]}"
            elif (start, end) != bounds(cue.time):
                fields = max(line.split(), line.split(";"), line.split(","), key=len)
                first = 2 if self.suffix == ".ctm" else 3
                line = " ".join([*fields[:first], f"{start:.3f}", f"{end - start:.3f}", *fields[first + 2 :]])
            lines[cue.line - 1] = None if is_gone(cue, text, move) else text.join(line.rsplit(cue.text or "\n", 1))
        return "\n".join(line for line in lines if line is not None)


class TimedTable:
    """A table with a start, an end and a label. Times that move are written as plain numbers."""

    def __init__(self, text: str, path: Path) -> None:
        table, log = read_table(path), ReadingLog()
        if not (table and table.has_events and table.delimiter):
            raise FillerdetError(f"{path}: needs a header with the columns start, end and a word or label")
        marks = [(cells, mark) for (_, cells), mark in table.marks(log) if mark]
        if log.problems:
            raise ManyErrors(log.problems)
        self.table, self.rows = table, dict(split_rows(text, table.delimiter))
        self.cues = [
            Cue(
                cells.get("label", ""),
                Interval(mark.start, mark.end),
                mark.speaker,
                cells.get("file", "") + mark.tier,
                line=int(mark.where.rpartition(":")[2]),
            )
            for cells, mark in marks
        ]

    def rendered(self, texts: Sequence[str], move: Move) -> str:
        rows = {line: list(cells) for line, cells in self.rows.items()}
        for cue, text in zip(self.cues, texts, strict=True):
            assert cue.time
            start, end, values = move(cue.time.start), move(cue.time.end), {"label": text}
            for column, seconds in {"start": start, "end": end, "duration": end - start}.items():
                if column in self.table.units and (start, end) != bounds(cue.time):
                    values[column] = f"{1000 * seconds:.0f}" if self.table.units[column] == "ms" else f"{seconds:.3f}"
            for column, value in values.items():
                rows[cue.line][self.table.places[column] : self.table.places[column] + 1] = [value]
            if is_gone(cue, text, move):
                del rows[cue.line]
        return delimited(rows.values(), self.table.delimiter)
