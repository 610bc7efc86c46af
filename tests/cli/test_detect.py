import csv
import json
import os
import shutil
import signal
import subprocess
import sys
import time
from contextlib import contextmanager
from pathlib import Path

import numpy as np
import psutil
import pytest

from fillerdet import SAMPLE
from fillerdet.audio.finding import recordings_in
from fillerdet.runtime.parallel import core_count
from tests.media import cut_short, encode

needs_workers = pytest.mark.skipif(core_count() < 2, reason="one core needs no other process")


def rows(text):
    return list(csv.DictReader(text.splitlines()))


def copy_sample(folder, *names):
    for name in names:
        (folder / name).parent.mkdir(parents=True, exist_ok=True)
        shutil.copy(SAMPLE, folder / name)


def test_the_table_has_counts_and_a_rate(run):
    done = run("detect", "--sample")
    assert "2 uh, 2 um in 0:1" in done.stdout
    assert "fillers a minute" in done.stdout
    assert done.stderr == ""


def test_detection_imports_no_torch():
    code = "import sys, fillerdet; fillerdet.detect(fillerdet.SAMPLE); import fillerdet.cli; print(*sys.modules)"
    modules = subprocess.check_output([sys.executable, "-c", code], text=True).split()
    assert "onnxruntime" in modules
    assert not {"torch", "scipy", "matplotlib"} & set(modules)


def test_each_bad_file_gets_one_line_and_the_rest_are_done(run, tmp_path, speech):
    copy_sample(tmp_path, "good.opus")
    (tmp_path / "empty.wav").touch()
    (tmp_path / "notes.mp3").write_text("not sound")
    cut_short(encode(tmp_path / "cut.wav", speech))
    done = run("detect", "gone.wav", "empty.wav", "notes.mp3", "cut.wav", "good.opus", "--format", "csv", status=1)
    causes = ["gone.wav: no such file", "empty.wav: the file is empty", "notes.mp3: not audio", "cut.wav: truncated"]
    assert all(cause in line for cause, line in zip(causes, done.stderr.splitlines(), strict=True))
    assert [row["file"] for row in rows(done.stdout)] == ["cut.wav"] * 2 + ["good.opus"] * 4


def test_no_fillers_is_a_success(run, tmp_path):
    encode(tmp_path / "quiet.wav", np.zeros(16_000))
    assert run("detect", "quiet.wav", "--format", "csv").stdout == "file,start,end,label,confidence\n"


@pytest.mark.parametrize(("name", "codec"), [("a.wav", "pcm_s16le"), ("a.mp3", "libmp3lame"), ("a.ogg", "libopus")])
def test_a_pipe(run, tmp_path, speech, name, codec):
    path = encode(tmp_path / name, speech, codec=codec, rate=48_000)
    copy = f"import sys; sys.stdout.buffer.write(open({str(path)!r}, 'rb').read())"
    with subprocess.Popen([sys.executable, "-c", copy], stdout=subprocess.PIPE) as writer:
        piped = rows(run("detect", "-", "--format", "csv", stdin=writer.stdout).stdout)
    assert [row | {"file": name} for row in piped] == rows(run("detect", name, "--format", "csv").stdout)


def test_a_folder_is_done_once_and_namesakes_do_not_collide(run, tmp_path):
    copy_sample(tmp_path, "in/a/talk.opus", "in/b/talk.opus", "in/other.opus")
    assert "3 written" in run("detect", "in", "-o", "out").stderr
    written = {path.relative_to(tmp_path / "out").as_posix() for path in (tmp_path / "out").rglob("*.json")}
    assert written == {"a/talk.json", "b/talk.json", "other.json"}
    assert "0 written, 3 already done" in run("detect", "in", "-o", "out").stderr

    (tmp_path / "out/other.json").unlink()
    encode(tmp_path / "in/a/talk.opus", np.zeros(16_000), codec="libopus")
    assert "2 written, 1 already done" in run("detect", "in", "-o", "out").stderr
    assert json.loads((tmp_path / "out/a/talk.json").read_text())["recordings"][0]["events"] == []
    assert "3 written" in run("detect", "in", "-o", "out", "--labels", "all").stderr


def test_edited_labels_are_never_replaced_unasked(run, tmp_path):
    copy_sample(tmp_path, "a.opus")
    run("detect", "a.opus", "-o", "out/", "--format", "audacity")
    (tmp_path / "out/a.txt").write_text("1\t2\tmine\n")
    assert "--overwrite" in run("detect", "a.opus", "-o", "out/a.txt", status=1).stderr
    run("detect", "a.opus", "-o", "out/", "--format", "audacity", "--threshold", "0.2", status=1)
    assert (tmp_path / "out/a.txt").read_text() == "1\t2\tmine\n"
    run("detect", "a.opus", "-o", "out/a.txt", "--overwrite")
    assert "um" in (tmp_path / "out/a.txt").read_text()


def test_the_input_is_never_replaced(run, tmp_path):
    copy_sample(tmp_path, "a.opus")
    run("detect", "a.opus", "-o", "a.opus", "--format", "csv", "--overwrite", status=1)
    assert (tmp_path / "a.opus").read_bytes() == SAMPLE.read_bytes()


def test_export_gives_what_detect_gives(run, tmp_path, speech):
    encode(tmp_path / "a.mov", speech, fps="30000/1001", timecode="10:00:00;00")
    run("detect", "a.mov", "-o", "a.json")
    run("export", "a.json", "-o", "a.edl")
    assert (tmp_path / "a.edl").read_text() == run("detect", "a.mov", "--format", "edl").stdout
    assert " 10:00:02;2" in (tmp_path / "a.edl").read_text()


