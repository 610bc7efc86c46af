import ntpath
import os
import subprocess
import sys

import pytest

import fillerdet
from fillerdet import SAMPLE
from fillerdet.core.errors import FillerdetError
from fillerdet.runtime.files import relative_path, replacing, write_whole


def test_of_two_writers_to_one_new_path_the_second_is_refused(tmp_path):
    with pytest.raises(FillerdetError, match="another run"), replacing(tmp_path / "a", overwrite=False) as slower:
        slower.write(b"slower")
        write_whole(tmp_path / "a", b"faster", overwrite=False)
    assert [(path.name, path.read_bytes()) for path in tmp_path.iterdir()] == [("a", b"faster")]


@pytest.mark.skipif(os.name != "posix", reason="sends signals")
def test_the_next_run_removes_what_a_killed_one_left_but_not_a_running_ones(run, tmp_path):
    writer = "import os, pathlib; from fillerdet.runtime.files import replacing\n"
    writer += "with replacing(pathlib.Path('a')): os.kill(os.getpid(), 9)"
    with replacing(tmp_path / "running"):
        subprocess.run([sys.executable, "-c", writer], cwd=tmp_path, check=False)
        assert len(list(tmp_path.glob(".*.partial"))) == 2
        run("cut", SAMPLE, "-o", "cut.wav", cwd=tmp_path)  # A process sweeps a folder only once.
        assert len(list(tmp_path.glob(".*.partial"))) == 1
    assert {path.name for path in tmp_path.iterdir()} == {"cut.wav", "running"}


def test_a_path_on_another_drive_is_given_whole(monkeypatch):
    monkeypatch.setattr(os.path, "relpath", ntpath.relpath)
    assert relative_path("D:/audio/a.wav", "C:/labels").endswith("D:/audio/a.wav")
    assert relative_path("C:/audio/a.wav", "C:/audio") == "a.wav"


@pytest.mark.parametrize(
    "content",
    [
        "[" * 200_000,
        '{"format": "fillerdet-result", "recordings": ' + "[" * 200_000,
        "1" * 60_000 + "x\t2\tuh\n3\t4\tum",
    ],
)
@pytest.mark.parametrize("name", ["a.json", "a.jsonl", "a.txt", "a.review.json", "a.TextGrid"])
def test_absurd_files_are_refused(tmp_path, name, content):
    (tmp_path / name).write_text(content)
    with pytest.raises(FillerdetError):
        fillerdet.load(tmp_path / name)
