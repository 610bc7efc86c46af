"""Writing a video stream without the frames that were cut."""

import struct
from collections.abc import Iterable, Iterator
from itertools import chain

import av
import av.filter
from av.codec.context import Flags
from av.container import InputContainer, OutputContainer
from av.video.frame import PictureType

from fillerdet.audio.damage import container_kind
from fillerdet.audio.decoder import origin_of
from fillerdet.audio.media import MediaFile, is_cover
from fillerdet.cutting.plan.edits import FADE_SECONDS
from fillerdet.cutting.render.audio import can_encode
from fillerdet.cutting.time_map import TimeMap
from fillerdet.runtime.progress import OnNote

# Settings at which a second encoding cannot be seen.
ENCODERS = {
    "h264": {"crf": "17", "preset": "veryfast"},
    "hevc": {"crf": "18", "preset": "veryfast", "x265-params": "log-level=none"},
    "vp9": {"crf": "20", "b": "0", "deadline": "realtime", "cpu-used": "6", "row-mt": "1"},
    "prores": {},
    "ffv1": {},
}
PRORES_PROFILES = {"Proxy": "0", "LT": "1", "Standard": "2", "HQ": "3", "4444": "4", "XQ": "5"}
# FFmpeg's numbers for the interlaced orders of fields.
TOP_FIRST, BOTTOM_FIRST = (2, 4), (3, 5)
HDR_PARAMETERS = {
    "hevc": ("x265-params", "master-display", "max-cll"),
    "h264": ("x264-params", "mastering-display", "cll"),
}
MOVING_HDR = {"DYNAMIC_HDR_PLUS": "HDR10+", "DOVI_RPU_BUFFER": "Dolby Vision", "DOVI_METADATA": "Dolby Vision"}
COLOUR_SETTINGS = ("color_primaries", "color_range", "color_trc", "colorspace")


def stores_display_times(container: InputContainer) -> bool:
    """Return whether packets have presentation times.

    AVI has only the storage order, which FFmpeg reports as such times.
    """
    return container_kind(container) != "avi"


def frame_times(container: InputContainer) -> list[float]:
    """Return the presentation time of each frame of the first video stream in seconds, or [] if there is none."""
    stream = next((stream for stream in container.streams.video if not is_cover(stream)), None)
    if stream is None or not stream.time_base:
        return []
    has_pts = stores_display_times(container)
    stamps = {packet.pts if has_pts and packet.pts is not None else packet.dts for packet in container.demux(stream)}
    return sorted(float(stamp * stream.time_base) - origin_of(container) for stamp in stamps if stamp is not None)


def can_copy(path: str, output: OutputContainer) -> bool:
    """Return whether the video can be copied without re-encoding.

    It cannot if its times would be wrong, or if it starts with hidden frames, which only MP4 and MOV support.
    """
    with MediaFile(path) as media:
        video = next(stream for stream in media.container.streams.video if not is_cover(stream))
        if not stores_display_times(media.container) and video.codec_context.has_b_frames:
            return output.format.name == "avi"
        return output.format.name in ("mov", "mp4", "ipod") or not next(media.container.demux(video)).is_discard


def hdr_options(frame: av.VideoFrame, codec: str, on_note: OnNote) -> dict[str, str]:
    """Return the encoder options that carry over the HDR10 mastering display and light levels."""
    side_data = {kind.name: bytes(content) for kind, content in frame.side_data.items()}  # type: ignore[attr-defined]
    for name in dict.fromkeys(MOVING_HDR[kind] for kind in side_data if kind in MOVING_HDR):
        on_note(f"the {name} data is left out")
    mastering = side_data.get("MASTERING_DISPLAY_METADATA")
    light = side_data.get("CONTENT_LIGHT_LEVEL")
    if not (mastering or light):
        return {}
    if codec not in HDR_PARAMETERS:
        on_note("the HDR10 mastering data is left out")
        return {}
    option, display_name, light_name = HDR_PARAMETERS[codec]
    parameters = [ENCODERS[codec][option]] if option in ENCODERS[codec] else []
    if mastering:
        ratios = [top / (bottom or 1) for top, bottom in struct.iter_unpack("ii", mastering[:80])]
        red, green, blue, white = (
            f"({x * 50_000:.0f},{y * 50_000:.0f})" for x, y in zip(ratios[:8:2], ratios[1:8:2], strict=True)
        )
        parameters.append(
            f"{display_name}=G{green}B{blue}R{red}WP{white}L({ratios[9] * 10_000:.0f},{ratios[8] * 10_000:.0f})"
        )
    parameters += ["{}={},{}".format(light_name, *struct.unpack("II", light))] if light else []
    return {option: ":".join(parameters)}


