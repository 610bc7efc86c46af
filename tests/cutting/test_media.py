"""Files as FFmpeg's own command writes them."""

import shutil
import struct
import subprocess
from xml.etree import ElementTree

import av
import numpy as np
import pytest
import soundfile
from scipy.signal import correlate

import fillerdet
from fillerdet import SAMPLE, detect
from fillerdet.core.errors import FillerdetError

pytestmark = [pytest.mark.slow, pytest.mark.skipif(not shutil.which("ffmpeg"), reason="needs ffmpeg")]

VIDEO = "-f lavfi -i testsrc=s=64x48:d=16"
H264 = "-c:v libx264 -pix_fmt yuv420p"


@pytest.fixture
def make(tmp_path):
    def make(name, options="", before="", source=SAMPLE):
        arguments = [*before.split(), "-i", source, *options.split(), tmp_path / name]
        subprocess.run(["ffmpeg", "-nostdin", "-loglevel", "error", *arguments], check=True)
        return tmp_path / name

    return make


def cut(path, suffix=None, **options):
    result = fillerdet.cut(path, path.with_name(f"cut{suffix or path.suffix}"), overwrite=True, **options)
    return result, result.outputs[0]


def frames_in(path):
    with av.open(path) as container:
        return list(container.decode(video=0))


@pytest.mark.parametrize("mode", ["remove", "mute"])
def test_reordered_frames_in_avi_all_come_out_in_order(make, mode):
    result, output = cut(make("a.avi", H264, VIDEO), ".mp4", mode=mode)
    times = [frame.time for frame in frames_in(output)]
    assert len(times) == pytest.approx(400 - 25 * result.seconds_removed, abs=1)
    assert np.diff(times) == pytest.approx(0.04)


@pytest.mark.parametrize(("name", "codec"), [("a.opus", "libopus"), ("a.mkv", "aac")])
def test_a_bit_rate_that_the_container_does_not_state_is_kept(make, name, codec):
    source = make(name, f"-ac 2 -ar 48000 -c:a {codec} -b:a 256k")
    result, output = cut(source)
    assert output.stat().st_size / (16.1 - result.seconds_removed) > 0.85 * source.stat().st_size / 16.1


def test_interlacing_and_fast_start_are_kept(make):
    _, output = cut(make("a.mp4", f"{H264} -vf setfield=tff -flags +ildct+ilme -movflags +faststart", VIDEO))
    assert frames_in(output)[0].interlaced_frame
    assert output.read_bytes().index(b"moov") < output.read_bytes().index(b"mdat")


def test_hdr_mastering_data_is_kept(make):
    parameters = "log-level=none:master-display=G(13250,34500)B(7500,3000)R(34000,16000)"
    parameters += "WP(15635,16450)L(10000000,1):max-cll=1000,400"
    source = make("a.mp4", f"-c:v libx265 -preset ultrafast -pix_fmt yuv420p10le -x265-params {parameters}", VIDEO)
    before, after = (
        {kind.name: bytes(data) for kind, data in frames_in(path)[0].side_data.items()}
        for path in (source, cut(source)[1])
    )
    for name in ("MASTERING_DISPLAY_METADATA", "CONTENT_LIGHT_LEVEL"):
        assert after[name] == before[name]


@pytest.mark.parametrize("picture", ["d=16:r=1", "d=1"])
def test_slides_and_a_video_that_ends_early_are_shortened_too(make, picture):
    source = make("a.mp4", H264, f"-f lavfi -i testsrc=s=64x48:{picture}")
    result, output = cut(source)
    assert result.seconds_removed > 1.5 and detect(output).events == ()
    assert len(frames_in(output)) == len(frames_in(source))


def test_a_trimmed_video_does_not_return_in_a_muted_copy(make):
    trimmed = make("b.mp4", "-c copy", "-ss 2.3", make("a.mp4", H264, VIDEO))
    _, output = cut(trimmed, ".mkv", mode="mute")
    assert len(frames_in(output)) == len(frames_in(trimmed))
    assert detect(output).duration == pytest.approx(detect(trimmed).duration, abs=0.06)


def test_joined_and_padded_mp3_files_are_whole(make, tmp_path):
    content = make("a.mp3").read_bytes()
    for name, joined, fillers in (("twice.mp3", content * 2, 8), ("padded.mp3", content + bytes(2048), 4)):
        (tmp_path / name).write_bytes(joined)
        assert len(cut(tmp_path / name)[0].edits) == fillers


@pytest.mark.parametrize(
    ("name", "options", "before", "suffix"),
    [
        ("a.webm", "-c:v libvpx", "-f lavfi -i testsrc=s=65x49:d=16", ".mkv"),
        ("a.webm", "-c:v libvpx", "-f lavfi -i testsrc=s=65x49:d=16", ".mov"),
        ("a.mts", f"{H264} -ac 6 -ar 48000 -c:a ac3", VIDEO, ".mts"),
        ("a.wav", "-af pan=4c|c0=c0|c1=c0|c2=c0|c3=c0", "", ".m4a"),
        ("a.wav", "-af pan=5.1(side)|FL=c0|FR=c0|FC=c0", "", ".m4a"),
    ],
)
def test_odd_sizes_and_many_channels(make, name, options, before, suffix):
    source = make(name, options, before)
    after = detect(cut(source, suffix)[1])
    assert (after.events, after.channels) == ((), detect(source).channels)


def test_too_many_channels_for_the_codec_is_said(make):
    with pytest.raises(FillerdetError, match="MP3 cannot hold its 6 channels"):
        cut(make("a.wav", "-af pan=5.1(side)|FL=c0|FR=c0|FC=c0"), ".mp3")


