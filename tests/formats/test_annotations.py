"""Researchers' own files: what we read from them, and what we leave of them."""

import shutil
from pathlib import Path, PureWindowsPath
from xml.etree import ElementTree

import pympi
import pytest
from praatio import textgrid

import fillerdet
from fillerdet import SAMPLE, detect
from fillerdet.core.errors import FillerdetError
from fillerdet.core.events import Event
from fillerdet.core.media import Video
from fillerdet.corpus.reader import read_corpus
from fillerdet.formats.timelines.premiere import path_url
from fillerdet.results.detection import Detection
from tests.label_files import timed, write_textgrid


@pytest.fixture
def talk(tmp_path):
    return Path(shutil.copy(SAMPLE, tmp_path / "talk.opus"))


def test_our_tier_is_added_to_a_textgrid_that_is_also_the_transcript(run, tmp_path, talk):
    grid = textgrid.Textgrid()
    grid.addTier(
        textgrid.IntervalTier("words", [(0.2, 0.512345678901, "This"), (1, 1.5, 'a "voice"'), (2, 2.5, "más")], 0, 16.1)
    )
    grid.addTier(textgrid.PointTier("tones", [(0.3, "H*")], 0, 16.1))
    grid.save(str(path := tmp_path / "talk.TextGrid"), "short_textgrid", True)
    run("detect", ".", "--transcript", ".", "--format", "textgrid", "-o", ".")
    after = textgrid.openTextgrid(str(path), False)
    assert (after.tierNames, after.tiers[:2], len(after.getTier("fillers").entries)) == (
        ("words", "tones", "fillers"),
        grid.tiers,
        4,
    )
    assert "renew that tier" in run("detect", talk, "-o", path, status=1).stderr
    run("detect", talk, "-o", path, "--labels", "um", "--overwrite")
    after = textgrid.openTextgrid(str(path), False)
    assert (after.tiers[:2], len(after.getTier("fillers").entries)) == (grid.tiers, 2)


def test_our_tiers_are_added_to_an_eaf_one_for_each_speaker(tmp_path, talk):
    document = pympi.Eaf()
    document.add_annotation("default", 100, 900, "hello <there>")
    document.to_file(str(path := tmp_path / "talk.eaf"))
    write_textgrid(tmp_path / "who.TextGrid", {"speaker": [(0, 8, "Ana"), (8, 16, "Ben")]})
    for _ in range(2):
        fillerdet.export(detect(talk, speakers=tmp_path / "who.TextGrid"), path, overwrite=True)
    after = pympi.Eaf(str(path))
    assert after.get_annotation_data_for_tier("default") == [(100, 900, "hello <there>")]
    assert [len(after.get_annotation_data_for_tier(f"{name} - fillers")) for name in ("Ana", "Ben")] == [2, 2]
    assert len(after.timeslots) == 10
    assert [event.speaker for event in fillerdet.load(path)[0].events] == ["Ana", "Ana", "Ben", "Ben"]


@pytest.mark.parametrize(("option", "name"), [("--transcript", "words.json"), ("--speakers", "who.csv")])
def test_no_input_is_replaced(run, tmp_path, talk, option, name):
    (tmp_path / "words.json").write_text('{"words": [{"word": "so", "start": 1, "end": 2}]}')
    (tmp_path / "who.csv").write_text("file,speaker\ntalk.opus,Ana\n")
    assert "is an input" in run("detect", talk, option, name, "-o", name, "--overwrite", status=1).stderr


def test_a_folder_of_transcripts_is_no_place_for_results(run, tmp_path, talk):
    (tmp_path / "talk.json").write_text(words := '{"words": [{"word": "so", "start": 1, "end": 2}]}')
    assert "is an input" in run("detect", ".", "--transcript", ".", "-o", ".", "--overwrite", status=1).stderr
    assert (tmp_path / "talk.json").read_text() == words


def elan(path, slots, tiers):
    """Each annotation is (id, text, parent's id) or (id, text, first slot, last slot)."""
    order = "".join(
        f'<TIME_SLOT TIME_SLOT_ID="{n}"' + (f' TIME_VALUE="{value}"/>' if value else "/>")
        for n, value in enumerate(slots)
    )

    def annotation(name, text, *places):
        kind, names = (
            ("REF", ["ANNOTATION_REF"]) if len(places) == 1 else ("ALIGNABLE", ["TIME_SLOT_REF1", "TIME_SLOT_REF2"])
        )
        attributes = " ".join(f'{key}="{place}"' for key, place in zip(names, places, strict=True))
        value = f"<ANNOTATION_VALUE>{text}</ANNOTATION_VALUE>"
        node = f'<{kind}_ANNOTATION ANNOTATION_ID="{name}" {attributes}>{value}</{kind}_ANNOTATION>'
        return f"<ANNOTATION>{node}</ANNOTATION>"

    body = "".join(
        f'<TIER TIER_ID="{name}">{"".join(annotation(*row) for row in rows)}</TIER>' for name, rows in tiers.items()
    )
    path.write_text(f"<ANNOTATION_DOCUMENT><HEADER/><TIME_ORDER>{order}</TIME_ORDER>{body}</ANNOTATION_DOCUMENT>")
    return path


