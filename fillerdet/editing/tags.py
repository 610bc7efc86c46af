"""Tags and chapters, carried over to the cut."""

from __future__ import annotations

import os
import re
import struct
from collections.abc import Mapping, Sequence
from fractions import Fraction
from typing import TYPE_CHECKING, BinaryIO

from av.container import InputContainer, OutputContainer

from fillerdet.editing.timemap import TimeMap
from fillerdet.formats.escaping import clock_time

if TYPE_CHECKING:
    from av.container.core import Chapter

# These describe the old file's bytes or length.
STALE = re.compile(
    "encoder|duration|tlen|bps|number_of_.*|_statistics.*|major_brand|minor_version|compatible_brands|itunsmpb"
)
LARGEST_RIFF = 2**32 - 2**20


def fresh(tags: Mapping[str, str]) -> dict[str, str]:
    return {key: value for key, value in tags.items() if not STALE.fullmatch(key.lower().removesuffix("-eng"))}


def moved_chapters(source: InputContainer, times: TimeMap) -> list[Chapter]:
    def moved(stamp: int, tick: Fraction | None) -> int:
        return round(1000 * times.moved(float(stamp * (tick or 1))))

    return [
        {
            "id": number,
            "start": moved(chapter["start"], chapter["time_base"]),
            "end": moved(max(chapter["start"], chapter["end"]), chapter["time_base"]),
            "time_base": Fraction(1, 1000),
            "metadata": chapter["metadata"],
        }
        for number, chapter in enumerate(source.chapters(), start=1)
    ]


def copy_tags(source: InputContainer, output: OutputContainer, chapters: list[Chapter]) -> None:
    # Ogg keeps a recording's tags with its stream.
    output.metadata.update(fresh(source.streams.audio[0].metadata if source.format.name == "ogg" else source.metadata))
    if output.format.name in ("flac", "ogg", "opus"):
        for number, chapter in enumerate(chapters):
            output.metadata[f"CHAPTER{number:03}"] = clock_time(chapter["start"] / 1000)
            output.metadata[f"CHAPTER{number:03}NAME"] = chapter["metadata"].get("title", "")
    elif chapters:
        output.set_chapters(chapters)


def append_cue_points(file: BinaryIO, chapters: Sequence[Chapter], rate: int) -> None:
    """FFmpeg reads a WAV file's markers as chapters, but does not write them."""

    def chunk(name: bytes, body: bytes) -> bytes:
        return name + struct.pack("<I", len(body)) + body + b"\0" * (len(body) % 2)

    points, labels = b"", b""
    for chapter in chapters:
        sample = chapter["start"] * rate // 1000
        points += struct.pack("<II4sIII", chapter["id"], sample, b"data", 0, 0, sample)
        labels += chunk(
            b"labl", struct.pack("<I", chapter["id"]) + chapter["metadata"].get("title", "").encode() + b"\0"
        )
    is_riff = file.seek(0, os.SEEK_END) < LARGEST_RIFF
    file.write(chunk(b"cue ", struct.pack("<I", len(chapters)) + points) + chunk(b"LIST", b"adtl" + labels))
    size = file.tell() - 8
    file.seek(4 if is_riff else 20)
    file.write(struct.pack("<I" if is_riff else "<Q", size))
