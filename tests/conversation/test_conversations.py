import csv
import json
import shutil
from dataclasses import replace

import numpy as np
import pytest
import soundfile

import fillerdet
from fillerdet import SAMPLE, detect
from fillerdet.fluency.stats import stats_text
from fillerdet.formats.stored.review import Review, review_path, write_review
from tests.conversations import RATE, interrupt, recorded, saved, turns
from tests.label_files import write_textgrid

SETUPS = [(None, 0), (18, 14), (10, -20), (10, 20)]


@pytest.mark.parametrize("stereo", [False, True])
@pytest.mark.parametrize(("bleed", "gain"), SETUPS)
def test_each_filler_counts_once_for_its_speaker(tmp_path, speech, bleed, gain, stereo):
    rows = fillerdet.stats(saved(tmp_path, recorded(turns(speech), bleed, gain), stereo))
    assert [(row["speaker"], row["fillers"]) for row in rows] == list(
        zip(["channel 1", "channel 2"] if stereo else ["host", "guest"], [4, 4], strict=True)
    )
    assert [row["speech_seconds"] for row in rows] == pytest.approx([15.7, 17.9], abs=1)


@pytest.mark.parametrize("stereo", [False, True])
@pytest.mark.parametrize("guest_has_turn", [False, True])
@pytest.mark.parametrize(("bleed", "gain"), SETUPS)
def test_the_other_speakers_word_survives_a_cut(tmp_path, speech, clean, bleed, gain, guest_has_turn, stereo):
    tracks = turns(speech)[:, : None if guest_has_turn else len(speech)]
    place = interrupt(tracks, clean[2], speech)
    heard = recorded(tracks, bleed, gain)
    result = fillerdet.cut(saved(tmp_path, heard, stereo), f"{tmp_path}/cut/")
    guest = soundfile.read(result.outputs[-1], always_2d=True, dtype="float32")[0][:, -1]
    first = round(result.time_map(place.start / RATE) * RATE)
    assert np.array_equal(guest[first:][: place.stop - place.start], heard[1, place].astype(np.float32))
    assert sum(edit.action == "removed" and edit.end < 16 for edit in result.edits) == 3


def test_a_filler_under_a_word_is_muted_on_its_own_track(tmp_path, speech, clean):
    interrupt(tracks := turns(speech), clean[2], speech)
    result = fillerdet.cut(saved(tmp_path, recorded(tracks, 18)), tmp_path / "cut")
    assert [(edit.speaker, edit.reason) for edit in result.edits if edit.action == "muted"] == [
        ("host", "another speaker has sound there")
    ]
    assert "1 only muted" in result.summary()[-1]


@pytest.mark.parametrize("gain", [14, -14])
def test_a_rejected_filler_is_not_cut_through_its_bleed(tmp_path, speech, clean, gain):
    paths = saved(tmp_path, recorded(turns(speech), 12, gain))
    rejected = replace(clean[0], id="1", status="rejected")
    write_review(Review(str(paths[0]), detect(paths[0]).duration, (rejected,), ("uh", "um")), review_path(paths[0]))
    result = fillerdet.cut(paths, dry_run=True)
    assert len(result.edits) == 7 and result.time_map(clean[0].end + 0.2) == clean[0].end + 0.2


def test_a_stereo_mix_is_not_two_speakers(tmp_path, speech):
    host, guest = turns(speech)
    detection = detect(np.stack([0.6 * host + 0.4 * guest, 0.4 * host + 0.6 * guest]), RATE)
    assert (detection.speakers, len(detection.events)) == ((), 8)


def test_two_episodes_of_one_length_are_cut_one_by_one(run, tmp_path, speech):
    saved(tmp_path, np.stack([speech, np.roll(speech, 5 * RATE)]))
    done = run("cut", "host.wav", "guest.wav", "-o", "cut")
    assert "one by one" in done.stderr and "muted" not in done.stdout
    assert detect(tmp_path / "cut/host.wav").events == detect(tmp_path / "cut/guest.wav").events == ()
    assert "only muted" in run("cut", "host.wav", "guest.wav", "-o", "together", "--conversation").stdout
    assert "--conversation" in run("cut", "host.wav", "guest.wav", "-o", "edit.rpp", status=1).stderr


