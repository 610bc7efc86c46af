import json

import pytest
from praatio import textgrid

from fillerdet import FillerdetError
from fillerdet.core.labels import Span
from fillerdet.core.words import Word
from fillerdet.formats.transcripts.word_times import Transcripts
from fillerdet.language.identification import is_english
from fillerdet.language.written_fillers import split_words_and_fillers
from tests.label_files import write_textgrid

WORDS = [Word(0.5, 0.75, "so"), Word(1.5, 1.75, "we"), Word(1.75, 2.25, "tried")]
ENTRIES = [{"word": text, "start": start, "end": end} for start, end, text, _ in WORDS]
CTM = "".join(f"talk 1 {start} {end - start} {text} 0.9\n" for start, end, text, _ in WORDS)
SPANS = [(word.start, word.end, word.text) for word in WORDS]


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
        (
            "pipeline.json",
            {"chunks": [{"text": f" {text}", "timestamp": [start, end]} for start, end, text, _ in WORDS]},
        ),
        ("talk.ctm", f";; a comment\n{CTM}"),
        ("many.ctm", "other 1 0 1 no\n" + CTM.replace("we", "we(2)")),
    ],
)
def test_each_form_gives_the_same_words(tmp_path, name, content):
    assert read(tmp_path / name, content) == WORDS


def test_a_textgrid_gives_every_speakers_words_and_no_phones(tmp_path):
    grid = textgrid.Textgrid()
    grid.addTier(textgrid.IntervalTier("A - words", SPANS[:1], 0, 3))
    grid.addTier(textgrid.IntervalTier("A - phones", [(0.5, 0.6, "S"), (0.6, 0.75, "OW1")], 0, 3))
    grid.addTier(textgrid.IntervalTier("B - words", SPANS[1:], 0, 3))
    grid.save(str(tmp_path / "talk.TextGrid"), "long_textgrid", True)
    assert read(tmp_path / "talk.TextGrid") == WORDS
    assert [word.speaker for word in read(tmp_path / "talk.TextGrid")] == ["A", "B", "B"]


def test_a_numeral_without_times_fills_its_gap(tmp_path):
    entries = [ENTRIES[0], {"word": "2014"}, *ENTRIES[1:]]
    assert read(tmp_path / "a.json", {"word_segments": entries})[1] == Word(0.75, 1.5, "2014")


@pytest.mark.parametrize(
    ("name", "content", "cause"),
    [
        ("a.json", {"segments": [{"start": 0, "end": 3, "text": "so we tried"}]}, "not single words"),
        ("a.json", {"chunks": [{"text": "so we tried it", "timestamp": [0, 3]}]}, "not single words"),
        ("a.json", {"words": [{"word": "so", "start": 2, "end": 1}]}, "word 1: 2 to 1"),
        ("a.json", {"words": [{"word": "so", "start": "soon", "end": 1}]}, "not a time"),
        ("a.json", {"words": [{"word": "so", "timestamp": [1]}]}, "no words with times"),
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
    words, written = split_words_and_fillers([Word(at, at + 1, text) for at, text in enumerate(entries)])
    assert [word.text for word in words] == ["The", "umbrella", "uh-huh", "music"]
    assert [span.label for span in written] == ["um", "uh", "filler"]


def test_the_german_um_is_a_word():
    entries = [Word(at, at + 1, text) for at, text in enumerate(["er", "kommt", "ähm", "um", "acht"])]
    assert split_words_and_fillers(entries)[1] == [Span(2, 3, "um")]


def in_milliseconds(entry):
    return {"from": round(1000 * entry["start"]), "to": round(1000 * entry["end"])}


SERVICES = {
    "whisper.cpp": {
        "transcription": [{"offsets": in_milliseconds(entry), "text": " " + entry["word"]} for entry in ENTRIES]
    },
    "whisper.cpp tokens": {
        "transcription": [
            {
                "offsets": {"from": 0, "to": 3000},
                "text": " so we tried",
                "tokens": [
                    {"text": text, "offsets": {"from": start, "to": end}}
                    for start, end, text in [
                        (0, 0, "[_BEG_]"),
                        (500, 750, " so"),
                        (1500, 1750, " we"),
                        (1750, 2000, " tri"),
                        (2000, 2250, "ed"),
                    ]
                ],
            }
        ]
    },
    "Deepgram": {"results": {"channels": [{"alternatives": [{"transcript": "so we tried", "words": ENTRIES}]}]}},
    "AssemblyAI": {
        "text": "so we tried",
        "words": [
            {"text": text, "start": round(1000 * start), "end": round(1000 * end), "confidence": 1}
            for start, end, text in SPANS
        ],
    },
    "AWS": {
        "results": {
            "items": [
                {
                    "start_time": str(start),
                    "end_time": str(end),
                    "alternatives": [{"content": text}],
                    "type": "pronunciation",
                }
                for start, end, text in SPANS
            ]
        }
    },
    "Google": {
        "results": [
            {
                "alternatives": [
                    {
                        "words": [
                            {"startTime": f"{start}s", "endTime": f"{end}s", "word": text} for start, end, text in SPANS
                        ]
                    }
                ]
            }
        ]
    },
    "MFA": {
        "start": 0,
        "end": 3,
        "tiers": {"words": {"type": "interval", "entries": SPANS}, "phones": {"entries": [[0.5, 0.6, "S"]]}},
    },
}


@pytest.mark.parametrize("service", SERVICES)
def test_other_programs_json(tmp_path, service):
    assert read(tmp_path / "a.json", SERVICES[service]) == WORDS


def test_the_flaws_that_whisper_leaves(tmp_path):
    first = [ENTRIES[0], {"word": "oh", "start": float("nan"), "end": 1}, {"word": "we", "start": 1.52, "end": 1.5}]
    words = read(
        tmp_path / "a.json", {"segments": [{"words": first}, {"start": 2, "end": 4, "text": " and then it broke"}]}
    )
    assert words == [WORDS[0], Word(0.75, 1.52, "oh"), Word(1.52, 1.52, "we"), Word(2, 4, "and then it broke")]


def test_single_signs_of_japanese_are_words(tmp_path):
    entries = [{"word": sign, "start": at / 10, "end": (at + 1) / 10} for at, sign in enumerate("今日はいい天気ですね")]
    assert len(read(tmp_path / "a.json", {"words": entries})) == 10


def test_webmaus_names_its_words_like_its_phones(tmp_path):
    write_textgrid(
        tmp_path / "a.TextGrid", {"ORT-MAU": SPANS, "KAN-MAU": [(0.5, 0.75, "s @U")], "MAU": [(0.5, 0.6, "s")]}
    )
    assert read(tmp_path / "a.TextGrid") == WORDS


def test_the_first_of_a_ctms_alternatives_counts(tmp_path):
    rows = [
        "* * <ALT_BEGIN>",
        "0.5 0.25 so",
        "* * <ALT>",
        "0.5 0.25 sew",
        "* * <ALT_END>",
        "1.5 0.25 we",
        "1.75 0.5 tried",
    ]
    assert read(tmp_path / "a.ctm", "".join(f"talk 1 {row}\n" for row in rows)) == WORDS


@pytest.mark.parametrize(
    ("text", "english"),
    [
        ("So, um, we need a new microphone for recording in a studio", True),
        ("Also so um acht in der Stadt", False),
        ("Eu tenho um carro para a viagem", False),
        ("Er is een nieuwe microfoon in de studio", False),
    ],
)
def test_english_is_told_from_its_neighbours(text, english):
    assert is_english(text.split()) == english