def field_order(source: av.VideoStream, first: av.VideoFrame | None) -> int:
    """Return the stream's order of fields, or the first frame's where they disagree, as players go by the frames."""
    stated = source.codec_context.field_order
    if not (first and first.interlaced_frame):
        return stated
    # PyAV does not show a frame's order, but this filter passes only the frames that have the bottom field first.
    graph = av.filter.Graph()
    selection = graph.add("select", "eq(interlace_type,BOTTOMFIRST)")
    graph.link_nodes(graph.add_buffer(template=source), selection, graph.add("buffersink")).configure()
    graph.push(first)
    try:
        graph.pull()
        orders = BOTTOM_FIRST
    except av.BlockingIOError:
        orders = TOP_FIRST
    return stated if stated in orders else orders[0]


def video_codec_for(source: av.VideoStream, output: OutputContainer) -> str:
    name = source.codec_context.codec.canonical_name
    preferred = ("vp9" if name == "vp8" else name, *ENCODERS)
    return next((codec for codec in preferred if codec in ENCODERS and can_encode(codec, output)), "h264")


def add_video(
    path: str,
    container: InputContainer,
    source: av.VideoStream,
    output: OutputContainer,
    times: TimeMap,
    on_note: OnNote,
) -> tuple[av.VideoStream, Iterator[av.Packet]]:
    source.codec_context.thread_type = "AUTO"
    frames = container.decode(source)
    first = next(frames, None)
    codec = video_codec_for(source, output)
    options = {"profile": PRORES_PROFILES.get(source.profile or "", "3")} if codec == "prores" else ENCODERS[codec]
    options = options | (hdr_options(first, codec, on_note) if first else {})
    fields = field_order(source, first)
    if codec == "h264" and fields in BOTTOM_FIRST:
        # x264 otherwise signals top field first, and MOV and MP4 have no other record of the order.
        options["x264-params"] = ":".join(filter(None, [options.get("x264-params"), "bff=1"]))
    stream = output.add_stream(codec, source.guessed_rate or source.average_rate, options)
    assert isinstance(stream, av.VideoStream) and source.time_base
    encoder, decoder = stream.codec_context, source.codec_context
    encoder.width, encoder.height = decoder.width, decoder.height
    encoder.time_base = stream.time_base = source.time_base
    encoder.thread_type = "AUTO"
    if decoder.pix_fmt in {layout.name for layout in encoder.codec.video_formats or ()}:
        encoder.pix_fmt = decoder.pix_fmt
    elif codec == "prores":  # ProRes 4444 decodes to 12 bits, and the encoder takes 10.
        name = decoder.pix_fmt or ""
        encoder.pix_fmt = name.replace("p12", "p10") if "444p12" in name else "yuv422p10le"
    if codec in ("h264", "hevc") and (decoder.width % 2 or decoder.height % 2):
        encoder.pix_fmt = "yuv444p"
        on_note("its sides are odd, so the video is 4:4:4, which not every player shows")
    if fields in (*TOP_FIRST, *BOTTOM_FIRST):
        encoder.field_order = fields
        if codec in ("h264", "prores"):
            encoder.flags |= Flags.interlaced_dct | Flags.interlaced_me
    for setting in COLOUR_SETTINGS:
        setattr(encoder, setting, getattr(decoder, setting))
    if source.sample_aspect_ratio:
        encoder.sample_aspect_ratio = source.sample_aspect_ratio
    if codec == "hevc" and output.format.name in ("mov", "mp4"):
        encoder.codec_tag = "hvc1"  # Apple's players take no other.
    if first and (matrix := first.side_data.get("DISPLAYMATRIX")):
        stream.set_display_matrix(memoryview(matrix).cast("i").tolist())
    every = chain([first] if first else [], frames)
    if stores_display_times(container):
        timed = ((frame, frame.time - origin_of(container)) for frame in every if frame.time is not None)
    else:
        with MediaFile(path) as again:
            timed = (pair for pair in zip(every, frame_times(again.container), strict=False))
    return stream, video_packets(timed, stream, times)


def staying(frames: Iterable[tuple[av.VideoFrame, float]], times: TimeMap) -> Iterator[tuple[av.VideoFrame, float]]:
    """Yield the frames that stay, with their times in the cut.

    A slide that appeared during a removal appears at its join.
    """
    skipped = None
    for frame, seconds in frames:
        if times.is_removed(seconds):
            skipped = frame, times(seconds)
            continue
        if skipped and times(seconds) - skipped[1] > FADE_SECONDS:
            yield skipped
        skipped = None
        yield frame, times(seconds)
    yield from [skipped] if skipped else ()


def video_packets(
    frames: Iterable[tuple[av.VideoFrame, float]], stream: av.VideoStream, times: TimeMap
) -> Iterator[av.Packet]:
    tick, last = stream.codec_context.time_base, -1
    assert tick
    for frame, seconds in staying(frames, times):
        if (stamp := round(seconds / tick)) > last:
            frame.pts = stamp
            frame.time_base = tick
            frame.pict_type = PictureType.NONE
            last = stamp
            yield from stream.encode(frame)
    yield from stream.encode(None)
