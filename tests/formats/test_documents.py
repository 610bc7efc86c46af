import json
import re
from collections import Counter
from xml.etree import ElementTree

import pytest
from hypothesis import example, given, settings
from hypothesis import strategies as st

from fillerdet import FillerdetError, clean
from fillerdet.formats.documents.opening import read_document
from fillerdet.formats.documents.passages import Speech
from fillerdet.formats.transcripts.word_times import Transcripts
from fillerdet.runtime.files import decoded
from tests.transcripts import VENDORS, WRITERS, tiers

SENTENCES = [
    "We sold the house in May.",
    "Did the parcel arrive?",
    "She likes tea, but he drinks coffee.",
    "It rained all week.",
    "The train was late, so we walked.",
]
# Each sentence, and where "uh" is put into it.
CONVERSATIONS = st.lists(st.tuples(st.sampled_from(SENTENCES), st.sets(st.integers(1, 3))), min_size=1, max_size=4)


def cleaned(folder, name, text, **options):
    (folder / name).write_text(text, "utf-8")
    return clean(folder / name, **options)


def turns_of(conversation, with_fillers):
    return [
        ("AB"[nth % 2], [own for at, word in enumerate(text.split()) for own in ["uh"] * (at in places) + [word]])
        if with_fillers
        else ("AB"[nth % 2], text.split())
        for nth, (text, places) in enumerate(conversation)
    ]


def content(name, text):
    """What the file says, without the times of single words, which differ once fillers are put in."""
    if name.endswith(".json"):
        return re.findall(r'"(\w+)": "([^"\d][^"]*)"', text)
    if name.endswith(".eaf"):
        return [
            node.text
            for node in ElementTree.fromstring(text).iter("ANNOTATION_VALUE")
            if node.text not in ("up", "stroke")
        ]
    if name.endswith(".TextGrid"):
        return [said for said in re.findall('"(.*)"', text) if said not in ("", "up", "stroke")]
    return re.sub(r"\d", "", text)


@pytest.mark.parametrize("name", WRITERS)
@settings(max_examples=12)
@given(conversation=CONVERSATIONS)
@example(conversation=[(SENTENCES[2], {1, 3}), (SENTENCES[1], {2})])
def test_only_the_listed_words_differ_in_every_copy(tmp_path_factory, name, conversation):
    folder = tmp_path_factory.mktemp("file")
    fluent, said = (WRITERS[name](turns_of(conversation, with_fillers)) for with_fillers in (False, True))
    assert cleaned(folder, name, fluent) == fluent
    result = cleaned(folder, name, said)
    assert [word.word for word in result.removed] == ["uh"] * sum(len(places) for _, places in conversation)
    assert content(name, result) == content(name, fluent)


SAID = [("A", "Um, I think the the plan works, uh.".split()), ("B", ["Uh."]), ("A", "It is cheap.".split())]
MEANT = [("A", "I think the plan works.".split()), ("A", "It is cheap.".split())]


@pytest.mark.parametrize("vendor", sorted(set(VENDORS) - {"deepgram", "rev"}))
def test_punctuation_is_mended_in_every_copy(tmp_path, vendor):
    name = f"{vendor}.json"
    assert content(name, cleaned(tmp_path, name, WRITERS[name](SAID))) == content(name, WRITERS[name](MEANT))


def test_aws_keeps_its_lists_of_ids_and_times_true(tmp_path):
    results = json.loads(cleaned(tmp_path, "a.json", WRITERS["aws.json"](SAID)))["results"]
    assert [own for part in results["audio_segments"] for own in part["items"]] == [i["id"] for i in results["items"]]
    labelled = [item["start_time"] for part in results["speaker_labels"]["segments"] for item in part["items"]]
    assert labelled == [item["start_time"] for item in results["items"] if "start_time" in item]


