from fractions import Fraction

import av
import numpy as np
import pytest

from fillerdet.audio.media import MediaFile
from tests.media import encode

RATE = 16_000
CUTS, PERIOD = 500, 0.6


def film(path, frame_times, audio_codec):
    """Each period opens with a bright frame and a loud beep, then holds a "filler"."""
    flashes = [min(time for time in frame_times if time >= PERIOD * number) for number in range(CUTS + 1)]
    time = np.arange(int((CUTS + 1) * PERIOD * RATE)) / RATE
    sound = 0.1 * np.sin(2 * np.pi * 200 * time) * (np.abs(time % PERIOD - 0.4) < 0.13)
    for flash in flashes:
        sound[round(flash * RATE) :][:320] = 0.9 * np.sin(np.arange(320) * 0.4)
    with av.open(str(path), "w") as output:
        video = output.add_stream("h264", 30, {"preset": "ultrafast"}, width=32, height=32)
        video.time_base = video.codec_context.time_base = Fraction(1, 30_000)
        video.set_display_rotation(90)
        audio = output.add_stream(audio_codec, RATE, layout="mono")
        frame = av.AudioFrame.from_ndarray(sound[None], "dbl", "mono")
        frame.rate, frame.pts, frame.time_base = RATE, 0, Fraction(1, RATE)
        packets = [*audio.encode(frame), *audio.encode(None)]
        bright = set(flashes)
        for at in frame_times:
            frame = av.VideoFrame.from_ndarray(np.full((48, 32), 230 if at in bright else 20, np.uint8), "yuv420p")
            frame.pts, frame.time_base = round(at * 30_000), Fraction(1, 30_000)
            packets += video.encode(frame)
        output.mux(sorted(packets + video.encode(None), key=lambda packet: packet.dts * packet.time_base))


def flashes_and_beeps(path):
    with av.open(str(path)) as container:
        frames = [(frame.time, frame.to_ndarray()[0, 0], frame.rotation) for frame in container.decode(video=0)]
    with MediaFile(path) as media:
        loud = np.flatnonzero(np.abs(np.concatenate([block[0] for block in media.blocks()])) > 0.5)
    beeps = loud[np.diff(loud, prepend=-RATE) > RATE // 10] / RATE
    return np.array([time for time, light, _ in frames if light > 128]), beeps, frames[0][2]


STEADY = [number * 1001 / 30_000 for number in range(int((CUTS + 1) * PERIOD * 29.97))]
VARYING = [
    time
    for time in np.cumsum([0, *np.random.default_rng(0).choice([500, 1000, 2000], 9000)]) / 30_000
    if time < (CUTS + 1) * PERIOD
]


@pytest.mark.parametrize(
    ("name", "frame_times", "codec"), [("a.mp4", STEADY, "aac"), ("a.mkv", VARYING, "flac")], ids=["steady", "varying"]
)
@pytest.mark.slow
def test_sound_and_video_agree_after_500_cuts(run, tmp_path, name, frame_times, codec):
    film(tmp_path / name, frame_times, codec)
    (tmp_path / "a.txt").write_text(
        "".join(f"{PERIOD * n + 0.27:.2f}\t{PERIOD * n + 0.53:.2f}\tuh\n" for n in range(CUTS))
    )
    assert "Cut 500 fillers" in run("cut", name, "--events", "a.txt", "-o", f"cut-{name}", "--force").stdout
    flashes, beeps, rotation = flashes_and_beeps(tmp_path / f"cut-{name}")
    assert len(flashes) == len(beeps) == CUTS + 1
    assert np.abs(flashes - beeps).max() < 0.005
    assert flashes[-1] < CUTS * (PERIOD - 0.1)
    assert rotation == 90


def test_muting_copies_the_video(run, tmp_path, speech):
    def video(name):
        with av.open(str(tmp_path / name)) as container:
            return [
                (bytes(packet), packet.pts * packet.time_base) for packet in container.demux(video=0) if packet.size
            ]

    encode(tmp_path / "a.mp4", speech, codec="aac", rate=48_000, fps=25)
    assert "Muted 4 fillers" in run("cut", "a.mp4", "-o", "b.mp4", "--mode", "mute").stdout
    assert video("b.mp4") == video("a.mp4")