def test_a_closed_pipe_ends_quietly(run):
    reader, writer = os.pipe()
    os.close(reader)
    assert run("detect", "--sample", stdout=writer, status=1).stderr == ""
    os.close(writer)


@pytest.mark.skipif(not Path("/dev/full").exists(), reason="needs /dev/full")
def test_a_full_disk_is_one_line(run):
    with open("/dev/full", "w") as full:
        assert run("detect", "--sample", stdout=full, status=1).stderr == "fillerdet: output: no space left on device\n"


def test_a_failed_write_leaves_the_old_file(run, tmp_path):
    resource = pytest.importorskip("resource")
    (tmp_path / "a.json").write_text("old")

    def limit_file_size():
        resource.setrlimit(resource.RLIMIT_FSIZE, (100, 100))

    done = run("detect", "--sample", "-o", "a.json", "--overwrite", status=1, preexec_fn=limit_file_size)
    assert "a.json: cannot write" in done.stderr
    assert [(path.name, path.read_text()) for path in tmp_path.iterdir()] == [("a.json", "old")]


@pytest.mark.skipif(os.name != "posix", reason="sends a signal")
def test_ctrl_c_ends_it_while_a_pipe_is_stalled(command, tmp_path, speech):
    content = encode(tmp_path / "a.wav", np.tile(speech, 4)).read_bytes()
    arguments = [*command, "detect", "-", "-o", tmp_path / "a.json"]
    with subprocess.Popen(arguments, stdin=subprocess.PIPE, stderr=subprocess.PIPE) as process:
        process.stdin.write(content[:-1000])  # Returns only once the command is reading.
        process.stdin.flush()
        process.send_signal(signal.SIGINT)
        assert process.wait(60) == -signal.SIGINT
        assert process.stderr.read() == b""
    assert [path.name for path in tmp_path.iterdir()] == ["a.wav"]


@contextmanager
def archive_under_way(command, folder):
    copy_sample(folder, *(f"in/{number}.opus" for number in range(50)))
    with psutil.Popen(
        [*command, "detect", "in", "-o", "out"], cwd=folder, stderr=subprocess.PIPE, text=True
    ) as process:
        while process.poll() is None and not (folder / "out/1.json").exists():
            time.sleep(0.01)
        yield process


@needs_workers
def test_a_crash_costs_one_file(command, tmp_path):
    with archive_under_way(command, tmp_path) as process:
        process.children()[0].kill()
        messages = process.stderr.read()
    assert messages.count("crashed or was killed") == 1 and messages.endswith("out: 49 written\n")
    assert process.returncode == 1


@needs_workers
def test_a_killed_run_leaves_no_process(command, tmp_path):
    with archive_under_way(command, tmp_path) as process:
        assert process.children()
        process.kill()
        assert process.stderr.read() == ""  # Returns once all that share the pipe have ended.


@pytest.mark.parametrize("jobs", ["1", "2"])
def test_several_files_give_what_each_gives_alone(run, tmp_path, jobs):
    copy_sample(tmp_path, "a.opus", "b.opus")
    options = "--format", "csv", "--labels", "um", "--threshold", "0.3"
    alone = [row for name in ("a.opus", "b.opus") for row in rows(run("detect", name, *options).stdout)]
    assert alone and rows(run("detect", "a.opus", "b.opus", "--jobs", jobs, *options).stdout) == alone


@pytest.mark.skipif(os.name != "posix", reason="sends a signal")
@pytest.mark.slow
def test_an_interrupted_archive_resumes(command, run, tmp_path):
    with archive_under_way(command, tmp_path) as process:
        process.send_signal(signal.SIGINT)
        assert process.stderr.read().endswith("fillerdet: interrupted\n")
    assert process.returncode == 130
    assert "already done" in run("detect", "in", "-o", "out").stderr
    results = [json.loads(path.read_text()) for path in (tmp_path / "out").glob("[!.]*")]
    assert len(results) == 50 and not list((tmp_path / "out").glob("*.partial"))


def test_cuda_works_or_says_what_to_install(run):
    import onnxruntime

    if "CUDAExecutionProvider" in onnxruntime.get_available_providers():
        assert "2 uh, 2 um" in run("detect", "--sample", "--device", "cuda").stdout
    else:
        assert "onnxruntime-gpu" in run("detect", "--sample", "--device", "cuda", status=1).stderr


def test_a_name_too_long_for_its_result_stops_no_other(run, tmp_path):
    (tmp_path / "in").mkdir()
    for name in ("a.opus", "b" * 250 + ".opus"):
        shutil.copy(SAMPLE, tmp_path / "in" / name)
    assert "1 written" in run("detect", "in", "-o", "out", "--format", "textgrid", status=1).stderr


def test_an_unreadable_subfolder_stops_no_other(tmp_path, monkeypatch):
    def scandir(path, real=os.scandir):
        if Path(path).name == "locked":
            raise PermissionError(13, "Permission denied", path)
        return real(path)

    (tmp_path / "locked").mkdir()
    (tmp_path / "a.wav").touch()
    monkeypatch.setattr(os, "scandir", scandir)
    problems = []
    assert recordings_in([str(tmp_path)], problems.append) == [str(tmp_path / "a.wav")]
    assert str(problems[0]).endswith("locked: permission denied")
