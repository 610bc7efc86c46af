import socket

import numpy as np
import pytest
import soundfile

from fillerdet import DamagedAudioError, FillerdetError, detect
from tests.checks import assert_same_fillers
from tests.media import RATE, cut_short, encode


@pytest.mark.parametrize(
    ("name", "options"),
    [
        ("a.wav", {}),
        ("a.aiff", {"codec": "pcm_s16be"}),
        ("a.flac", {"codec": "flac"}),
        ("a.mp3", {"codec": "libmp3lame", "rate": 44_100}),
        ("a.ogg", {"codec": "libopus", "rate": 48_000}),
        ("a.mkv", {"codec": "flac"}),
        ("a.m4a", {"codec": "aac", "options": {"movflags": "faststart"}}),
        ("a.mp4", {"codec": "aac", "fps": 25, "options": {"movflags": "faststart"}}),
        ("a.mp4", {"codec": "flac", "fps": 25, "options": {"movflags": "empty_moov", "frag_duration": "3000000"}}),
    ],
)
def test_a_truncated_file_gives_what_it_has_and_says_where_it_broke(tmp_path, speech, clean, name, options):
    with pytest.raises(DamagedAudioError, match=rf"{name}: .*truncated.* at 0:0[789]") as raised:
        detect(cut_short(encode(tmp_path / name, speech, **options), 0.55))
    assert_same_fillers(raised.value.detection.events, clean[:2])


@pytest.mark.parametrize(
    ("name", "options"),
    [
        ("a.flac", {"codec": "flac"}),
        ("a.ogg", {"codec": "libopus", "rate": 48_000}),
        ("a.m4a", {"codec": "aac"}),
        ("a.mp3", {"codec": "libmp3lame", "rate": 44_100}),
    ],
)
def test_damage_in_the_middle_is_reported(tmp_path, speech, clean, name, options):
    path = encode(tmp_path / name, speech, **options)
    content = bytearray(path.read_bytes())
    start, stop = len(content) * 52 // 100, len(content) * 55 // 100
    content[start:stop] = np.random.default_rng(0).bytes(stop - start)
    path.write_bytes(content)
    with pytest.raises(DamagedAudioError, match=r"damaged.* at 0:0[6789]") as raised:
        detect(path)
    found = raised.value.detection.events
    assert_same_fillers(found[:1], clean[:1])
    assert len(found) >= len(clean) - 1


@pytest.mark.parametrize(
    ("content", "cause"),
    [(b"", "empty"), (b"Dear reader,\n" * 99, "not audio|no audio"), (b"RIFF\x24\0\0\0WAVEfmt ", "not audio")],
)
def test_files_that_are_no_audio(tmp_path, content, cause):
    (path := tmp_path / "a.wav").write_bytes(content)
    with pytest.raises(FillerdetError, match=f"a.wav: .*({cause})"):
        detect(path)


def test_a_wav_without_samples(tmp_path):
    soundfile.write(tmp_path / "a.wav", np.zeros(0), RATE)
    with pytest.raises(FillerdetError, match="holds no sound"):
        detect(tmp_path / "a.wav")


@pytest.mark.parametrize(
    ("rate", "channels", "cause"), [(1, 1, "sample rate"), (2_000_000, 1, "sample rate"), (RATE, 65, "channels")]
)
def test_limits(tmp_path, rate, channels, cause):
    soundfile.write(tmp_path / "a.wav", np.zeros((100, channels)), rate)
    with pytest.raises(FillerdetError, match=cause):
        detect(tmp_path / "a.wav")


def test_a_timestamp_past_the_limit_is_refused_before_the_gap_is_filled(tmp_path, speech):
    far = encode(tmp_path / "far.mkv", speech[:RATE], codec="flac", late=201 * 3600)
    with pytest.raises(FillerdetError, match="200 hours"):
        detect(far)


def test_a_playlist_opens_no_other_file(tmp_path, speech, monkeypatch):
    monkeypatch.chdir(tmp_path)
    encode(tmp_path / "other.mp3", speech, codec="libmp3lame", rate=44_100)
    lists = {
        "a.ffconcat": "ffconcat version 1.0\nfile other.mp3\n",
        "a.m3u8": "#EXTM3U\n#EXT-X-TARGETDURATION:20\n#EXTINF:16,\nother.mp3\n#EXT-X-ENDLIST\n",
    }
    for name, content in lists.items():
        (tmp_path / name).write_text(content)
    for name in (*lists, "concat:other.mp3", "file:other.mp3"):
        with pytest.raises(FillerdetError):
            detect(name)


def test_no_name_or_playlist_opens_a_url(tmp_path):
    with socket.create_server(("127.0.0.1", 0)) as server:
        url = f"http://127.0.0.1:{server.getsockname()[1]}/a.mp3"
        (tmp_path / "a.m3u8").write_text(f"#EXTM3U\n#EXT-X-TARGETDURATION:20\n#EXTINF:16,\n{url}\n#EXT-X-ENDLIST\n")
        for name in (url, tmp_path / "a.m3u8"):
            with pytest.raises(FillerdetError):
                detect(name)
        server.setblocking(False)
        with pytest.raises(BlockingIOError):
            server.accept()
