import json
from pathlib import Path

import numpy as np
import pysubs2
import pytest
import soundfile
import soxr

import fillerdet
from fillerdet import SAMPLE
from fillerdet.formats.escaping import clock_time
from fillerdet.formats.labels.files import read_label_sets
from fillerdet.formats.labels.marks import ReadingLog
from tests.label_files import write_eaf, write_textgrid
from tests.media import encode
from tests.voices import RATE, talk

SRT = """1
00:00:00,200 --> 00:00:06,500
<i>So, um, we tried</i>
the new microphone.

2
00:00:06,600 --> 00:00:07,100
Uh...

3
00:00:07,200 --> 00:00:15,900
The problem was, um, the rain. We should, uh, do it again.
"""
WORDS = [(2.3, 2.7, "So,"), (2.9, 3.6, "um,"), (3.8, 4, "we"), (4, 4.4, "tried.")]


@pytest.fixture
def moved(tmp_path):
    def moved(name, **options):
        result = fillerdet.cut(SAMPLE, tmp_path / "clean.wav", captions=tmp_path / name, **options)
        assert result.outputs[1] == (tmp_path / "clean").with_suffix(Path(name).suffix)
        return result.outputs[1], result.time_map

    return moved


def test_subtitles_lose_what_was_cut_and_keep_the_rest(moved, tmp_path):
    (tmp_path / "talk.srt").write_text(SRT)
    path, times = moved("talk.srt", protect=["14-"])
    assert path.read_text() == (
        f"1\n00:00:00,200 --> {clock_time(times(6.5), ',')}\n<i>So we tried</i>\nthe new microphone.\n\n"
        f"2\n{clock_time(times(7.2), ',')} --> {clock_time(times(15.9), ',')}\nThe problem was the rain. We "
        "should, uh, do it again.\n"
    )


def test_webvtt_keeps_its_notes_voices_and_settings(moved, tmp_path):
    (tmp_path / "talk.vtt").write_text(
        "WEBVTT\n\nNOTE hello\n\nintro\n00:02.900 --> 00:06.000 align:start\n<v Ana Lee>Um, we <00:04.000>tried\n"
    )
    path, times = moved("talk.vtt")
    assert path.read_text().endswith(
        f"NOTE hello\n\nintro\n{clock_time(times(2.9)) if times(2.9) != 2.9 else '00:02.900'} --> "
        f"{clock_time(times(6))} align:start\n<v Ana Lee>We <{clock_time(times(4))}>tried\n"
    )


def test_whisper_json_changes_in_its_words_segments_and_text(moved, tmp_path):
    words = [{"word": f" {text}", "start": start, "end": end, "probability": 0.9} for start, end, text in WORDS]
    segment = {"id": 0, "start": 2.3, "end": 4.4, "text": " So, um, we tried.", "words": words}
    (tmp_path / "talk.json").write_text(json.dumps({"text": segment["text"], "segments": [segment], "language": "en"}))
    path, times = moved("talk.json")
    stored = json.loads(path.read_text())
    (segment,) = stored["segments"]
    assert (stored["text"], segment["text"], stored["language"]) == (" So we tried.", " So we tried.", "en")
    assert segment["words"][1] == {
        "word": " we",
        "start": round(times(3.8), 3),
        "end": round(times(4), 3),
        "probability": 0.9,
    }
    assert segment["end"] == round(times(4.4), 3)


@pytest.mark.parametrize("name", ["a.txt", "a.csv", "a.ctm", "a.TextGrid", "a.eaf"])
def test_label_files_move(moved, tmp_path, name):
    rows = {".txt": "{0}\t{1}\t{2}", ".csv": '{0},{1},"{2}"', ".ctm": "a 1 {0} {3} {2}"}.get(
        (path := tmp_path / name).suffix
    )
    if rows:
        path.write_text(
            "start,end,word\n" * (path.suffix == ".csv")
            + "".join(rows.format(*word, round(word[1] - word[0], 3)) + "\n" for word in WORDS)
        )
    else:
        write_eaf(path, WORDS) if path.suffix == ".eaf" else write_textgrid(path, {"words": WORDS}, 16.1)
    output, times = moved(name)
    (label_set,) = read_label_sets(output, ReadingLog())
    assert [mark.text for mark in label_set.marks] == ["So", "we", "tried."]
    assert label_set.marks[-1].end == pytest.approx(times(4.4), abs=1e-3)


@pytest.mark.slow
def test_after_hundreds_of_cuts_a_caption_is_still_at_its_words(tmp_path):
    samples, spans = talk(seed=3, fillers=500)
    samples = np.concatenate([samples, np.zeros(RATE // 2), np.full(RATE // 2, 0.9)])
    soundfile.write(tmp_path / "a.wav", soxr.resample(samples, RATE, 22_050).clip(-1, 1), 22_050)
    (tmp_path / "a.txt").write_text("".join(f"{start}\t{end}\t{label}\n" for start, end, label in spans))
    end = len(samples) / RATE
    (tmp_path / "a.srt").write_text(f"1\n{clock_time(end - 0.5, ',')} --> {clock_time(end, ',')}\nBye\n")
    result = fillerdet.cut(
        tmp_path / "a.wav", tmp_path / "b.wav", events=tmp_path / "a.txt", captions=tmp_path / "a.srt", force=True
    )
    assert len(result.time_map.removed) >= 500
    onset = np.argmax(soundfile.read(tmp_path / "b.wav")[0] > 0.6) / 22_050
    assert pysubs2.load(str(tmp_path / "b.srt"))[0].start / 1000 == pytest.approx(onset, abs=0.002)


@pytest.mark.parametrize("given", [False, True])
def test_captions_that_count_from_the_timecode_move_as_those_from_zero(tmp_path, speech, given):
    video = encode(tmp_path / "talk.mov", speech, fps=25, timecode=None if given else "01:00:00:00")
    texts = []
    for hour in ("00", "01"):
        (tmp_path / "talk.srt").write_text(SRT.replace("00:00:", f"{hour}:00:"))
        options = {"captions": tmp_path / "talk.srt", "timecode": "01:00:00:00" if given else None}
        texts.append(fillerdet.cut(video, tmp_path / f"{hour}.mov", **options).outputs[1].read_text())
    assert "um" not in texts[1] and texts[1] == texts[0].replace("00:00:", "01:00:")


def test_captions_that_lie_past_the_end_are_refused(tmp_path):
    (tmp_path / "talk.srt").write_text(SRT.replace("00:00:", "01:00:"))
    with pytest.raises(fillerdet.FillerdetError, match=r"talk\.srt: its times run from 1:00:00.*--timecode"):
        fillerdet.cut(SAMPLE, tmp_path / "clean.wav", captions=tmp_path / "talk.srt")
    assert [path.name for path in tmp_path.iterdir()] == ["talk.srt"]