@pytest.mark.parametrize("name", sorted(set(WRITERS) - {"openai.json", "a.ctm"}))
def test_no_edit_crosses_a_speaker(tmp_path, name):
    text = WRITERS[name]([("A", "we took the".split()), ("B", "the red one".split())])
    assert cleaned(tmp_path, name, text) == text


@pytest.mark.parametrize("vendor", ["aws", "google", "google2"])
def test_a_transcript_has_each_word_once_with_its_speaker(vendor):
    words = Transcripts(VENDORS[vendor]([("A", ["so", "we"]), ("B", ["tried"])])).of(None).words
    assert [(word.start, word.text, word.speaker) for word in words] == [
        (0, "so", "A"),
        (1, "we", "A"),
        (2, "tried", "B"),
    ]


@pytest.mark.parametrize("space", ["", " "])
def test_the_pieces_of_a_word_are_joined_as_the_text_has_them(tmp_path, space):
    pieces = [" Um,", " it", " is", " a", " so", "-so", " 1", ",000", " pounds."]
    words = [{"word": text if space else text.strip(), "start": at, "end": at + 1} for at, text in enumerate(pieces)]
    stored = json.loads(cleaned(tmp_path, "a.json", json.dumps({"text": "".join(pieces), "words": words})))
    assert stored["text"] == " It is a so-so 1,000 pounds."
    assert stored["words"][1:] == words[2:]


@pytest.mark.parametrize("name", ["a.eaf", "a.TextGrid"])
def test_gestures_are_not_speech(tmp_path, name):
    found = Counter(re.findall(r"\b(?:stroke|up)\b", cleaned(tmp_path, name, WRITERS[name](SAID))))
    assert found == Counter(text for *_, text in tiers(SAID)["RH"])


@pytest.mark.parametrize(
    "label",
    [
        "Jan de Vries:",
        "Ana Ruiz (she/her):",
        "Lind, Bo:",
        "(Ana Ruiz)",
        "spk_1:",
        "patient:",
        "**Bob:**",
        "**Bob**:",
        "[SPEAKER_01]",
        "-",
        ">>",
        ">> Dr. Um:",
        "Speaker 2 (00:01:02):",
        "[00:01.000 --> 00:02.000] Ann Ann:",
        "00:12 Élodie:",
    ],
)
@pytest.mark.parametrize(
    "form", ["{}\n{}\n", "1\n00:00:01,000 --> 00:00:02,000\n{}\n\n2\n00:00:02,000 --> 00:00:03,000\n{}\n"]
)
def test_a_speakers_label_stays_and_ends_the_passage(label, form):
    assert clean(form.format("We took the", f"{label} the red one, uh, home.")) == form.format(
        "We took the", f"{label} the red one home."
    )
    assert clean(form.format("Any rashes?", f"{label} Uh, no rashes.")) == form.format(
        "Any rashes?", f"{label} No rashes."
    )


def test_a_speaker_in_a_cues_identifier_ends_the_passage():
    text = "WEBVTT\n\n1 Ana\n00:01.000 --> 00:02.000\nwe took the\n\n2 Bo\n00:02.000 --> 00:03.000\nthe red one\n"
    assert clean(text) == text
    assert clean(text.replace("Bo", "Ana")).removed


def test_rolling_captions_are_cleaned_once_and_shown_again():
    def rolling(lines):
        cues = []
        for at, line in enumerate(lines):
            timed = line.replace(" ", f"<00:00:0{at}.500><c> ", 1) + "</c>"
            cues.append(f"00:00:0{at}.000 --> 00:00:0{at}.990 align:start\n{lines[at - 1] if at else ' '}\n{timed}\n")
            cues.append(f"00:00:0{at}.990 --> 00:00:0{at + 1}.000 align:start\n{line}\n \n")
        return "WEBVTT\nKind: captions\n\n" + "\n".join(cues)

    result = clean(rolling(["so we went uh to the shop", "and bought some some bread", "for the kids"]))
    assert result == rolling(["so we went to the shop", "and bought some bread", "for the kids"])
    assert len(result.removed) == 2


