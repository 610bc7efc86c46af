"""Writing a video stream without the frames that were cut."""

from collections.abc import Iterator
from itertools import chain

import av
from av.container import InputContainer, OutputContainer
from av.video.frame import PictureType

from fillerdet.audio.decoder import origin_of
from fillerdet.audio.media import is_cover
from fillerdet.editing.sound import can_encode
from fillerdet.editing.timemap import TimeMap

# Settings at which a second encoding cannot be seen.
ENCODERS = {
    "h264": {"crf": "17", "preset": "veryfast"},
    "hevc": {"crf": "18", "preset": "veryfast", "x265-params": "log-level=none"},
    "vp9": {"crf": "20", "b": "0", "deadline": "realtime", "cpu-used": "6", "row-mt": "1"},
    "prores": {},
    "ffv1": {},
}
PRORES_PROFILES = {"Proxy": "0", "LT": "1", "Standard": "2", "HQ": "3", "4444": "4", "XQ": "5"}
COLOUR_SETTINGS = ("color_primaries", "color_range", "color_trc", "colorspace")


def frame_times(container: InputContainer) -> list[float]:
    """When each frame of the first picture is shown. Empty if there is none."""
    stream = next((each for each in container.streams.video if not is_cover(each)), None)
    if stream is None or stream.time_base is None:
        return []
    stamps = {packet.dts if packet.pts is None else packet.pts for packet in container.demux(stream)}
    return sorted(float(stamp * stream.time_base) - origin_of(container) for stamp in stamps if stamp is not None)


def add_picture(
    container: InputContainer, source: av.VideoStream, output: OutputContainer, times: TimeMap
) -> tuple[av.VideoStream, Iterator[av.Packet]]:
    source.thread_type = "AUTO"
    frames = container.decode(source)
    first = next(frames, None)
    name = source.codec_context.codec.canonical_name
    codec = next((each for each in (name, *ENCODERS) if each in ENCODERS and can_encode(each, output)), "h264")
    options = {"profile": PRORES_PROFILES.get(source.profile or "", "3")} if codec == "prores" else ENCODERS[codec]
    stream = output.add_stream(codec, source.guessed_rate or source.average_rate, dict(options))
    assert isinstance(stream, av.VideoStream) and source.time_base
    encoder, decoder = stream.codec_context, source.codec_context
    encoder.width, encoder.height = source.width, source.height
    encoder.time_base = stream.time_base = source.time_base
    encoder.thread_type = "AUTO"
    if decoder.pix_fmt in {each.name for each in encoder.codec.video_formats or ()}:
        encoder.pix_fmt = decoder.pix_fmt
    for setting in COLOUR_SETTINGS:
        setattr(encoder, setting, getattr(decoder, setting))
    if source.sample_aspect_ratio:
        encoder.sample_aspect_ratio = source.sample_aspect_ratio
    if codec == "hevc" and output.format.name in ("mov", "mp4"):
        encoder.codec_tag = "hvc1"  # Apple's players take no other.
    if first and (matrix := first.side_data.get("DISPLAYMATRIX")):
        stream.set_display_matrix(memoryview(matrix).cast("i").tolist())
    return stream, picture_packets(chain([first] if first else [], frames), stream, origin_of(container), times)


def picture_packets(
    frames: Iterator[av.VideoFrame], stream: av.VideoStream, origin: float, times: TimeMap
) -> Iterator[av.Packet]:
    tick, last = stream.codec_context.time_base, -1
    assert tick
    for frame in frames:
        if frame.time is None or times.is_removed(frame.time - origin):
            continue
        if (stamp := round(times.moved(frame.time - origin) / tick)) > last:
            frame.pts, frame.time_base, frame.pict_type, last = stamp, tick, PictureType.NONE, stamp
            yield from stream.encode(frame)
    yield from stream.encode(None)
