import csv
import json
import re
from fractions import Fraction
from xml.etree import ElementTree

import av
import numpy as np
import opentimelineio as otio
import pytest
import soundfile
import soxr

import fillerdet
from fillerdet import detect
from tests.media import RATE, cut_short, encode


@pytest.fixture
def talk(tmp_path, speech, clean):
    """A recording with a little room noise, and its fillers as Audacity labels."""
    noisy = speech + np.random.default_rng(0).normal(0, 3e-4, len(speech))
    encode(tmp_path / "talk.wav", noisy)
    (tmp_path / "talk.txt").write_text("".join(f"{event.start}\t{event.end}\t{event.label}\n" for event in clean))
    return noisy


def test_the_fillers_go_and_it_says_how_much(run, tmp_path, talk):
    done = run("cut", "talk.wav", "-o", "cut.wav")
    after = detect(tmp_path / "cut.wav")
    assert after.events == ()
    assert done.stdout == f"Cut 4 fillers, {len(talk) / RATE - after.duration:.1f} s shorter.\n"


def test_a_doubtful_filler_is_kept_and_listed(run, tmp_path, talk):
    run("detect", "talk.wav", "-o", "talk.json")
    result = json.loads((tmp_path / "talk.json").read_text())
    for event, confidence in zip(result["recordings"][0]["events"], (1, 0.5, 1, 1), strict=True):
        event["confidence"] = confidence
    (tmp_path / "talk.json").write_text(json.dumps(result))
    exports = {"e.txt": "audacity", "e.TextGrid": "textgrid", "e.eaf": "eaf", "talk.rttm": "rttm", "e.csv": "reaper"}
    for name, kind in {"talk.csv": "csv", **exports}.items():
        fillerdet.export(tmp_path / "talk.json", tmp_path / name, format=kind)
    for events in ("talk.json", "talk.csv", *exports):
        lines = run("cut", "talk.wav", "--events", events, "-o", f"{events}.wav").stdout.splitlines()
        assert "uh  confidence only 0.50" in lines[1]
        assert lines[2].startswith("Cut 3 fillers") and lines[2].endswith("kept 1.")


@pytest.mark.parametrize(
    ("name", "subtype", "channels"),
    [
        ("a.wav", "PCM_U8", 1),
        ("a.wav", "PCM_16", 6),
        ("a.wav", "PCM_24", 2),
        ("a.wav", "PCM_32", 1),
        ("a.wav", "FLOAT", 2),
        ("a.flac", "PCM_16", 1),
        ("a.flac", "PCM_24", 2),
        ("a.aiff", "PCM_24", 2),
    ],
)
def test_lossless_files_keep_their_form_and_their_samples(run, tmp_path, talk, clean, name, subtype, channels):
    samples = soxr.resample(talk, RATE, 44_100)[:, None] * np.linspace(1, 0.6, channels)
    soundfile.write(source := tmp_path / name, samples, 44_100, subtype)
    for mode in ("remove", "mute"):
        run("cut", name, "--events", "talk.txt", "-o", target := tmp_path / f"{mode}-{name}", "--mode", mode)
        info = soundfile.info(target)
        assert (info.samplerate, info.channels, info.subtype) == (44_100, channels, subtype)
    before, cut, muted = (soundfile.read(path)[0] for path in (source, tmp_path / f"remove-{name}", target))
    head = round((clean[0].start - 0.15) * 44_100)
    tail = len(before) - round((clean[-1].end + 0.15) * 44_100)
    assert np.array_equal(cut[:head], before[:head]) and np.array_equal(cut[-tail:], before[-tail:])
    time = np.arange(len(before)) / 44_100
    away = ~np.any([(event.start - 0.15 < time) & (time < event.end + 0.15) for event in clean], axis=0)
    assert np.array_equal(muted[away], before[away])


def test_muting_puts_in_the_rooms_own_tone(run, tmp_path, talk, clean):
    run("cut", "talk.wav", "--events", "talk.txt", "-o", "muted.wav", "--mode", "mute")
    muted = soundfile.read(tmp_path / "muted.wav")[0]
    for event in clean:
        assert muted[int((event.start + 0.05) * RATE) : int((event.end - 0.05) * RATE)].std() == pytest.approx(
            3e-4, rel=0.4
        )


def with_tags(source, target, codec):
    with av.open(str(source)) as plain, av.open(str(target), "w") as output:
        output.metadata.update(title="Épisode <1>", artist="Someone")
        spans = enumerate([(0, 12_000, "Start"), (12_000, 15_000, "End")], start=1)
        output.set_chapters(
            [
                {"id": n, "start": a, "end": b, "time_base": Fraction(1, 1000), "metadata": {"title": name}}
                for n, (a, b, name) in spans
            ]
        )
        stream = output.add_stream(codec, 48_000, layout="mono")
        for frame in [*plain.decode(audio=0), None]:
            output.mux(stream.encode(frame))


