"""Mending what FFmpeg gets wrong about MP3 files: the tags between joined ones, and the delay of new ones."""

import os
import re
from collections.abc import Iterable, Iterator
from typing import BinaryIO

import av

ID3_HEADER = re.compile(rb"ID3[\x02-\x04]\0.([\0-\x7f]{4})", re.DOTALL)
ID3_HEADER_BYTES = 10
# Any padding, and then a tag or a frame's sync word. After damage, a frame's remains come first.
JOIN = re.compile(rb"(?:(.)\1*)?(?:ID3|TAG|APETAGEX|LYRICS)|(.)\2+\xff[\xe0-\xfe]", re.DOTALL)


def end_of_tag(header: re.Match[bytes]) -> int:
    """Return the offset after an ID3v2 tag, whose length has seven bits a byte."""
    return header.end() + sum(byte << shift for byte, shift in zip(header[1], (21, 14, 7, 0), strict=True))


def outside_tags(packets: Iterable[av.Packet]) -> Iterator[av.Packet]:
    """Drop the packets that begin inside an ID3v2 tag. Cover art has bytes that look like MP3 frames."""
    resume = 0
    for packet in packets:
        if packet.size and packet.pos is not None and isinstance(packet.stream, av.AudioStream):
            is_frame = memoryview(packet)[0] == 0xFF  # type: ignore[arg-type]
            if not is_frame and packet.pos >= resume and (header := ID3_HEADER.search(bytes(packet))):
                resume = packet.pos + end_of_tag(header)
            if packet.pos < resume:
                continue
        yield packet


def with_whole_delay(packets: Iterable[av.Packet], stream: av.AudioStream) -> Iterator[av.Packet]:
    """State the encoder's whole delay in the first packet, from which the MP3 muxer takes it.

    Under 32 kHz the encoder spreads it over two packets, and the file would play 529 samples late.
    """
    for number, packet in enumerate(packets):
        if not number and stream.container.format.name == "mp3" and (skip := packet.get_sidedata("skip_samples")):
            skip.update(stream.codec_context.initial_padding.to_bytes(4, "little") + bytes(skip)[4:])
            packet.set_sidedata(skip)
        yield packet


def seconds_held(file: BinaryIO, stream: av.AudioStream) -> float:
    """Return how much sound the file's bytes could hold, at the stream's bit rate."""
    file.seek(0)
    header = ID3_HEADER.match(file.read(ID3_HEADER_BYTES))
    return (
        8 * (file.seek(0, os.SEEK_END) - (end_of_tag(header) if header else 0)) / (stream.codec_context.bit_rate or 1)
    )
