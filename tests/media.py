"""Writing the kinds of media files that people have."""

from fractions import Fraction

import av
import numpy as np
import soxr

from fillerdet.audio.mp3 import with_whole_delay

RATE = 16_000
LAYOUTS = {1: "mono", 2: "stereo", 6: "5.1"}


def encode(path, *tracks, codec="pcm_s16le", rate=RATE, container=None, bit_rate=None, options=None, **picture):
    """Each track is 16 kHz samples, (samples,) or (samples, channels).

    `picture` takes: fps, timecode, cover, `late` (seconds before the sound starts) and
    `dropped` (a span of seconds whose packets are lost).
    """
    late, dropped = picture.get("late", 0), picture.get("dropped", (0, 0))
    packets = []
    with av.open(str(path), "w", format=container, options=options) as output:
        if timecode := picture.get("timecode"):
            output.metadata["timecode"] = timecode
        video = picture_stream(output, picture)
        tracks = [np.asarray(track, np.float32).reshape(len(track), -1) for track in tracks]
        streams = [output.add_stream(codec, rate, layout=LAYOUTS[track.shape[1]]) for track in tracks]
        for stream in streams:
            stream.codec_context.bit_rate = bit_rate or 96_000
        for stream, track in zip(streams, tracks, strict=True):
            samples, own = soxr.resample(track, RATE, rate), []
            for at in range(0, len(samples), 1024):
                piece = np.ascontiguousarray(samples[at : at + 1024]).reshape(1, -1)
                frame = av.AudioFrame.from_ndarray(piece, "flt", stream.codec_context.layout.name)
                frame.rate = rate
                frame.time_base = Fraction(1, rate)
                frame.pts = at + round(late * rate)
                own += stream.encode(frame)
            packets += with_whole_delay([*own, *stream.encode(None)], stream)
        packets = [packet for packet in packets if not dropped[0] <= packet.pts * packet.time_base < dropped[1]]
        if video:
            frames = 1 if picture.get("cover") else int((late + len(tracks[0]) / RATE) * video.codec_context.framerate)
            for number in range(frames):
                frame = av.VideoFrame.from_ndarray(np.zeros((48, 64, 3), np.uint8), "rgb24")
                frame.pts = number
                packets += video.encode(frame)
            packets += video.encode(None)
        output.mux(sorted(packets, key=lambda packet: packet.dts * packet.time_base))
    return path


def picture_stream(output, picture):
    if picture.get("cover"):
        stream = output.add_stream("png", 1, width=64, height=48, pix_fmt="rgb24")
        stream.disposition = av.stream.Disposition.attached_pic.value
        return stream
    if fps := picture.get("fps"):
        return output.add_stream("mpeg4", Fraction(fps), width=64, height=48)
    return None


def cut_short(path, share=0.6):
    content = path.read_bytes()
    path.write_bytes(content[: int(len(content) * share)])
    return path
