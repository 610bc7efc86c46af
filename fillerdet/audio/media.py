"""Decoding a file's audio in blocks, with the times that a player shows."""

import io
import os
import re
from collections.abc import Generator, Iterable, Iterator
from contextlib import ExitStack, contextmanager, suppress
from itertools import chain
from typing import Any, BinaryIO, Self

import av
import numpy as np

from fillerdet.audio.conform import BLOCK_SAMPLES, conformed
from fillerdet.audio.damage import container_kind, is_truncated
from fillerdet.audio.decoder import Decoder
from fillerdet.audio.limits import check_limits
from fillerdet.core.clock import SAMPLE_RATE, format_time
from fillerdet.core.errors import FillerdetError
from fillerdet.core.media import MediaInfo, Video
from fillerdet.runtime.files import StrPath

STANDARD_INPUT = "-"
# FFmpeg reads only the file that we hand it: a playlist cannot make it open another, or a URL.
OPEN_OPTIONS = {"protocol_whitelist": "none"}
# Large packets save most of Python's cost. FFmpeg would search 32 of them for a hidden codec.
WAV_OPTIONS = {"max_size": str(1 << 17), "max_probe_packets": "1"}
# Sony's cameras put a timecode in a track of other data, which Final Cut does not read.
TIMECODE_HANDLER = re.compile("time ?code|tcd|data handler|core media", re.IGNORECASE)


def is_decodable(stream: av.AudioStream) -> bool:
    return stream.codec_context is not None and stream.codec_context.rate > 0


def is_cover(stream: av.stream.Stream) -> bool:
    return bool(stream.disposition & av.stream.Disposition.attached_pic)


@contextmanager
def opened(source: StrPath | BinaryIO) -> Iterator["io.BufferedReader[Any]"]:
    """Open a path, or wrap the caller's open file. That file is read from its start, and is left open."""
    if isinstance(source, str | os.PathLike):
        piped = source == STANDARD_INPUT
        with open(0 if piped else source, "rb", closefd=not piped) as file:
            yield file
    else:
        if source.seekable():
            source.seek(0)
        buffered = io.BufferedReader(source)  # type: ignore[type-var]
        try:
            yield buffered
        finally:
            buffered.detach()


