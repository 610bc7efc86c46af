"""Decoding one audio stream into large frames, with the times that a player shows.

An hour has about 150,000 packets, and decoding cannot be parallelised, so these loops limit detection's speed.
"""

from collections.abc import Iterator
from itertools import groupby
from typing import NamedTuple

import av
from av.container import InputContainer

from fillerdet.audio.conform import BLOCK_SAMPLES
from fillerdet.audio.damage import SkippedBytes, container_kind
from fillerdet.audio.mp3 import JOIN, outside_tags
from fillerdet.core.clock import format_time

# Containers round timestamps, so a smaller step forward is no gap.
SHORTEST_GAP_SECONDS = 0.015


class Segment(NamedTuple):
    """The start and the sample format of a run of frames with no gap between them."""

    start_seconds: float
    rate: int
    layout: str
    sample_format: str


def origin_of(container: InputContainer) -> float:
    return (container.start_time or 0) / av.time_base


class Decoder:
    """Decodes one audio stream. After `segments` ends, `damage` describes what could not be read."""

    def __init__(self, container: InputContainer, stream: av.AudioStream) -> None:
        self.container, self.stream = container, stream
        self.skipped_bytes = SkippedBytes(container)
        self.ticks_demuxed = [0] * len(container.streams)
        self.damage: str | None = None
        if container_kind(container) == "mov":  # Its index lets FFmpeg step over gigabytes of video.
            for video in container.streams.video:
                video.discard = av.stream.Discard.all

    @property
    def seconds_demuxed(self) -> float:
        """The latest time that the packets of any stream have reached, in seconds."""
        streams = zip(self.container.streams, self.ticks_demuxed, strict=False)
        reached = max(float(ticks * (stream.time_base or 0)) for stream, ticks in streams)
        return reached - min(0, origin_of(self.container))

    def segments(self) -> Iterator[tuple[Segment, Iterator[av.AudioFrame]]]:
        """Yield each segment with its frames. Read the frames before asking for the next segment."""
        for segment, pairs in groupby(self.pieces(), key=lambda pair: pair[0]):
            yield segment, (piece for _, piece in pairs)

    def pieces(self) -> Iterator[tuple[Segment, av.AudioFrame]]:
        queue, segment = av.AudioFifo(), None
        origin, end = origin_of(self.container), 0.0
        for frame in self.frames():
            stamp, rate = frame.time, frame.rate
            start = end if stamp is None else stamp - origin
            if start < end - 1:  # The timestamps began again, as in joined streams.
                origin -= end - start
            if start < end + SHORTEST_GAP_SECONDS and (segment or start < 0):
                start = end
            elif segment and self.skipped_bytes.lately:
                self.note_damage(end)
            form = rate, frame.layout.name, frame.format.name
            if segment is None or start != end or form != segment[1:]:
                if segment and (rest := queue.read()):
                    yield segment, rest
                queue, segment = av.AudioFifo(), Segment(start, *form)
            end = start + frame.samples / rate
            frame.pts = None  # The queue refuses rounded timestamps.
            queue.write(frame)
            if queue.samples >= BLOCK_SAMPLES and (piece := queue.read()):
                yield segment, piece
        if segment and (rest := queue.read()):
            yield segment, rest

    def frames(self) -> Iterator[av.AudioFrame]:
        """Yield every frame that decodes. A bad packet leaves a gap."""
        ticks, ours, decode = self.ticks_demuxed, self.stream, self.stream.codec_context.decode
        skipped_bytes, zeros_at, after_join = self.skipped_bytes, None, -1
        is_mp3 = container_kind(self.container) == "mp3"
        try:
            for packet in outside_tags(self.container.demux()) if is_mp3 else self.container.demux():
                if skipped_bytes.watching:
                    skipped_bytes.see(packet)
                if packet.pts is not None:
                    index, end = packet.stream_index, packet.pts + (packet.duration or 0)
                    if end > ticks[index]:
                        ticks[index] = end
                if packet.stream is ours:
                    if zeros_at is not None and packet.size and any(bytes(packet)):
                        self.note_damage(zeros_at)  # Only at the end are they padding.
                        zeros_at = None
                    try:
                        yield from decode(packet)
                    except av.FFmpegError:
                        if not any(content := bytes(packet)):
                            zeros_at = zeros_at or self.seconds_demuxed
                        elif is_mp3 and JOIN.match(content):
                            after_join = (packet.pos or 0) + packet.size
                        elif packet.pos != after_join and not self.damage:  # Padding can end in a false frame.
                            self.note_damage(self.seconds_demuxed)
        except (av.FFmpegError, OSError):
            self.note_damage(self.seconds_demuxed)

    def note_damage(self, seconds: float) -> None:
        self.damage = self.damage or f"damaged or truncated at {format_time(seconds)}"