SENTENCE = ["so", "uh", "we", "tried", "it"]


@pytest.mark.parametrize(
    "words",
    [
        [(f"w{n}", word, "s") for n, word in enumerate(SENTENCE)],
        [(f"w{n}", word, n, n + 1) for n, word in enumerate(SENTENCE)],
        [("w", "uh", "s")],
    ],
)
def test_words_with_no_times_of_their_own_are_no_events(tmp_path, talk, words):
    tiers = {"text": [("s", " ".join(SENTENCE), 0, 5)], "words": words, "events": [("e", "um", 6, 7)]}
    path = elan(tmp_path / "talk.eaf", [1000, None, None, None, None, 4000, 10_460, 11_100], tiers)
    assert fillerdet.load(path)[0].events == (Event(10.46, 11.1, "um", 1),)
    assert [span.label for span in read_corpus(tmp_path, tiers=["words", "events"]).recordings[0].spans] == [
        "unsure",
        "um",
    ]


def test_rttm_types_give_the_meaning(tmp_path, talk):
    rows = [
        "NON-LEX talk 1 1 0.5 <NA> other",
        "FILLER talk 1 3 0.5 <NA> filled_pause",
        "LEXEME talk 1 5 0.3 um fp",
        "LEXEME talk 1 6 0.3 music lex",
    ]
    (tmp_path / "talk.rttm").write_text("".join(f"{row} Ana <NA> <NA>\n" for row in rows))
    assert [(event.label, event.speaker) for event in fillerdet.load(tmp_path / "talk.rttm")[0].events] == [
        ("nonverbal", "Ana"),
        ("filler", "Ana"),
        ("um", "Ana"),
    ]


@pytest.mark.parametrize("first", ["1.2x3\t2\tuh", "#VALUE!\t2\tuh", "?\t?\tum", "O.5 0.9 um", "one;2,5;like"])
def test_a_bad_first_row_is_no_title(tmp_path, first):
    (tmp_path / "a.txt").write_text(f"{first}\n3\t4\tum\n")
    with pytest.raises(FillerdetError, match=r"a\.txt:1"):
        fillerdet.load(tmp_path / "a.txt")


def test_corrections_made_in_praat_go_on_to_an_editor(run, tmp_path, talk):
    write_textgrid(tmp_path / "talk.TextGrid", {"fillers": timed("um eee like uh?")}, 16.1)
    assert run("export", "talk.TextGrid", "--format", "audacity").stdout.splitlines() == [
        f"{at:.6f}\t{at + 0.3:.6f}\t{label}" for at, label in enumerate(["um", "filler", "like", "uh? 0.50"], start=1)
    ]
    assert talk.as_uri() in run("export", "talk.TextGrid", "--format", "fcpxml").stdout


def test_a_result_finds_its_recording_from_any_folder(run, tmp_path):
    (tmp_path / "ep").mkdir()
    talk = Path(shutil.copy(SAMPLE, tmp_path / "ep/talk.opus"))
    run("detect", "talk.opus", "-o", "../out/talk.json", cwd=talk.parent)
    assert talk.as_uri() in run("export", "out/talk.json", "--format", "fcpxml").stdout


def test_there_must_be_something_to_evaluate(tmp_path, talk):
    for tiers, cause in (({"notes": []}, "no tier holds"), ({"fillers": []}, "nothing to score")):
        write_textgrid(tmp_path / "talk.TextGrid", tiers, 16.1)
        with pytest.raises(FillerdetError, match=cause):
            fillerdet.evaluate(tmp_path)


def test_premiere_links_the_picture_to_every_channel():
    detection = Detection("a.mov", 4, video=Video("25", 1920, 1080), channels=(2, 1))
    clips = list(ElementTree.fromstring(fillerdet.export(detection, format="premiere")).iter("clipitem"))
    assert [clip.findtext("sourcetrack/trackindex") for clip in clips] == [None, "1", "2", "3"]
    assert {tuple(link.text for link in clip.iter("linkclipref")) for clip in clips} == {
        tuple(clip.get("id") for clip in clips)
    }
    assert path_url(PureWindowsPath(r"C:\My films\a.mov")) == "file://localhost/C%3a/My%20films/a.mov"
    assert path_url(PureWindowsPath(r"\\nas\films\a.mov")) == "file://nas/films/a.mov"
