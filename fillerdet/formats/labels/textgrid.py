"""Praat's TextGrid."""

import re
from collections.abc import Sequence
from dataclasses import dataclass
from decimal import Decimal
from itertools import takewhile
from pathlib import Path

from fillerdet.core.errors import FillerdetError
from fillerdet.core.intervals import Interval, bounds, gaps
from fillerdet.core.labels import Span
from fillerdet.core.media import MediaInfo
from fillerdet.formats.labels.marks import LabelSet, Mark, read_mark
from fillerdet.formats.labels.own_tiers import OUR_TIER, Tiers, our_tiers, speaker_of_tier
from fillerdet.formats.times import TimeReader
from fillerdet.results.detection import Detection
from fillerdet.runtime.files import StrPath, read_text

# Praat reads only quoted text and free-standing numbers, which is why both of its forms work.
PRAAT_VALUE = re.compile(r'"((?:[^"]|"")*+)"|![^\n]*|\[[^\]\n]{0,40}\]|(?<![^\s=])([-+]?[\d.][\d.,:eE+-]*+)(?!\S)')
INTERVAL_TIER = "IntervalTier"


@dataclass
class Tier:
    """A tier of a TextGrid. `entries` are all its intervals or points, including empty ones."""

    kind: str
    name: str
    extent: Interval
    entries: list[Mark]


@dataclass
class TextGrid:
    extent: Interval
    tiers: list[Tier]


def parse_textgrid(text: str, origin: StrPath) -> TextGrid:
    values, counted = [], max(0, text.find('"ooTextFile'))
    line = 1 + text.count("\n", 0, counted)
    for found in PRAAT_VALUE.finditer(text, counted):
        line += text.count("\n", counted, found.start())
        counted = found.start()
        if found.lastindex:
            values.append((found[found.lastindex], f"{origin}:{line}", found.lastindex == 1))
    if len(values) < 2 or values[1][0] != "TextGrid":
        raise FillerdetError(f"{origin}: not a TextGrid; in Praat, choose Save as text file")
    time = TimeReader(value for value, _, quoted in values if not quoted)
    remaining = iter(values[2:])

    def take(quoted: bool = True) -> tuple[str, str]:
        value, where, is_quoted = next(remaining, ("", "", None))
        if is_quoted is not quoted:
            wanted = "text in quotes" if quoted else "a number"
            raise FillerdetError(
                f"{where}: expected {wanted}, not {value[:40]!r}" if where else f"{origin}: the file ends early"
            )
        return value.replace('""', '"'), where

    def number() -> float:
        return time(*take(quoted=False))

    grid = TextGrid(Interval(number(), number()), [])
    for _ in range(int(number()) if len(values) > 4 else 0):
        grid.tiers.append(tier := Tier(take()[0], take()[0], Interval(number(), number()), []))
        for _ in range(int(number())):
            start = number()
            tier.entries.append(Mark(start, number() if tier.kind == INTERVAL_TIER else start, *take(), tier.name))
    if extra := next(remaining, None):
        raise FillerdetError(f"{extra[1]}: more intervals than the tier's size says")
    return grid


def marks_of(tier: Tier) -> list[Mark]:
    speaker = speaker_of_tier(tier.name)
    return [
        read_mark(entry.start, entry.end, entry.text, entry.where, tier.name, speaker=speaker)
        for entry in tier.entries
        if entry.text.strip()
    ]


def read_textgrid(path: Path) -> list[LabelSet]:
    grid = parse_textgrid(read_text(path), path)
    marks = [mark for tier in grid.tiers for mark in marks_of(tier)]
    return [LabelSet(marks=marks, tiers={tier.name for tier in grid.tiers}, extent=grid.extent)]


def quoted(text: str) -> str:
    return '"' + text.replace('"', '""') + '"'


def textgrid_text(grid: TextGrid) -> str:
    def extent(interval: Interval) -> list[str]:
        # Some readers take no exponent.
        start, end = (format(Decimal(repr(float(time))).normalize(), "f") for time in bounds(interval))
        return [f"xmin = {start}", f"xmax = {end}"]

    lines = ['File type = "ooTextFile"', 'Object class = "TextGrid"', "", *extent(grid.extent)]
    lines += ["tiers? <exists>", f"size = {len(grid.tiers)}", "item []:"]
    for number, tier in enumerate(grid.tiers, start=1):
        entries = "intervals" if tier.kind == INTERVAL_TIER else "points"
        body = [f"class = {quoted(tier.kind)}", f"name = {quoted(tier.name)}", *extent(tier.extent)]
        body.append(f"{entries}: size = {len(tier.entries)}")
        for index, entry in enumerate(tier.entries, start=1):
            if tier.kind == INTERVAL_TIER:
                values = [*extent(entry), f"text = {quoted(entry.text)}"]
            else:
                values = [extent(entry)[0].replace("xmin", "number"), f"mark = {quoted(entry.text)}"]
            body += [f"{entries} [{index}]:", *(f"    {value}" for value in values)]
        lines += [f"    item [{number}]:", *(f"        {line}" for line in body)]
    return "\n".join(lines) + "\n"


def interval_tier(name: str, spans: Sequence[Span], extent: Interval) -> Tier:
    """Build an interval tier. Gaps between the spans get empty intervals, as Praat requires."""
    entries = [Mark(span.start, span.end, span.label, "") for span in spans]
    entries += [Mark(gap.start, gap.end, "", "") for gap in gaps(spans, extent)]
    return Tier(INTERVAL_TIER, name, extent, sorted(entries, key=bounds))


def textgrid_with_tiers(media: MediaInfo, tiers: Tiers, renewed: re.Pattern[str], existing: Path | None) -> str:
    """Return a TextGrid with `tiers`. It keeps all of an `existing` file, except the tiers that match `renewed`."""
    grid = parse_textgrid(read_text(existing), existing) if existing else TextGrid(Interval(0, media.duration), [])
    covered = [grid.extent, *(span for spans in tiers.values() for span in spans)]
    extent = Interval(min(part.start for part in covered), max(part.end for part in covered))
    ours = [interval_tier(name, spans, extent) for name, spans in tiers.items()]
    # Ours keep their place, as Praat's scripts count tiers.
    before = list(takewhile(lambda tier: not renewed.fullmatch(tier.name), grid.tiers))
    after = [tier for tier in grid.tiers[len(before) :] if not renewed.fullmatch(tier.name)]
    return textgrid_text(TextGrid(extent, before + ours + after))


def write_textgrid(detection: Detection, existing: Path | None = None) -> str:
    return textgrid_with_tiers(detection, our_tiers(detection), OUR_TIER, existing)
