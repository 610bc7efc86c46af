"""Copying tags and chapters to the cut."""

from __future__ import annotations

import os
import re
import struct
from collections.abc import Iterator, Mapping, Sequence
from fractions import Fraction
from typing import TYPE_CHECKING, BinaryIO, Literal

from av.container import InputContainer, OutputContainer

from fillerdet.audio.damage import container_kind
from fillerdet.audio.media import MediaFile
from fillerdet.cutting.time_map import TimeMap
from fillerdet.formats.escaping import clock_time

if TYPE_CHECKING:
    from av.container.core import Chapter
    from av.rational import AVRational

# These describe the old file's bytes or length.
STALE = re.compile(
    "encoder|duration|tlen|bps|number_of_.*|_statistics.*|major_brand|minor_version|compatible_brands|itunsmpb"
)
# FFmpeg reads a broadcast WAV's fields under other names than it writes them from.
BROADCAST_NAMES = {
    "comment": "description",
    "encoded_by": "originator",
    "date": "origination_date",
    "creation_time": "origination_time",
}
WAV_EXTRAS = {
    b"iXML": "iXML data",
    b"axml": "ADM data",
    b"cart": "cart data",
    b"smpl": "loop points",
    b"_PMX": "XMP data",
}
ID3_EXTRAS = {b"APIC": "chapters' images", b"WXXX": "links", b"SYLT": "timed lyrics", b"GEOB": "attached objects"}
LARGEST_RIFF = 2**32 - 2**20


def fresh(tags: Mapping[str, str]) -> dict[str, str]:
    return {key: value for key, value in tags.items() if not STALE.fullmatch(key.lower().removesuffix("-eng"))}


def moved_chapters(source: InputContainer, times: TimeMap) -> list[Chapter]:
    def moved(stamp: int, tick: AVRational | Fraction) -> int:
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
    if output.format.name == "wav" and "time_reference" in source.metadata:
        output.metadata.update(
            {new: source.metadata[old] for old, new in BROADCAST_NAMES.items() if old in source.metadata}
        )
    if output.format.name in ("flac", "ogg", "opus"):
        for number, chapter in enumerate(chapters):
            output.metadata[f"CHAPTER{number:03}"] = clock_time(chapter["start"] / 1000)
            output.metadata[f"CHAPTER{number:03}NAME"] = chapter["metadata"].get("title", "")
    elif chapters:
        output.set_chapters(chapters)


def append_cue_points(file: BinaryIO, chapters: Sequence[Chapter], rate: int) -> None:
    """Append the chapters to a WAV file as cue points. FFmpeg reads those, but does not write them."""

    def chunk(name: bytes, body: bytes) -> bytes:
        return name + struct.pack("<I", len(body)) + body + b"\0" * (len(body) % 2)

    points, labels = b"", b""
    for chapter in chapters:
        sample = chapter["start"] * rate // 1000
        points += struct.pack("<II4sIII", chapter["id"], sample, b"data", 0, 0, sample)
        title = chapter["metadata"].get("title", "").encode(errors="surrogateescape")
        labels += chunk(b"labl", struct.pack("<I", chapter["id"]) + title + b"\0")
    is_riff = file.seek(0, os.SEEK_END) < LARGEST_RIFF
    file.write(chunk(b"cue ", struct.pack("<I", len(chapters)) + points) + chunk(b"LIST", b"adtl" + labels))
    size = file.tell() - 8
    file.seek(4 if is_riff else 20)
    file.write(struct.pack("<I" if is_riff else "<Q", size))


def chunk_names(file: BinaryIO, byte_order: Literal["little", "big"]) -> Iterator[bytes]:
    """Yield the names of the top-level chunks of a RIFF file (little-endian) or an MP4 file (big-endian)."""
    is_riff = byte_order == "little"
    file.seek(12 if is_riff else 0)
    while len(header := file.read(8)) == 8:
        name, size = (header[:4], header[4:]) if is_riff else (header[4:], header[:4])
        yield name
        length = int.from_bytes(size, byte_order)
        if not (name.isascii() and name.strip(b"\0")) or (not is_riff and length < 8):
            return
        file.seek(length + length % 2 if is_riff else length - 8, os.SEEK_CUR)


def container_options(path: str, source: InputContainer, kind: str) -> dict[str, str]:
    if kind == "wav":
        return {"rf64": "auto", "write_bext": str(int("time_reference" in source.metadata))}
    if kind in ("mp4", "mov", "ipod") and container_kind(source) == "mov":
        with open(path, "rb") as file:
            # A file that plays while it downloads has its index first.
            if next((name for name in chunk_names(file, "big") if name in (b"moov", b"mdat")), None) == b"moov":
                return {"movflags": "+faststart"}
    return {}


def unread_parts(path: str, source: InputContainer) -> list[str]:
    """Name the metadata in the file that FFmpeg does not expose, and that the cut therefore lacks."""
    with open(path, "rb") as file:
        if container_kind(source) == "wav":
            return [
                f"the {WAV_EXTRAS[name]}" for name in dict.fromkeys(chunk_names(file, "little")) if name in WAV_EXTRAS
            ]
        header = file.read(10)
        tag = (
            file.read(sum(byte << 7 * place for place, byte in enumerate(header[:5:-1])))
            if header[:3] == b"ID3"
            else b""
        )
    chapters = tag.partition(b"CHAP")[2]
    return [
        f"the {name}" for frame, name in ID3_EXTRAS.items() if frame + b"\0" in (chapters if frame == b"APIC" else tag)
    ]


def lost_tags(source: InputContainer, written: str) -> list[str]:
    """Return the names of the source's tags that the file at `written` lacks."""

    def tags_of(container: InputContainer) -> dict[str, str]:
        return fresh(
            {**container.metadata, **(container.streams.audio[0].metadata if container.format.name == "ogg" else {})}
        )

    with MediaFile(written) as cut:
        values = [
            *cut.container.metadata.values(),
            *(value for stream in cut.container.streams for value in stream.metadata.values()),
        ]
        chapters = ["chapters"] if source.chapters() and not cut.container.chapters() else []
    return [
        name for name, value in tags_of(source).items() if not any(value.strip() in kept for kept in values)
    ] + chapters
