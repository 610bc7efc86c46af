"""Line-based documents: plain text, CTM, RTTM, Audacity's labels and tables."""

from collections.abc import Sequence
from pathlib import Path

from fillerdet.core.errors import FillerdetError
from fillerdet.core.intervals import Interval, bounds
from fillerdet.formats.documents.cues import Cue, Move, is_gone
from fillerdet.formats.escaping import delimited
from fillerdet.formats.labels.audacity import row_in
from fillerdet.formats.labels.files import READERS
from fillerdet.formats.labels.marks import ReadingLog
from fillerdet.formats.table import read_table, split_rows


class PlainText:
    def __init__(self, text: str) -> None:
        self.cues = [Cue(line, line=number) for number, line in enumerate(text.split("\n"), start=1)]

    def rendered(self, texts: Sequence[str], move: Move) -> str:
        return "\n".join(texts)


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
        log.raise_problems()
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
