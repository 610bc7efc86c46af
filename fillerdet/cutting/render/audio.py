"""Encoding one edited audio stream, in a format as close to the source's as the container allows."""

from collections.abc import Iterator, Sequence
from contextlib import suppress
from fractions import Fraction

import av
import numpy as np
from av.container import OutputContainer

from fillerdet.audio.media import MediaFile
from fillerdet.cutting.plan.edits import Mute
from fillerdet.cutting.render.splice import Splicer
from fillerdet.cutting.time_map import TimeMap

PCM_CONTAINERS = {"wav": "le", "w64": "le", "aiff": "be"}
LOSSLESS = {"flac", "alac", "wavpack"}
# FFmpeg's own Vorbis encoder is poor, and PyAV ships no other.
REPLACED = {"vorbis": "opus"}
DEFAULT_CODECS = {"ogg": "opus", "webm": "opus", "matroska": "aac", "mpegts": "aac"}
# FFmpeg cannot say what a transport stream holds.
TRANSPORT_CODECS = {"aac", "ac3", "eac3", "mp2", "mp3", "opus", "h264", "hevc"}
MOST_BITS_A_CHANNEL = {"opus": 256_000}
LEAST_BITS_A_CHANNEL = 64_000


class UnwritableError(ValueError):
    """The output format cannot hold a stream. The message says why, and names a format that can."""


# MOV lists these, and then refuses them.
ONLY_IN_MP4 = ("vp9", "opus", "libopus", "flac")


def can_encode(codec: str, output: OutputContainer) -> bool:
    try:
        held = TRANSPORT_CODECS if output.format.name == "mpegts" else output.supported_codecs
        is_refused = output.format.name == "mov" and codec in ONLY_IN_MP4
        return not av.Codec(codec, "w").experimental and codec in held and not is_refused
    except ValueError:
        return False


def depth_of(source: av.AudioCodecContext) -> int:
    """Return the bit depth that a lossless copy needs, and at least 16."""
    codec = source.codec.canonical_name
    is_lossless = codec in LOSSLESS or codec.startswith("pcm_")
    return max(source.format.bits, 16) if is_lossless and source.format else 16


def codec_for(source: av.AudioCodecContext, output: OutputContainer) -> str:
    codec = source.codec.canonical_name
    if byte_order := PCM_CONTAINERS.get(output.format.name):
        same = codec[:-2] + byte_order if codec.startswith("pcm_") and codec.endswith(("le", "be")) else codec
        return (
            same
            if same.startswith("pcm_") and can_encode(same, output)
            else f"pcm_s{min(depth_of(source), 24)}{byte_order}"
        )
    codec = REPLACED.get(codec, codec)
    if can_encode(codec, output) and not (codec.startswith("pcm_") and output.format.name in ("mp4", "ipod")):
        return codec
    return DEFAULT_CODECS.get(output.format.name, output.default_audio_codec)


def bit_rate_of(media: MediaFile) -> int:
    """Return the stream's bit rate. Ogg and Matroska do not state one, so there it is measured from the packets."""
    if (stated := media.stream.codec_context.bit_rate or 0) or not media.expected_seconds:
        return stated
    with MediaFile(media.name) as again:
        return round(
            8
            * sum(packet.size for packet in again.container.demux(again.container.streams[media.stream.index]))
            / media.expected_seconds
        )


def layout_for(source: av.AudioCodecContext, codec: av.Codec, rate: int) -> str:
    """Return a channel layout that the encoder accepts: the source's, or else the usual one for as many channels."""
    has_names = any(channel.name != "NONE" for channel in source.layout.channels)
    usual = [f"{source.channels}c", *(["5.1(side)"] if source.channels == 6 else [])]
    for layout in (
        [source.layout.name, *usual]
        if has_names or (codec.name.startswith("pcm_") and source.channels > 2)
        else [*usual, source.layout.name]
    ):
        with suppress(av.FFmpegError, ValueError):
            encoder = codec.create("audio")
            encoder.sample_rate = rate
            encoder.layout = layout
            encoder.format = (codec.audio_formats or [av.AudioFormat("s16")])[0]
            encoder.open()
            return layout
    raise UnwritableError(
        f"{codec.canonical_name.upper()} cannot hold its {source.channels} channels; write .wav, .flac or .mkv"
    )


def add_audio(media: MediaFile, output: OutputContainer) -> av.AudioStream:
    source = media.stream.codec_context
    codec = av.Codec(codec_for(source, output), "w")
    rates = sorted(codec.audio_rates or [source.rate])
    rate = next((rate for rate in rates if rate >= source.rate), rates[-1])
    stream = output.add_stream(codec.name, rate, layout=layout_for(source, codec, rate))
    assert isinstance(stream, av.AudioStream)
    encoder = stream.codec_context
    if codec.canonical_name in LOSSLESS:
        formats = sorted(codec.audio_formats or (), key=lambda form: form.bits)
        encoder.format = next((form for form in formats if form.bits >= depth_of(source)), formats[-1])
    elif not codec.name.startswith("pcm_"):
        is_same = source.codec.canonical_name == codec.canonical_name
        wanted = max(
            bit_rate_of(media) if is_same else 96_000 * source.channels,
            min(LEAST_BITS_A_CHANNEL, 4 * source.rate) * source.channels,
        )
        encoder.bit_rate = min(wanted, MOST_BITS_A_CHANNEL.get(codec.canonical_name, wanted) * source.channels)
    return stream


def audio_packets(
    media: MediaFile, stream: av.AudioStream, mutes: Sequence[Mute], times: TimeMap
) -> Iterator[av.Packet]:
    rate, layout, position = media.rate, stream.codec_context.layout.name, 0
    for samples in Splicer(media.exact_blocks(), rate, media.channels, mutes).spliced(times):
        if len(samples):
            frame = av.AudioFrame.from_ndarray(np.ascontiguousarray(samples).reshape(1, -1), "dbl", layout)
            frame.rate, frame.time_base, frame.pts = rate, Fraction(1, rate), position
            position += len(samples)
            yield from stream.encode(frame)
    yield from stream.encode(None)