class MediaFile:
    """One audio stream of a file. After `blocks` ends, `damage` says what could not be read."""

    def __init__(self, source: StrPath | BinaryIO, stream: int | None = None) -> None:
        self.path = os.fspath(source) if isinstance(source, str | os.PathLike) else None
        self.name = self.path or "the audio"
        self.damage: str | None = None
        with ExitStack() as resources:
            try:
                self.file = resources.enter_context(opened(source))
                if not (header := self.file.peek(12)):
                    raise self.error("the file is empty")
                options = OPEN_OPTIONS | (WAV_OPTIONS if header[8:12] == b"WAVE" else {})
                self.container = resources.enter_context(av.open(self.file, "r", container_options=options))
            except (av.FFmpegError, OSError) as error:
                if not hasattr(self, "file"):
                    raise self.error(str(error.strerror).lower()) from error
                raise self.error("not audio or video, or too damaged to open") from error
            self.stream = self.chosen_stream(stream)
            self.rate, self.channels = self.stream.codec_context.rate, self.stream.codec_context.channels
            self.total_channels = sum(
                self.container.streams.audio[number - 1].codec_context.channels for number in self.readable_streams
            )
            self.expected_seconds = (self.container.duration or 0) / av.time_base
            check_limits(self.name, self.rate, self.channels, self.expected_seconds)
            self.resources = resources.pop_all()

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_: object) -> None:
        self.close()

    def close(self) -> None:
        self.resources.close()

    def error(self, cause: str) -> FillerdetError:
        return FillerdetError(f"{self.name}: {cause}")

    @property
    def readable_streams(self) -> list[int]:
        """The numbers of the audio streams that can be decoded, from 1.

        Phones add a spatial track that FFmpeg cannot read.
        """
        streams = enumerate(self.container.streams.audio, start=1)
        return [number for number, stream in streams if is_decodable(stream)]

    def chosen_stream(self, number: int | None) -> av.AudioStream:
        streams = self.container.streams.audio
        if not streams:
            raise self.error("the file has no audio")
        if number is not None and not 1 <= number <= len(streams):
            raise self.error(f"there is no audio stream {number}; the file has {len(streams)}")
        number = number or min(self.readable_streams, default=1)
        if number not in self.readable_streams:
            raise self.error("not audio or video, or too damaged to open")
        return streams[number - 1]

    def info(self, duration: float) -> MediaInfo:
        """Return the file's properties. Call it after reading the audio, as it seeks to the first video frame."""
        reference = self.container.metadata.get("time_reference", "")
        return MediaInfo(
            self.path,
            duration,
            damage=self.damage,
            video=self.video(),
            sample_rate=self.rate,
            channels=(self.channels,),
            time_reference=int(reference[:20]) / self.rate if reference.isdecimal() else 0.0,
        )

    def video(self) -> Video | None:
        streams = self.container.streams
        for video in streams.video:
            rate = video.guessed_rate or video.average_rate
            if rate and video.codec_context and not is_cover(video):
                tags = [video.metadata, self.container.metadata, *(stream.metadata for stream in streams)]
                timecodes = (value for pairs in tags for key, value in pairs.items() if key.lower() == "timecode")
                has_track = container_kind(self.container) == "mov" and any(
                    "timecode" in stream.metadata
                    and TIMECODE_HANDLER.search(stream.metadata.get("handler_name", "time code"))
                    for stream in streams.data
                )
                size = video.codec_context.width, video.codec_context.height
                shape = self.rotation_of(video), str(video.sample_aspect_ratio or 1)
                return Video(str(rate), *size, next(timecodes, None), *shape, has_track)
        return None

    def rotation_of(self, video: av.VideoStream) -> int:
        if self.file.seekable() and container_kind(self.container) in ("mov", "matroska"):
            with suppress(av.FFmpegError, StopIteration):
                video.discard = av.stream.Discard.default
                self.container.seek(0)
                return next(self.container.decode(video)).rotation % 360
        return 0

    def blocks(self) -> Iterator[np.ndarray]:
        """Yield float32 blocks of (channels, samples) at 16 kHz, from time zero. Gaps are filled with silence."""
        decoder, position = Decoder(self.container, self.stream), 0
        for segment, pieces in decoder.segments():
            channels = av.AudioLayout(segment.layout).nb_channels
            check_limits(self.name, segment.rate, channels, segment.start_seconds)
            while (missing := round(segment.start_seconds * SAMPLE_RATE) - position) > 0:
                yield np.zeros((self.channels, min(missing, BLOCK_SAMPLES)), np.float32)
                position += min(missing, BLOCK_SAMPLES)
            floats = converted(pieces, av.AudioResampler("fltp"))
            for block in conformed(floats, segment.rate, channels):
                position += block.shape[1]
                check_limits(self.name, segment.rate, channels, position / SAMPLE_RATE)
                if block.size:
                    yield with_channels(block, self.channels)
        self.damage = decoder.damage
        if self.file.seekable() and is_truncated(self.file, self.container, self.stream, decoder.seconds_demuxed):
            self.damage = self.damage or f"truncated: the sound breaks off at {format_time(position / SAMPLE_RATE)}"
        if not position:
            raise self.error(self.damage or "the file holds no sound")

    def exact_blocks(self) -> Iterator[np.ndarray]:
        """Yield float64 blocks of (samples, channels) at the stream's own rate, with no loss.

        Gaps are filled with silence.
        """
        position, rate, layout = 0, self.rate, self.stream.codec_context.layout.name
        for segment, pieces in Decoder(self.container, self.stream).segments():
            while (missing := round(segment.start_seconds * rate) - position) > 0:
                yield np.zeros((min(missing, BLOCK_SAMPLES), self.channels))
                position += min(missing, BLOCK_SAMPLES)
            converter = av.AudioResampler("dbl", None if segment.layout == layout else layout, rate)
            for block in converted(pieces, converter):
                position += block.size // self.channels
                yield block.reshape(-1, self.channels)


def each_stream(source: StrPath | BinaryIO, number: int | None) -> Generator[MediaFile, None, None]:
    """Yield the audio stream of that number, or else each in turn. A screen recorder's first is often not the voice."""
    with MediaFile(source, number) as first:
        others = [] if number else first.readable_streams[1:]
        if others and (source == STANDARD_INPUT or not first.file.seekable()):
            raise first.error("a pipe is read once, and this has several audio streams; pick one with --stream")
        yield first
    for other in others:
        with MediaFile(source, other) as media:
            yield media


def converted(frames: Iterable[av.AudioFrame], converter: av.AudioResampler) -> Iterator[np.ndarray]:
    return (converted.to_ndarray() for frame in chain(frames, [None]) for converted in converter.resample(frame))


def with_channels(block: np.ndarray, channels: int) -> np.ndarray:
    """Fit a block to `channels`, as broadcasts change layout midway.

    Extra channels are mixed in; missing ones are silent.
    """
    if len(block) == channels:
        return block
    padded = np.pad(block, ((0, -len(block) % channels), (0, 0)))
    return padded.reshape(-1, channels, block.shape[1]).sum(axis=0)


def stated_seconds(path: str) -> float:
    """Return the length in a file's header. It is 0 for a pipe, which this would use up, and for an unreadable file."""
    if os.path.isfile(path):
        with suppress(FillerdetError), MediaFile(path) as media:
            return media.expected_seconds
    return 0
