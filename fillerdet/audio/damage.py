"""Detecting truncated and corrupt files, which FFmpeg decodes without an error."""

import os
from typing import BinaryIO

import av
from av.container import InputContainer

from fillerdet.audio.mp3 import seconds_held

# Containers that state their duration. For others FFmpeg estimates it, and may be far off.
STATES_DURATION = {"flac", "mov", "matroska", "aiff", "mp3"}
TOLERANCE_SECONDS = 0.25
# What recorders write in a WAV header while they do not yet know the length.
UNKNOWN_LENGTHS = range(0x7FFF0000, 0x80010000), range(0xFFFF0000, 0x100000000)
LONGEST_OGG_PAGE = 65_307
LONGEST_OGG_PAGE_HEADER = 282


class SkippedBytes:
    """Notices when the Ogg or FLAC demuxer skips corrupt bytes. A gap in time alone could be a recorder's pause."""

    def __init__(self, container: InputContainer) -> None:
        self.watching = container.format.name == "ogg"
        self.page: int | None = None
        self.carried = 0
        self.lately = container.format.name == "flac"  # FLAC cannot pause.

    def see(self, packet: av.Packet) -> None:
        if packet.pos is not None:
            if packet.pos != self.page:
                self.lately = self.page is not None and packet.pos - self.page - self.carried > LONGEST_OGG_PAGE_HEADER
                self.page, self.carried = packet.pos, 0
            self.carried += packet.size


def container_kind(container: InputContainer) -> str:
    return container.format.name.split(",")[0]


def is_truncated(file: BinaryIO, container: InputContainer, stream: av.AudioStream, seconds_read: float) -> bool:
    """Return whether the file ends before its header says. `seconds_read` is how far any stream's packets reached."""
    kind = container_kind(container)
    if kind == "wav":
        return wav_ends_early(file)
    if kind == "ogg":
        return ogg_ends_early(file)
    if kind == "mov" and index_ends_late(file, container):
        return True
    if any(other.discard == av.stream.Discard.all for other in container.streams):
        return False  # The audio may end before the video, whose packets were not read.
    # Only an MP3 with a length header has the encoder's delay as its start.
    if kind not in STATES_DURATION or (kind == "mp3" and not stream.start_time):
        return False
    if kind == "mp3":
        # Where the file is longer than its header says, as when joined, FFmpeg estimates from the size after all.
        seconds_read = max(seconds_read, seconds_held(file, stream))
    return seconds_read < (container.duration or 0) / av.time_base - TOLERANCE_SECONDS


def index_ends_late(file: BinaryIO, container: InputContainer) -> bool:
    size = file.seek(0, os.SEEK_END)
    last_packets = (other.index_entries[-1] for other in container.streams if len(other.index_entries))
    return any(packet.pos + packet.size > size for packet in last_packets)


def wav_ends_early(file: BinaryIO) -> bool:
    size = file.seek(0, os.SEEK_END)
    file.seek(0)
    header = file.read(28)
    if header.startswith(b"RF64"):
        return int.from_bytes(header[20:28], "little") > size
    stated = int.from_bytes(header[4:8], "little")
    return header.startswith(b"RIFF") and stated > size and not any(stated in unknown for unknown in UNKNOWN_LENGTHS)


def ogg_ends_early(file: BinaryIO) -> bool:
    """Return whether the last Ogg page is incomplete. The end mark is no test, as browsers' recordings lack it."""
    file.seek(max(0, file.seek(0, os.SEEK_END) - LONGEST_OGG_PAGE))
    page = file.read().rpartition(b"OggS\0")[2]
    if len(page) < 22:
        return True
    segments = page[21]
    return len(page) < 22 + segments + sum(page[22 : 22 + segments])
