"""SRT and WebVTT: each event's label as a cue."""

import html
import re

from fillerdet.core.events import Detection
from fillerdet.formats.escaping import clock_time, one_line
from fillerdet.formats.marks import label_with_speaker

WORD_JOINER = "\u2060"


def write_srt(detection: Detection) -> str:
    return "".join(
        f"{number}\n{clock_time(event.start, ',')} --> "
        f"{clock_time(event.end, ',')}\n{without_tags(label_with_speaker(event.label, event))}\n\n"
        for number, event in enumerate(detection.events, start=1)
    )


def without_tags(label: str) -> str:
    """SRT has no escapes. An invisible character after < or { keeps a player from seeing a tag."""
    return re.sub(r"[<{\\]|--(?=>)", rf"\g<0>{WORD_JOINER}", one_line(label))


def vtt_text(text: str, speaker: str | None) -> str:
    return (f"<v {html.escape(one_line(speaker), quote=False)}>" if speaker else "") + html.escape(
        one_line(text), quote=False
    )


def write_vtt(detection: Detection) -> str:
    return "WEBVTT\n\n" + "".join(
        f"{clock_time(event.start)} --> {clock_time(event.end)}\n{vtt_text(event.label, event.speaker)}\n\n"
        for event in detection.events
    )
