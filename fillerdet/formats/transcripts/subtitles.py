"""Writing SRT and WebVTT."""

import html
import re
from collections.abc import Iterable, Sequence

from fillerdet.core.intervals import Interval
from fillerdet.formats.escaping import clock_time, one_line
from fillerdet.formats.labels.marks import label_with_speaker
from fillerdet.results.detection import Detection

WORD_JOINER = "\u2060"


def srt_of(cues: Iterable[tuple[Interval, Sequence[str]]]) -> str:
    """Write cues, each of which is its time and its lines."""
    return "".join(
        "\n".join(
            [
                str(number),
                f"{clock_time(time.start, ',')} --> {clock_time(time.end, ',')}",
                *map(without_tags, lines),
                "\n",
            ]
        )
        for number, (time, lines) in enumerate(cues, start=1)
    )


def write_srt(detection: Detection) -> str:
    return srt_of((event, [label_with_speaker(event.label, event)]) for event in detection.events)


def without_tags(label: str) -> str:
    """Insert an invisible character after < or {, so that players see no tag. SRT has no escapes."""
    return re.sub(r"[<{\\]|--(?=>)", rf"\g<0>{WORD_JOINER}", one_line(label))


def vtt_text(lines: Sequence[str], speaker: str | None) -> str:
    voice = f"<v {html.escape(one_line(speaker), quote=False)}>" if speaker else ""
    return voice + "\n".join(html.escape(one_line(line), quote=False) for line in lines)


def vtt_of(cues: Iterable[tuple[Interval, Sequence[str], str | None]]) -> str:
    return "WEBVTT\n\n" + "".join(
        f"{clock_time(time.start)} --> {clock_time(time.end)}\n{vtt_text(lines, speaker)}\n\n"
        for time, lines, speaker in cues
    )


def write_vtt(detection: Detection) -> str:
    return vtt_of((event, [event.label], event.speaker) for event in detection.events)
