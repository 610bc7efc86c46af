"""Subtitles as documents: SRT, WebVTT and SubStation Alpha. Only the cues' text and times ever change."""

import html
import re
from collections.abc import Sequence
from itertools import zip_longest

from fillerdet.core.errors import FillerdetError
from fillerdet.core.intervals import Interval
from fillerdet.formats.documents.cues import Cue, Move, is_gone
from fillerdet.formats.escaping import clock_time
from fillerdet.formats.times import TimeReader
from fillerdet.runtime.files import StrPath


class Subtitles:
    """SRT or WebVTT."""

    CLOCK = re.compile(r"(?:\d{1,4}:)?\d{1,2}:\d{1,2}(?:[.,]\d{1,3})?")
    TIMING = re.compile(rf"^[ \t]*+({CLOCK.pattern})[ \t]*+-+>[ \t]*+({CLOCK.pattern}).*\n?", re.MULTILINE)
    BAD_TIMING = re.compile(r"^[ \t]*+\d++:.{0,30}-->", re.MULTILINE)
    BLOCK = re.compile(r"^\n(?:NOTE|STYLE|REGION)\b", re.MULTILINE)
    # Identifiers that only count the cues, and so name no speaker.
    COUNTER = re.compile(r"\s*+(?:cue\W?)?\d*+\s*+|[\da-f]{8}-[\da-f-]{20,}.*\s*", re.IGNORECASE)

    def __init__(self, text: str, origin: StrPath) -> None:
        timings, time = [*self.TIMING.finditer(text)], TimeReader([])
        self.is_vtt = text.lstrip().startswith("WEBVTT")
        if not timings and text.strip() and not self.is_vtt:
            raise FillerdetError(
                f"{origin}: not subtitles, as no line has two times such as 00:00:01,000 --> 00:00:02,000"
            )
        for bad in (found for found in self.BAD_TIMING.finditer(text) if not self.TIMING.match(text, found.start())):
            line = text.count("\n", 0, bad.start()) + 1
            raise FillerdetError(f"{origin}:{line}: these are not two times such as 00:00:01,000 --> 00:00:02,000")
        self.cues: list[Cue] = []
        self.parts: list[tuple[str, str, str]] = []
        before, name = self.split_name(text[: timings[0].start()] if timings else text, bool(timings))
        line = 1
        for timing, following in zip_longest(timings, timings[1:]):
            line += (before + name + timing[0]).count("\n")
            self.parts.append((before, name, timing[0]))
            speaker = None if self.COUNTER.fullmatch(name) else re.sub(r"^\d+\s+", "", name.strip())
            body, name = self.split_name(text[timing.end() : following and following.start()], bool(following))
            said = body[: block.start()] if self.is_vtt and (block := self.BLOCK.search(body)) else body
            said = said[: len(said.rstrip())] + "".join(said[len(said.rstrip()) :].partition("\n")[:2]) * bool(
                said.strip()
            )
            voice = re.search(r"<v(?:\.\S+)? ([^>]*)>", said)
            interval = Interval(*(time(clock, f"{origin}:{line - 1}") for clock in timing.groups()))
            self.cues.append(Cue(said, interval, html.unescape(voice[1]) if voice else speaker, line=line))
            before, line = body[len(said) :], line + said.count("\n")
        self.rest = before

    def split_name(self, text: str, is_before_a_cue: bool) -> tuple[str, str]:
        """Split off the last line, if that is the next cue's number or identifier."""
        *earlier, last = text.splitlines(keepends=True) or [""]
        is_apart = not earlier[-1].strip() if earlier else False
        is_name = last.strip().isdecimal() or (self.is_vtt and is_apart and last.strip())
        return ("".join(earlier), last) if is_before_a_cue and is_name else (text, "")

    def rendered(self, texts: Sequence[str], move: Move) -> str:
        def moved(clock: re.Match[str]) -> str:
            seconds = TimeReader([])(clock[0], "")
            return clock[0] if move(seconds) == seconds else clock_time(move(seconds), "," if "," in clock[0] else ".")

        pieces, dropped, follows_gap = [], 0, False
        for cue, text, (before, name, timing) in zip(self.cues, texts, self.parts, strict=True):
            pieces.append(before.lstrip() if follows_gap else before)
            if follows_gap := is_gone(cue, text, move):
                dropped += 1
                continue
            name = f"{int(name) - dropped}\n" if dropped and name.strip().isdecimal() and len(name) < 12 else name
            text = re.sub(rf"(?<=<){self.CLOCK.pattern}(?=>)", moved, without_emptied_lines(cue.text, text))
            pieces += [name, self.CLOCK.sub(moved, timing, count=2), text]
        return "".join(pieces) + (self.rest.lstrip() if follows_gap else self.rest)


def without_emptied_lines(old: str, new: str) -> str:
    """Drop the lines that have lost all their words, as an empty line would end the cue."""
    pairs = zip(old.split("\n"), new.split("\n"), strict=True)
    return "\n".join(line for before, line in pairs if line == before or line.strip(" \t-\u2013\u2014"))


class SubStationAlpha:
    """An .ass or .ssa file. Each `Dialogue` line is a cue, whose last field is its text."""

    FIELDS = "layer start end style name marginl marginr marginv effect text".split()

    def __init__(self, text: str, origin: StrPath) -> None:
        self.lines, time = text.split("\n"), TimeReader([])
        named = re.search(r"^\[Events\][^\[]*?^Format:(.*)", text, re.MULTILINE | re.IGNORECASE)
        self.names = [name.strip().lower() for name in named[1].split(",")] if named else self.FIELDS
        self.cues = []
        for number, line in enumerate(self.lines, start=1):
            if line.lstrip().lower().startswith("dialogue:"):
                if not {"start", "end", "text"} <= (fields := self.fields_of(line)).keys():
                    raise FillerdetError(f"{origin}:{number}: this line lacks its start, its end or its text")
                interval = Interval(*(time(fields[name], f"{origin}:{number}") for name in ("start", "end")))
                speaker = fields.get("name", fields.get("actor", "")).strip()
                # Without names, styles tell speakers apart, and speech from signs.
                said = fields["text"].replace("\\N", "\n")
                self.cues.append(Cue(said, interval, speaker or None, fields.get("style", ""), line=number))

    def fields_of(self, line: str) -> dict[str, str]:
        return dict(zip(self.names, line.split(",", len(self.names) - 1), strict=False))

    def rendered(self, texts: Sequence[str], move: Move) -> str:
        lines: list[str | None] = list(self.lines)
        for cue, text in zip(self.cues, texts, strict=True):
            assert cue.time
            fields = self.fields_of(self.lines[cue.line - 1])
            for name, seconds in (("start", cue.time.start), ("end", cue.time.end)):
                if move(seconds) != seconds:
                    fields[name] = clock_time(round(move(seconds), 2))[:-1].removeprefix("0")
            fields["text"] = without_emptied_lines(cue.text, text).replace("\n", "\\N")
            lines[cue.line - 1] = None if is_gone(cue, text, move) else ",".join(fields.values())
        return "\n".join(line for line in lines if line is not None)
