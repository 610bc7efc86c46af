"""Writing one audio stream, edited, in a form as close to its source's as the container allows."""

from collections.abc import Iterator, Sequence
from fractions import Fraction

import av
import numpy as np
from av.container import OutputContainer

from fillerdet.audio.media import MediaFile
from fillerdet.editing.plan import Mute
from fillerdet.editing.splice import Splicer
from fillerdet.editing.timemap import TimeMap

PCM_CONTAINERS = {"wav": "le", "w64": "le", "aiff": "be"}
LOSSLESS = {"flac", "alac", "wavpack"}
# FFmpeg's own Vorbis encoder is poor, and PyAV ships no other.
REPLACED = {"vorbis": "opus"}
DEFAULT_CODECS = {"ogg": "opus", "webm": "opus", "matroska": "aac"}
LEAST_BITS_A_CHANNEL = 64_000


def can_encode(codec: str, output: OutputContainer) -> bool:
    try:
        return not av.Codec(codec, "w").experimental and codec in output.supported_codecs
    except ValueError:
        return False


def depth_of(source: av.AudioStream) -> int:
    """The bits that a lossless copy needs, and at least 16."""
    codec = source.codec_context.codec.canonical_name
    return max(source.format.bits, 16) if codec in LOSSLESS or codec.startswith("pcm_") else 16


def codec_for(source: av.AudioStream, output: OutputContainer) -> str:
    codec = source.codec_context.codec.canonical_name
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


def add_sound(media: MediaFile, output: OutputContainer) -> av.AudioStream:
    source = media.stream
    codec = av.Codec(codec_for(source, output), "w")
    rates = sorted(codec.audio_rates or [source.rate])
    layout = source.layout.name
    if not any(channel.name != "NONE" for channel in source.layout.channels) and source.channels <= 2:
        layout = ("mono", "stereo")[source.channels - 1]
    stream = output.add_stream(
        codec.name, next((each for each in rates if each >= source.rate), rates[-1]), layout=layout
    )
    assert isinstance(stream, av.AudioStream)
    source_codec = source.codec_context.codec.canonical_name
    if codec.canonical_name in LOSSLESS:
        formats = sorted(codec.audio_formats or (), key=lambda each: each.bits)
        stream.format = next((each for each in formats if each.bits >= depth_of(source)), formats[-1])
    elif not codec.name.startswith("pcm_"):
        own = (source.bit_rate or 0) if source_codec == codec.canonical_name else 96_000 * source.channels
        stream.bit_rate = max(own, min(LEAST_BITS_A_CHANNEL, 4 * source.rate) * source.channels)
    return stream


def sound_packets(
    media: MediaFile, stream: av.AudioStream, mutes: Sequence[Mute], times: TimeMap
) -> Iterator[av.Packet]:
    rate, position = media.stream.rate, 0
    for samples in Splicer(media.exact_blocks(), rate, media.channels, mutes).spliced(times):
        if len(samples):
            frame = av.AudioFrame.from_ndarray(np.ascontiguousarray(samples).reshape(1, -1), "dbl", stream.layout.name)
            frame.rate, frame.time_base, frame.pts = rate, Fraction(1, rate), position
            position += len(samples)
            yield from stream.encode(frame)
    yield from stream.encode(None)
