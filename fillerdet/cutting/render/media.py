"""Writing the cut recording. Each stream is read separately, and their packets are interleaved by time."""

import heapq
import os
from collections.abc import Callable, Iterable, Iterator, Sequence
from contextlib import ExitStack
from dataclasses import replace
from pathlib import Path
from typing import BinaryIO

import av
from av.container import InputContainer, OutputContainer

from fillerdet.audio.decoder import origin_of
from fillerdet.audio.finding import VIDEO_EXTENSIONS, is_media
from fillerdet.audio.media import MediaFile, is_cover, is_decodable
from fillerdet.audio.mp3 import with_whole_delay
from fillerdet.core.errors import FillerdetError
from fillerdet.core.media import MediaInfo
from fillerdet.cutting.plan.edits import Mute
from fillerdet.cutting.render.audio import UnwritableError, add_audio, audio_packets
from fillerdet.cutting.render.tags import (
    append_cue_points,
    container_options,
    copy_tags,
    fresh,
    lost_tags,
    moved_chapters,
    unread_parts,
)
from fillerdet.cutting.render.video import add_video, can_copy, frame_times
from fillerdet.cutting.time_map import TimeMap


def container_for(path: Path) -> str:
    try:
        if is_media(path):
            with av.open(f"any{path.suffix}", "w") as guessed:  # No file is made before a header is written.
                return guessed.format.name
    except ValueError:
        pass
    raise FillerdetError(f"{path}: cannot write this kind of file; end its name in .wav, .flac, .mp3, .mp4 or the like")


def holds_video(path: Path) -> bool:
    return path.suffix[1:].lower() in VIDEO_EXTENSIONS.split()


def video_frame_times(tracks: Iterable[MediaInfo]) -> list[float]:
    """Return the time of each video frame in seconds, from the first track that has video.

    All tracks are cut on these.
    """
    if filmed := next((track.path for track in tracks if track.video), None):
        with MediaFile(filmed) as media:
            return frame_times(media.container)
    return []


def copied_packets(
    container: InputContainer, source: av.stream.Stream, stream: av.stream.Stream, times: TimeMap
) -> Iterator[av.Packet]:
    """Yield a stream's packets with their times moved, without decoding them."""
    for packet in container.demux(source):
        if not packet.size:
            continue
        packet.stream = stream
        if is_cover(source):
            packet.pts = packet.dts = 0
            yield packet
            return
        if (stamp := packet.dts if packet.pts is None else packet.pts) is not None and (tick := packet.time_base):
            start = float(stamp * tick) - origin_of(container)
            shift = round(times.moved(start) / tick) - stamp
            packet.duration = round(
                (times.moved(start + float((packet.duration or 0) * tick)) - times.moved(start)) / tick
            )
            packet.pts, packet.dts = (None if stamp is None else stamp + shift for stamp in (packet.pts, packet.dts))
        yield packet


def packet_seconds(packet: av.Packet) -> float:
    return float((packet.dts or 0) * (packet.time_base or 0))


class Rendering:
    """Writes one track's cut. Afterwards, `notes` say what could not be carried over unchanged."""

    def __init__(self, media: MediaInfo, mutes: Sequence[Mute], times: TimeMap, target: Path) -> None:
        self.path = media.path or ""
        self.duration = media.duration
        self.mutes = mutes
        self.times = times
        self.target = target
        self.channels_done = 0
        self.notes: list[str] = []

    def write(self, file: BinaryIO, on_progress: Callable[[float], None]) -> None:
        path, kind = self.path, container_for(self.target)
        try:
            with ExitStack() as resources:
                source = resources.enter_context(MediaFile(path)).container
                options = container_options(path, source, kind)
                # By name, as PyAV would hide the cause of a failed write to a Python file.
                output = resources.enter_context(
                    av.open(f"file:{file.name}", "w", format=kind, container_options=options)
                )
                chapters = moved_chapters(source, self.times)
                copy_tags(source, output, chapters)
                feeds = [self.add_stream(stream, source, output, resources) for stream in source.streams]
                rate = output.streams.audio[0].codec_context.rate
                for packet in heapq.merge(*feeds, key=packet_seconds):
                    on_progress(packet_seconds(packet) / self.duration)
                    output.mux(packet)
        except UnwritableError as error:
            raise FillerdetError(f"{self.target}: for {path}, {error}") from error
        except (av.FFmpegError, ValueError) as error:
            if isinstance(error, OSError):
                raise
            raise FillerdetError(f"{self.target}: cannot hold the streams of {path} ({error}); try .mkv") from error
        if kind == "wav" and chapters:
            append_cue_points(file, chapters, rate)
        file.flush()
        with MediaFile(path) as original:
            lost = lost_tags(original.container, file.name) if os.path.isfile(file.name) else []
            self.notes += [f"this kind of file has no place for its {', '.join(lost)}"] if lost else []
            self.notes += [f"left out: {part}" for part in unread_parts(path, original.container)]

    def add_stream(
        self, source: av.stream.Stream, whole: InputContainer, output: OutputContainer, resources: ExitStack
    ) -> Iterator[av.Packet]:
        path = self.path
        packets: Iterator[av.Packet] = iter(())
        stream: av.stream.Stream
        if isinstance(source, av.AudioStream) and is_decodable(source):
            media = resources.enter_context(MediaFile(path, whole.streams.audio.index(source) + 1))
            stream = add_audio(media, output)
            own_mutes = [
                replace(mute, channels=tuple(channel - self.channels_done for channel in mute.channels))
                for mute in self.mutes
            ]
            packets = with_whole_delay(audio_packets(media, stream, own_mutes, self.times), stream)
            self.channels_done += media.channels
            if (rate := stream.codec_context.rate) != media.rate:
                self.notes.append(f"its codec has no {media.rate} Hz, so the sound is at {rate} Hz")
        elif source.type == "data":  # Timecode and chapter tracks, which are written anew from the tags.
            return packets
        elif source.type == "audio" or (
            source.type == "video" and not is_cover(source) and not holds_video(self.target)
        ):
            self.notes.append(f"stream {source.index} ({source.type}) is left out")
            return packets
        else:
            own = resources.enter_context(MediaFile(path)).container
            original = own.streams[source.index]
            is_moving = not is_cover(source) and source.type == "video"
            if (
                isinstance(original, av.VideoStream)
                and is_moving
                and (self.times.removed or not can_copy(path, output))
            ):
                stream, packets = add_video(path, own, original, output, self.times, self.notes.append)
            elif is_cover(source) and output.format.name not in ("mp3", "flac", "ipod", "mp4", "mov", "aiff"):
                self.notes.append("the cover art is left out")
                return packets
            else:
                try:
                    stream = output.add_stream_from_template(original, opaque=True)
                except ValueError:
                    if not (isinstance(original, av.VideoStream) and is_moving):
                        self.notes.append(f"stream {source.index} ({source.type}) is left out")
                        return packets
                    stream, packets = add_video(path, own, original, output, self.times, self.notes.append)
                else:
                    packets = copied_packets(own, original, stream, self.times)
        stream.metadata.update(fresh(source.metadata))
        stream.disposition = source.disposition.value  # type: ignore[assignment]
        return packets
