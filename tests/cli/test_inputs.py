"""No command replaces a file that it reads, though it was named only by its folder."""

import shutil

import pytest

from fillerdet import SAMPLE
from fillerdet.cli import with_patterns_expanded


@pytest.mark.parametrize("name", ["stats", "hesitation"])
@pytest.mark.parametrize("target", ["talks/a.opus", "who/a.rttm", "who/recordings.csv", "talks/a.opus.review.json"])
def test_an_input_in_a_folder_is_not_replaced(run, tmp_path, name, target):
    for folder in ("talks", "who"):
        (tmp_path / folder).mkdir()
    shutil.copy(SAMPLE, tmp_path / "talks/a.opus")
    shutil.copy(SAMPLE, tmp_path / target)
    assert "is an input" in run(name, "talks", "--speakers", "who", "-o", target, "--overwrite", status=1).stderr
    assert (tmp_path / target).read_bytes() == SAMPLE.read_bytes()


def test_a_table_beside_the_inputs_may_be_written_again(run, tmp_path):
    shutil.copy(SAMPLE, tmp_path / "a.opus")
    (tmp_path / "a.rttm").write_text("SPEAKER a 1 0 16 <NA> <NA> Ana <NA> <NA>\n")
    (tmp_path / "rates.csv").write_text("earlier")
    run("stats", ".", "--speakers", ".", "-o", "rates.csv", "--overwrite")
    assert ",Ana," in (tmp_path / "rates.csv").read_text()


def test_on_windows_only_stars_and_question_marks_make_a_pattern(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    for name in ("take [1].wav", "take 1.wav", "take 10.wav", "take 2.wav"):
        (tmp_path / name).touch()
    given = ["take [1].wav", "take [?].wav", "take ?.wav", "why?"]
    assert with_patterns_expanded(given) == ["take [1].wav", "take [1].wav", "take 1.wav", "take 2.wav", "why?"]
