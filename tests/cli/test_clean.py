import csv
import json
import re

import pysubs2
import pytest
from praatio import textgrid

import fillerdet
from tests.label_files import timed, write_textgrid

SRT = """1
00:00:01,000 --> 00:00:02,000
<i>Um, I think we need</i>

2
00:00:02,100 --> 00:00:03,000
we need a new plan.

3
00:00:04,000 --> 00:00:05,000
Uh.

4
00:00:06,000 --> 00:00:07,500
- Take the
- The red one?
"""
SAID = "Um, I think the the plan is fine."


def test_a_pipe_comes_back_line_for_line(run):
    assert run("clean", input=f"{SAID}\n\n  Uh.\nANA: um, yes\n").stdout == "I think the plan is fine.\n\n\nANA: yes\n"


@pytest.mark.parametrize("newline", ["\n", "\r\n"])
def test_subtitles_keep_their_times_styles_and_speakers(run, tmp_path, newline):
    (tmp_path / "a.srt").write_text(SRT, newline=newline)
    run("clean", "a.srt", "-o", "b.srt")
    assert [(cue.start, cue.text) for cue in pysubs2.load(str(tmp_path / "b.srt"))] == [
        (1000, r"{\i1}I think{\i0}"),
        (2100, "we need a new plan."),
        (6000, r"- Take the\N- The red one?"),
    ]
    assert (b"\r" in (tmp_path / "b.srt").read_bytes()) == ("\r" in newline)


def test_a_recognisers_json_changes_in_every_copy_of_its_words(run, tmp_path):
    words = [{"word": f" {text}", "start": at, "end": at + 0.5} for at, text in enumerate(SAID.split())]
    segment = {"id": 7, "start": 0, "end": 8, "text": f" {SAID}", "words": words}
    (tmp_path / "a.json").write_text(json.dumps({"text": f" {SAID}", "segments": [segment], "language": "en"}))
    cleaned = json.loads(run("clean", "a.json").stdout)
    assert cleaned["text"] == cleaned["segments"][0]["text"] == " I think the plan is fine."
    assert cleaned["segments"][0]["words"] == words[1:3] + words[4:]


def test_a_textgrid_keeps_its_other_tiers(run, tmp_path):
    write_textgrid(tmp_path / "a.TextGrid", {"words": timed(SAID), "phones": timed("AH M AY TH IH NG K")})
    run("clean", "a.TextGrid", "-o", "b.TextGrid")
    old, new = (textgrid.openTextgrid(str(tmp_path / f"{name}.TextGrid"), False) for name in "ab")
    assert " ".join(entry.label for entry in new.getTier("words").entries) == "I think the plan is fine."
    assert new.getTier("phones").entries == old.getTier("phones").entries


def test_it_shows_what_would_go(run, tmp_path):
    (tmp_path / "a.txt").write_text(f"<b>Fine & good.\n{SAID}\n")
    rows = csv.DictReader(run("clean", "a.txt", "--format", "csv").stdout.splitlines())
    assert [[*row.values()][:5] for row in rows] == [
        ["a.txt", "2", "1", "Um,", "filler"],
        ["a.txt", "2", "4", "the", "repeat"],
    ]
    assert "[-Um,-] I think [-the-] the plan" in run("clean", "a.txt", "--format", "diff").stdout
    run("clean", "a.txt", "-o", "a.html")
    assert "Fine &amp; good" in (page := (tmp_path / "a.html").read_text())
    assert ">Um,</del>" in page


def test_no_input_is_replaced_and_one_bad_file_stops_no_other(run, tmp_path):
    (tmp_path / "a.txt").write_text(SAID)
    assert "input" in run("clean", "a.txt", "-o", "a.txt", "--overwrite", status=1).stderr
    assert "missing.txt" in run("clean", "a.txt", "missing.txt", "-o", "out/", status=1).stderr
    assert [(tmp_path / name).read_text() for name in ("a.txt", "out/a.txt")] == [SAID, "I think the plan is fine."]


@pytest.mark.slow
def test_whole_sentences_are_translated_into_the_same_cues(tmp_path):
    (tmp_path / "a.srt").write_text(SRT)
    cues = pysubs2.SSAFile.from_string(fillerdet.clean(tmp_path / "a.srt", translator="google-t5/t5-small", to="de"))
    assert [cue.start for cue in cues] == [1000, 2100, 6000]
    assert "brauchen einen neuen Plan" in f"{cues[0].plaintext} {cues[1].plaintext}"
    with pytest.raises(fillerdet.FillerdetError, match="translates to de, fr, ro"):
        fillerdet.clean("So.", translator="google-t5/t5-small", to="xx")


def test_the_output_has_the_format_that_its_name_says(run, tmp_path):
    (tmp_path / "a.srt").write_text(SRT)
    run("clean", "a.srt", "-o", "b.vtt")
    run("clean", "b.vtt", "-o", "c.txt")
    assert (tmp_path / "b.vtt").read_text().startswith("WEBVTT\n\n1\n00:00:01.000 --> 00:00:02.000\n<i>I think</i>")
    assert (tmp_path / "c.txt").read_text().startswith("I think we need a new plan.\n")
    assert "without times" in run("clean", "c.txt", "-o", "d.srt", status=1).stderr
    assert not (tmp_path / "d.srt").exists()


def test_a_folder_is_cleaned_file_by_file_but_not_its_own_output(run, tmp_path):
    (tmp_path / "talks/more").mkdir(parents=True)
    for name, text in {"a.txt": SAID, "more/b.SRT": SRT, "a.wav": ""}.items():
        (tmp_path / "talks" / name).write_text(text)
    for _ in range(2):
        run("clean", "talks", "-o", "talks/clean", "--overwrite")
    made = {path.name: path.read_text() for path in (tmp_path / "talks/clean").rglob("*.*")}
    assert made == {"a.txt": "I think the plan is fine.", "b.SRT": fillerdet.clean(SRT)}


def test_the_diff_and_the_page_show_all_the_text_and_each_edits_confidence(run, tmp_path):
    (tmp_path / "a.srt").write_text(f"1\n00:00:01,000 --> 00:00:02,000\nWarning: <inaudible> {SAID}\n")
    diff = run("clean", "a.srt", "--format", "diff", "--threshold", "1").stdout.splitlines()
    assert (
        re.sub(r"\[\?|\?]", "", diff[0]) == "00:00:01.000  Warning: <inaudible> [-Um,-] I think the the plan is fine."
    )
    assert "[?the?] the" in diff[0]
    assert diff[1] == "    - 1.00 filler: Um,"
    assert re.fullmatch(r"    \? [01]\.\d\d repeat, kept: the", diff[-1])
    page = run("clean", "a.srt", "--format", "html", "--threshold", "1").stdout
    assert "00:00:01.000  Warning: &lt;inaudible&gt; <del" in page
    assert re.search(r">the</u><sub>[01]\.\d\d</sub>", page)


def test_kept_phrases_never_go(run):
    said = "Um, it is, you know, the the end."
    assert run("clean", "--keep", "You know", "--keep", "um", input=said).stdout == "Um, it is, you know, the end."


def test_a_long_run_of_spaces_survives():
    assert fillerdet.clean(f"It is{' ' * 200_000}all, um, fine.") == f"It is{' ' * 200_000}all fine."
