import json

import pytest
from praatio import textgrid

from fillerdet import FillerdetError
from fillerdet.candidates.words import split_words_and_fillers
from fillerdet.core.labels import Span
from fillerdet.formats.transcripts import Transcripts

WORDS = [Span(0.5, 0.75, "so"), Span(1.5, 1.75, "we"), Span(1.75, 2.25, "tried")]
ENTRIES = [{"word": text, "start": start, "end": end} for start, end, text in WORDS]
CTM = "".join(f"talk 1 {start} {end - start} {text} 0.9\n" for start, end, text in WORDS)


def read(path, content=None, recording="talk.wav"):
    if content is not None:
        path.write_text(content if isinstance(content, str) else json.dumps(content))
    return Transcripts(path).of(recording).words


@pytest.mark.parametrize(
    ("name", "content"),
    [
        ("whisper.json", {"segments": [{"words": ENTRIES[:1]}, {"words": ENTRIES[1:]}]}),
        ("whisperx.JSON", {"segments": [], "word_segments": ENTRIES}),
        ("api.json", {"words": ENTRIES, "segments": [{"text": "so we tried"}]}),
        ("segments.json", [{"words": ENTRIES}]),
        ("pipeline.json", {"chunks": [{"text": f" {text}", "timestamp": [start, end]} for start, end, text in WORDS]}),
        ("talk.ctm", f";; a comment\n{CTM}"),
        ("many.ctm", "other 1 0 1 no\n" + CTM.replace("we", "we(2)")),
    ],
)
def test_each_form_gives_the_same_words(tmp_path, name, content):
    assert read(tmp_path / name, content) == WORDS


def test_a_textgrid_gives_every_speakers_words_and_no_phones(tmp_path):
    grid = textgrid.Textgrid()
    grid.addTier(textgrid.IntervalTier("A - words", WORDS[:1], 0, 3))
    grid.addTier(textgrid.IntervalTier("A - phones", [(0.5, 0.6, "S"), (0.6, 0.75, "OW1")], 0, 3))
    grid.addTier(textgrid.IntervalTier("B - words", WORDS[1:], 0, 3))
    grid.save(str(tmp_path / "talk.TextGrid"), "long_textgrid", True)
    assert read(tmp_path / "talk.TextGrid") == WORDS


def test_a_numeral_without_times_fills_its_gap(tmp_path):
    entries = [ENTRIES[0], {"word": "2014"}, *ENTRIES[1:]]
    assert read(tmp_path / "a.json", {"word_segments": entries})[1] == Span(0.75, 1.5, "2014")


@pytest.mark.parametrize(
    ("name", "content", "cause"),
    [
        ("a.json", {"segments": [{"start": 0, "end": 3, "text": "so we tried"}]}, "--word_timestamps"),
        ("a.json", {"chunks": [{"text": "so we tried it", "timestamp": [0, 3]}]}, "not single words"),
        ("a.json", {"words": [{"word": "so", "start": 2, "end": 1}]}, "word 1: 2 to 1"),
        ("a.json", {"words": [{"word": "so", "start": "soon", "end": 1}]}, "not a time"),
        ("a.json", {"words": [{"word": "so", "timestamp": [1]}]}, "no word times"),
        ("a.json", "{", "not JSON"),
        ("a.txt", "So we tried.", "no word times"),
        ("a.ctm", "one 1 0 1 a\ntwo 1 0 1 b\n", "no words of talk.wav"),
    ],
)
def test_a_bad_transcript_names_the_cause(tmp_path, name, content, cause):
    with pytest.raises(FillerdetError, match=cause):
        read(tmp_path / name, content)


def test_a_folder_is_matched_by_name(tmp_path):
    (tmp_path / "Talk.wav.json").write_text(json.dumps({"words": ENTRIES}))
    assert read(tmp_path, recording="audio/talk.mp3") == WORDS
    with pytest.raises(FillerdetError, match="no transcript named like"):
        read(tmp_path, recording="other.wav")


def test_fillers_and_tags_are_no_words():
    entries = ["The", "Umm,", "[UH]", "%HESITATION", "<sil>", "[noise]", "ah", "umbrella", "uh-huh", "music"]
    words, written = split_words_and_fillers([Span(at, at + 1, text) for at, text in enumerate(entries)])
    assert [each.label for each in words] == ["The", "umbrella", "uh-huh", "music"]
    assert [each.label for each in written] == ["um", "uh", "filler"]


def test_the_german_um_is_a_word():
    entries = [Span(at, at + 1, text) for at, text in enumerate(["er", "kommt", "ähm", "um", "acht"])]
    assert split_words_and_fillers(entries)[1] == [Span(2, 3, "um")]