def test_a_loosely_written_srt_is_cleaned_and_moved(tmp_path):
    text = "1\n00:00:9,500 --> 00:00:11,000\nUm, hello.\n\nIt is, uh, me.\n\n2\n00:00:12,000 --> 00:00:13,000\nBye.\n"
    assert cleaned(tmp_path, "a.srt", text) == text.replace("Um, h", "H").replace(", uh,", "")
    document = read_document(tmp_path / "a.srt")
    assert "00:00:08,500 --> 00:00:10,000" in document.rendered([cue.text for cue in document.cues], lambda at: at - 1)
    with pytest.raises(FillerdetError, match=r"a\.srt:8: these are not two times"):
        cleaned(tmp_path, "a.srt", text.replace("00:00:13,000", "soon"))


@pytest.mark.parametrize("name", ["a.ass", "google.json", "google2.json"])
def test_times_move_in_their_own_spelling(tmp_path, name):
    document = read_document(tmp_path / name, WRITERS[name](MEANT))
    moved = document.rendered([cue.text for cue in document.cues], lambda seconds: seconds + 1.25)
    assert [cue.time for cue in read_document(tmp_path / name, moved).cues] == [
        cue.time.shifted(1.25) for cue in document.cues
    ]


def test_notes_in_brackets_are_not_speech(tmp_path):
    speech = Speech(read_document(tmp_path / "a.txt", "It was [door slams] <inaudible> [UM] loud (00:01:02)").cues)
    assert [token.text for token in speech.passages[0]] == ["It", "was", "[UM]", "loud"]


@pytest.mark.parametrize(
    ("content", "text"),
    [
        *((text.encode(), text) for text in ("Um, £5.", "speaker\n王伟", "é", "Ñ ü")),
        ("Um, café.".encode("cp1252"), "Um, café."),
        ("“Déjà vu”".encode("cp1252"), "“Déjà vu”"),
        ("naïve café".encode() + b" \xa35", "naïve café £5"),
        *(("Um, 王".encode(encoding), "Um, 王") for encoding in ("utf-16", "utf-16-le", "utf-8-sig")),
    ],
)
def test_text_is_decoded_without_a_guess(content, text):
    assert decoded(content, "a.txt") == text


@pytest.mark.parametrize(
    ("name", "content", "cause"),
    [
        ("a.txt", "Привет, мир".encode("cp1251"), "save it as UTF-8"),
        ("a.docx", b"PK\x03\x04\x14\x00\x06\x00", "not text"),
        ("a.json", b'{"words": [], "more": ' + b"[" * 900 + b"]" * 900 + b"}", "nested too deeply"),
    ],
)
def test_what_cannot_be_read_is_refused(tmp_path, name, content, cause):
    (tmp_path / name).write_bytes(content)
    with pytest.raises(FillerdetError, match=cause):
        clean(tmp_path / name)


def test_rev_keeps_one_space_between_words_and_deepgram_its_bare_words(tmp_path):
    said = [("A", "Uh, it is, um, cheap uh.".split())]
    (turn,) = json.loads(cleaned(tmp_path, "a.json", WRITERS["rev.json"](said)))["monologues"]
    assert [own["value"] for own in turn["elements"]] == ["It", " ", "is", " ", "cheap", ".", " "]
    (turn,) = json.loads(cleaned(tmp_path, "a.json", WRITERS["deepgram.json"](said)))["results"]["utterances"]
    assert [(own["word"], own["punctuated_word"]) for own in turn["words"]] == [
        ("it", "It"),
        ("is", "is"),
        ("cheap", "cheap."),
    ]


def test_json_with_only_a_text_is_cleaned():
    assert json.loads(clean('{"text": "Um, hello there.", "id": 7}')) == {"text": "Hello there.", "id": 7}