@pytest.mark.parametrize(
    ("source", "codec", "target"),
    [
        ("a.mp3", "mp3", "b.mp3"),
        ("a.m4a", "aac", "b.m4a"),
        ("a.opus", "opus", "b.opus"),
        ("a.mka", "flac", "b.flac"),
        ("a.mka", "flac", "b.wav"),
    ],
)
def test_tags_stay_and_chapters_move(run, tmp_path, talk, source, codec, target):
    with_tags(tmp_path / "talk.wav", tmp_path / source, codec)
    run("cut", source, "--events", "talk.txt", "-o", target)
    with av.open(str(tmp_path / target)) as cut:
        tags = {key.lower(): value for key, value in (cut.metadata | cut.streams.audio[0].metadata).items()}
        chapters = [
            (float(chapter["start"] * chapter["time_base"]), chapter["metadata"]["title"]) for chapter in cut.chapters()
        ]
    assert (tags["title"], tags["artist"]) == ("Épisode <1>", "Someone")
    moved = fillerdet.cut(tmp_path / source, events=tmp_path / "talk.txt", dry_run=True).time_map(12)
    assert moved < 10.5
    assert chapters == [(pytest.approx(0, abs=0.01), "Start"), (pytest.approx(moved, abs=0.01), "End")]
    assert detect(tmp_path / target).events == ()


def test_every_audio_stream_and_the_cover_stay(run, tmp_path, talk):
    encode(tmp_path / "a.mkv", talk, np.stack([talk, talk], axis=1), codec="flac", fps=25)
    encode(tmp_path / "a.mp3", talk, codec="libmp3lame", rate=44_100, cover=True)
    for suffix, kinds in (("mkv", ["video", "audio", "audio"]), ("mp3", ["audio", "video"])):
        run("cut", f"a.{suffix}", "--events", "talk.txt", "-o", f"b.{suffix}")
        with av.open(str(tmp_path / f"b.{suffix}")) as cut:
            assert [stream.type for stream in cut.streams] == kinds
        assert detect(tmp_path / f"b.{suffix}").events == ()


def test_tracks_at_different_rates_stay_aligned(run, tmp_path, talk):
    guest = np.zeros(len(talk))
    guest[15 * RATE :][:800] = 0.5 * np.sin(np.arange(800) * 0.3)
    encode(tmp_path / "guest.wav", guest, rate=44_100)
    run("cut", "talk.wav", "guest.wav", "--events", "talk.txt", "-o", "cut")
    host, other = (soundfile.info(tmp_path / "cut" / name).duration for name in ("talk.wav", "guest.wav"))
    assert host == pytest.approx(other, abs=1e-4) and host < len(talk) / RATE - 1
    beep = np.argmax(np.abs(soundfile.read(tmp_path / "cut/guest.wav")[0]) > 0.2) / 44_100
    assert other - beep == pytest.approx(len(talk) / RATE - 15, abs=1e-3)


def test_a_table_of_many_recordings_gives_this_ones_events(run, tmp_path, talk):
    (tmp_path / "all.csv").write_text(
        "file;start;end;label\ntalk.wav;2,9;3,5;UM\nold/talk.wav;1;2;uh\nold/talk.wav;4;5;uh\n"
    )
    assert run("cut", "talk.wav", "--events", "all.csv", "-o", "cut.wav").stdout.startswith("Cut 1 filler,")


@pytest.mark.parametrize("suffix", ["edl", "xml", "otio", "fcpxml"])
def test_a_timeline_plays_all_but_the_fillers(run, tmp_path, talk, clean, suffix):
    encode(tmp_path / "talk.mov", talk, fps=25, timecode="10:00:00:00")
    run("cut", "talk.mov", "--events", "talk.txt", "-o", path := tmp_path / f"edit.{suffix}")
    timeline = otio.adapters.read_from_file(str(path), **({"rate": 25} if suffix == "edl" else {}))
    track = next(iter(timeline.find_children(descended_from_type=otio.schema.Track)))
    ranges = [clip.source_range for clip in track.find_clips()]
    edges = [time.to_seconds() - 36_000 for part in ranges for time in (part.start_time, part.end_time_exclusive())]
    assert edges == pytest.approx(
        [0, *(time for event in clean for time in (event.start, event.end)), len(talk) / RATE], abs=0.15
    )


def test_a_timeline_of_tracks_has_a_lane_for_each(run, tmp_path, talk):
    encode(tmp_path / "guest.wav", np.zeros(len(talk)))
    for suffix in ("otio", "fcpxml"):
        run("cut", "talk.wav", "guest.wav", "--events", "talk.txt", "-o", f"edit.{suffix}", "--mode", "mute")
    host, guest = otio.adapters.read_from_file(str(tmp_path / "edit.otio")).tracks
    assert (len(host), len(guest), host.duration()) == (9, 1, guest.duration())
    assert [clip.get("lane") for clip in ElementTree.parse(tmp_path / "edit.fcpxml").iter("asset-clip")] == [
        "-1"
    ] * 5 + ["-2"]