def test_a_folder_is_cut_one_by_one_and_a_bad_file_stops_no_other(run, tmp_path, speech):
    (tmp_path / "in").mkdir()
    saved(tmp_path / "in", recorded(turns(speech)))
    (tmp_path / "in/broken.wav").write_text("no sound")
    done = run("cut", "in", "-o", "out", status=1)
    assert "broken.wav" in done.stderr and done.stdout.startswith("Cut 8")
    assert sorted(path.name for path in (tmp_path / "out").iterdir()) == ["guest.wav", "host.wav"]


def test_detect_lists_a_conversations_fillers_once_with_their_speakers(run, tmp_path, speech):
    saved(tmp_path, recorded(turns(speech), 10, 14))
    rows = list(csv.DictReader(run("detect", "host.wav", "guest.wav", "--format", "csv").stdout.splitlines()))
    assert [(row["file"], row["speaker"]) for row in rows] == [("host.wav", "host")] * 4 + [("guest.wav", "guest")] * 4
    assert run("detect", "host.wav", "guest.wav", "--format", "csv", "--separate").stdout.count("\n") > 12


TURNS = [(0, 8, "Ana"), (8, 15.5, "Ben"), (15.5, 16, "=Cy")]
SPEAKER_FILES = {
    "a.rttm": "".join(
        f"SPEAKER talk 1 {start} {end - start} <NA> <NA> {name} <NA> <NA>\n" for start, end, name in TURNS
    ),
    "a.csv": "Speaker;Start;End\n" + "".join(f"{name};{start};{end}\n" for start, end, name in TURNS),
    "a.json": json.dumps(
        {
            "segments": [
                {"speaker": name, "words": [{"word": "so", "start": start, "end": end}]} for start, end, name in TURNS
            ]
        }
    ),
    "tiers.TextGrid": {name: [(start, end, "some words here")] for start, end, name in TURNS},
    "one.TextGrid": {"speaker": TURNS, "words": [(1, 2, "so")]},
}


@pytest.mark.parametrize("name", SPEAKER_FILES)
def test_speakers_come_from_a_file_and_each_has_a_row(tmp_path, name):
    content, path = SPEAKER_FILES[name], tmp_path / name
    path.write_text(content) if isinstance(content, str) else write_textgrid(path, content, 16)
    rows = fillerdet.stats(SAMPLE, speakers=path)
    assert [(row["speaker"], row["uh"], row["um"]) for row in rows] == [("Ana", 1, 1), ("Ben", 1, 1), ("=Cy", 0, 0)]
    assert ",'=Cy," in stats_text(rows, "csv")


def test_a_table_of_recordings_names_whole_files(run, tmp_path):
    for name in "ab":
        shutil.copy(SAMPLE, tmp_path / f"{name}.opus")
    (tmp_path / "recordings.csv").write_text("file,speaker\na.opus,p1\nb.opus,p2\n")
    run("stats", ".", "--speakers", "recordings.csv", "-o", "rates.csv")
    assert [(row["file"], row["speaker"], row["um"]) for row in csv.DictReader((tmp_path / "rates.csv").open())] == [
        ("a.opus", "p1", "2"),
        ("b.opus", "p2", "2"),
    ]
    assert (
        "is an input"
        in run("stats", ".", "--speakers", "recordings.csv", "-o", "recordings.csv", "--overwrite", status=1).stderr
    )


def test_a_track_that_stops_early_is_still_of_the_conversation(tmp_path, speech):
    host, guest = np.tile(recorded(turns(speech[: 8 * RATE])), 7)
    for name, samples in {"host.wav": host, "guest.wav": guest[: 90 * RATE]}.items():
        soundfile.write(tmp_path / name, samples, RATE)
    result = fillerdet.cut([tmp_path / "host.wav", tmp_path / "guest.wav"], dry_run=True)
    ours, theirs = (times(89) for times in result.time_maps.values())
    assert ours == theirs < 85


def test_an_output_folder_inside_the_input_folder_is_no_input(run, tmp_path):
    (tmp_path / "talks").mkdir()
    shutil.copy(SAMPLE, tmp_path / "talks/a.opus")
    assert len({run("cut", "talks", "-o", "talks/clean/", "--overwrite").stdout for _ in range(2)}) == 1
    assert [path.name for path in (tmp_path / "talks/clean").rglob("*")] == ["a.opus"]
    assert "is an input" in run("cut", "talks", "-o", "talks/", "--overwrite", status=1).stderr