def test_a_broadcast_wav_keeps_its_fields_and_its_time_of_day(make):
    source = make("a.wav", "-ar 48000 -write_bext 1 -metadata time_reference=1728000000 -metadata description=Scene4")
    assert b"Scene4" in cut(source)[1].read_bytes().partition(b"bext")[2][:20]
    assert "001  AX       A     C        10:00:00:00" in cut(source, ".edl")[1].read_text()
    assert ElementTree.parse(cut(source, ".xml")[1]).findtext(".//file/timecode/string") == "10:00:00:00"


@pytest.mark.parametrize("rate", [8000, 22_050, 44_100])
def test_a_muted_mp3_is_on_time_to_the_sample(make, rate):
    source = make("a.wav", f"-ar {rate}")
    before, after = (soundfile.read(path)[0] for path in (source, cut(source, ".mp3", mode="mute")[1]))
    assert len(after) == len(before) == correlate(after, before).argmax() + 1


@pytest.mark.parametrize("suffix", [".wav", ".flac", ".mkv", ".mp4", ".fcpxml", ".otio"])
def test_tags_that_are_not_utf_8_are_no_error(make, tmp_path, suffix):
    tags = b";FFMETADATA1\ntitle=caf\xe9\n[CHAPTER]\nTIMEBASE=1/1\nSTART=1\nEND=9\ntitle=th\xe9\n"
    (tmp_path / "tags.txt").write_bytes(tags)
    source = make("a.mkv", f"{H264} -map_metadata 0 -map_chapters 0", f"-i {tmp_path / 'tags.txt'} {VIDEO}")
    result, output = cut(source, suffix)
    assert len(result.edits) == 4
    assert suffix in (".fcpxml", ".otio") or b"caf\xe9" in output.read_bytes()


def test_what_a_cut_cannot_carry_is_named(make):
    def frame(name, body):
        return name + len(body).to_bytes(4) + bytes(2) + body

    source = make("a.mp3", "-id3v2_version 0")
    chapter = frame(
        b"CHAP", b"one\0" + bytes(4) + (9000).to_bytes(4) + b"\xff" * 8 + frame(b"WXXX", b"\0\0example.org")
    )
    source.write_bytes(b"ID3\3\0\0" + len(chapter).to_bytes(4) + chapter + source.read_bytes())
    assert cut(source)[0].notes[0].endswith("left out: the links")
    assert "no place for its mood" in cut(make("a.flac", "-metadata mood=calm"), ".wav")[0].notes[0]


def test_timelines_follow_rotation_pixels_and_the_kind_of_timecode(make):
    turned = make("a.mp4", H264, VIDEO)
    upright, quarter_turn = (
        struct.pack(">5i", *matrix) for matrix in ((65536, 0, 0, 0, 65536), (0, 65536, 0, -65536, 0))
    )
    header, mark, tracks = turned.read_bytes().partition(b"tkhd")
    turned.write_bytes(header + mark + tracks.replace(upright, quarter_turn, 1))
    assert ElementTree.parse(cut(turned, ".fcpxml")[1]).find(".//format").get("width") == "48"
    assert ElementTree.parse(cut(turned, ".xml")[1]).findtext(".//format//width") == "48"
    wide = make("a.mkv", f"{H264} -vf setsar=4/3 -metadata timecode=01:00:00:00", VIDEO)
    assert ElementTree.parse(cut(wide, ".xml")[1]).findtext(".//format//pixelaspectratio") == "HD-(1440x1080)"
    assert ElementTree.parse(cut(wide, ".fcpxml")[1]).find(".//asset").get("start") == "0/25s"
    tracked = make("a.mov", f"{H264} -timecode 01:00:00:00", VIDEO)
    assert ElementTree.parse(cut(tracked, ".fcpxml")[1]).find(".//asset").get("start") == "90000/25s"


def id3_tag(body):
    return b"ID3\3\0\0" + bytes(len(body) >> shift & 127 for shift in (21, 14, 7, 0)) + body


BETWEEN_MP3S = {
    "zeros": bytes(3000),
    "ones": b"\xff" * 700,
    "an empty tag": id3_tag(bytes(4096)),
    "a cover": b"TAG" + bytes(125) + id3_tag(np.random.default_rng(0).bytes(50_000)),
}


@pytest.mark.parametrize("options", ["", "-q:a 4", "-write_xing 0 -id3v2_version 0"])
@pytest.mark.parametrize("between", BETWEEN_MP3S)
def test_mp3_files_joined_with_tags_or_padding_are_cut(make, tmp_path, options, between):
    content = make("a.mp3", f"-ar 44100 {options}").read_bytes()
    (tmp_path / "both.mp3").write_bytes(content + BETWEEN_MP3S[between] + content)
    assert [edit.action for edit in cut(tmp_path / "both.mp3")[0].edits] == ["removed"] * 8


@pytest.mark.parametrize("order", ["tff", "bff"])
@pytest.mark.parametrize(
    ("name", "codec", "suffix"),
    [
        ("a.mov", H264, ".mov"),
        ("a.mkv", H264, ".mp4"),
        ("a.ts", "-c:v mpeg2video", ".mov"),
        ("a.mp4", H264, ".mkv"),
        ("a.mov", "-c:v prores -pix_fmt yuv444p10le", ".mov"),
    ],
)
def test_the_order_of_fields_is_kept(make, name, codec, suffix, order):
    source = make(name, f"{codec} -vf setfield={order} -flags +ildct+ilme -t 5", VIDEO)
    with av.open(cut(source, suffix)[1]) as output:
        assert output.streams.video[0].codec_context.field_order in {"tff": (2, 4), "bff": (3, 5)}[order]