def test_nothing_is_lost_or_left_behind(run, tmp_path, talk):
    resource = pytest.importorskip("resource")
    cut_short(encode(tmp_path / "broken.wav", talk))
    encode(tmp_path / "short.wav", talk[: 9 * RATE])
    run("detect", "short.wav", "-o", "short.json")
    before = {path: path.read_bytes() for path in tmp_path.iterdir()}
    refusals = {
        ("talk.wav", "-o", "talk.wav", "--overwrite"): "is an input",
        ("talk.wav", "-o", ".", "--overwrite"): "is an input",
        ("talk.wav", "-o", "short.wav"): "--overwrite",
        ("talk.wav", "-o", "cut.docx"): "cannot write this kind",
        ("broken.wav", "-o", "cut.wav"): "truncated",
        ("talk.wav", "-o", "cut.wav", "--events", "short.json"): "recording of 9.0 s",
        ("short.wav", "-o", "cut.wav", "--events", "talk.txt"): "past the end",
    }
    for arguments, cause in refusals.items():
        assert cause in run("cut", *arguments, status=1).stderr

    def limit_file_size():
        resource.setrlimit(resource.RLIMIT_FSIZE, (100_000, 100_000))

    assert "cannot write" in run("cut", "talk.wav", "-o", "cut.wav", status=1, preexec_fn=limit_file_size).stderr
    assert {path: path.read_bytes() for path in tmp_path.iterdir()} == before


def test_only_what_the_labels_name_is_cut(run, tmp_path, talk):
    (tmp_path / "both.csv").write_text("start,end,label,confidence\n6.7,7.08,uh,0.37\n6.7,6.8,nonverbal,0.95\n")
    assert (
        run("cut", "talk.wav", "--events", "both.csv", "--dry-run").stdout.splitlines()[-1].startswith("Cut 0 fillers")
    )
    (tmp_path / "odd.txt").write_text("6.7\t7.08\tfoo\n")
    assert "foo" in run("cut", "talk.wav", "--events", "odd.txt", "-o", "cut.wav", status=1).stderr


def test_a_low_threshold_holds_for_every_label(tmp_path, talk):
    path = tmp_path / "talk.wav"
    direct = fillerdet.cut(path, labels="all", threshold=0.31, dry_run=True)
    assert (
        direct.edits
        == fillerdet.cut(
            path, labels="all", threshold=0.31, dry_run=True, events=detect(path, labels="all", threshold=0)
        ).edits
    )


def test_a_dry_run_lists_the_edits_and_writes_nothing(run, tmp_path, talk):
    before = set(tmp_path.iterdir())
    rows = list(
        csv.DictReader(
            run(
                "cut",
                "talk.wav",
                "-o",
                "cut.wav",
                "--dry-run",
                "--format",
                "csv",
                "--protect",
                "-5",
            ).stdout.splitlines()
        )
    )
    assert [row["action"] for row in rows] == ["kept", "removed", "removed", "removed"]
    assert set(tmp_path.iterdir()) == before


def test_a_reaper_project_plays_what_the_cut_file_has(tmp_path, talk, clean):
    options = {"events": tmp_path / "talk.txt", "protect": [(6, 8)]}
    for name in ("cut.rpp", "cut.wav"):
        result = fillerdet.cut(tmp_path / "talk.wav", tmp_path / name, **options)
    project, source, expected = (
        (tmp_path / "cut.rpp").read_text(),
        *(soundfile.read(tmp_path / name)[0] for name in ("talk.wav", "cut.wav")),
    )
    source, expected = np.pad(source, (0, 8)), np.pad(expected, (0, 8))  # A length is known to the millisecond.
    played = np.zeros(len(expected))
    for item in re.findall(
        r"POSITION (\S+)\s+LENGTH (\S+)\s+SOFFS (\S+)\s+FADEIN 0 (\S+) 0\s+FADEOUT 0 (\S+)", project
    ):
        position, length, offset, fade_in, fade_out = (round(float(seconds) * RATE) for seconds in item)
        gain = np.minimum(np.arange(1, length + 1) / max(1, fade_in), np.arange(length, 0, -1) / max(1, fade_out)).clip(
            max=1
        )
        played[position : position + length] += source[offset : offset + length] * gain
    assert np.mean(played == expected) > 0.95 and np.abs(played - expected).max() < 0.02
    (marker,) = re.findall(r'MARKER 1 (\S+) "uh: in a protected', project)
    assert float(marker) == pytest.approx(result.time_map(clean[1].start), abs=1e-5)


def test_what_a_stricter_method_doubted_is_still_kept(tmp_path, talk, clean):
    (tmp_path / "a.txt").write_text("2.92\t3.58\tum? 0.79\n6.7\t7.08\tuh\n")
    without_thresholds = fillerdet.Detection(None, 16.1, (fillerdet.Event(2.92, 3.58, "um", 0.79), clean[1]))
    for events in (tmp_path / "a.txt", without_thresholds):
        result = fillerdet.cut(tmp_path / "talk.wav", events=events, dry_run=True)
        assert ([edit.label for edit in result.kept], [edit.label for edit in result.edits]) == (["um"], ["uh"])
