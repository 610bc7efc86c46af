"""An edit as a Reaper project, which counts in seconds and so is exact to the sample."""

from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from pathlib import Path

from fillerdet.core.intervals import Interval
from fillerdet.core.labels import Span
from fillerdet.core.media import MediaInfo
from fillerdet.formats.escaping import media_path, one_line

SOURCE_KINDS = {".wav": "WAVE", ".w64": "WAVE", ".bwf": "WAVE", ".aif": "WAVE", ".aiff": "WAVE", ".mp3": "MP3"}
SOURCE_KINDS |= {".flac": "FLAC", ".ogg": "VORBIS", ".opus": "OPUS", ".wv": "WAVPACK"}


@dataclass(frozen=True)
class ReaperItem(Interval):
    """An interval of a recording, placed at `position` in the project. All values are in seconds."""

    position: float
    fade_in: float
    fade_out: float


def quoted(text: str) -> str:
    """Quote a string for Reaper, which has no escapes but accepts three kinds of quotes."""
    text = one_line(text)
    mark = next((mark for mark in "\"'`" if mark not in text), "`")
    return mark + text.replace(mark, "'") + mark


def block(header: str, lines: Iterable[str]) -> list[str]:
    return [f"<{header}", *(f"  {line}" for line in lines), ">"]


def item_lines(item: ReaperItem, media: Path) -> list[str]:
    times = {"POSITION": item.position, "LENGTH": item.duration, "SOFFS": item.start}
    lines = [f"{name} {seconds:.12f}" for name, seconds in times.items()]
    # Shape 0 is linear, so two fades that cross sum to one.
    lines += [
        f"FADEIN 0 {item.fade_in:.12f} 0",
        f"FADEOUT 0 {item.fade_out:.12f} 0",
        "LOOP 0",
        f"NAME {quoted(media.name)}",
    ]
    return block(
        "ITEM",
        lines + block(f"SOURCE {SOURCE_KINDS.get(media.suffix.lower(), 'VIDEO')}", [f"FILE {quoted(str(media))}"]),
    )


def write_project(tracks: Sequence[tuple[MediaInfo, Sequence[ReaperItem]]], markers: Sequence[Span]) -> str:
    lines = [f"SAMPLERATE {tracks[0][0].sample_rate} 1 0"]
    lines += [
        f"MARKER {number} {marker.start:.6f} {quoted(marker.label)} 0" for number, marker in enumerate(markers, 1)
    ]
    for media, items in tracks:
        path, channels = media_path(media), max(media.channels)
        header = [f"NAME {quoted(path.stem)}", f"NCHAN {channels + channels % 2}"]
        lines += block("TRACK", header + [line for item in items for line in item_lines(item, path)])
    return "\n".join(block('REAPER_PROJECT 0.1 "6.0" 0', lines)) + "\n"
