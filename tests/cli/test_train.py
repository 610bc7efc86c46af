import csv
import json
import os
import signal
import subprocess
import time

import numpy as np
import pytest
from safetensors.numpy import load_file

from fillerdet import SAMPLE, Model, detect
from fillerdet.methods.crnn.model import BUNDLED_MODEL
from tests.checks import assert_same_fillers
from tests.voices import RATE, talk, write_toy_corpus


@pytest.fixture(scope="module")
def toy(tmp_path_factory):
    return write_toy_corpus(tmp_path_factory.mktemp("toy"))


def curves(folder):
    return list(csv.DictReader((folder / "curves.csv").read_text().splitlines()))


def test_from_nothing_to_a_model_that_detects_and_is_evaluated(run, toy, tmp_path):
    done = run("train", toy, "-o", "model", "--from", "none", "--max-steps", 80)
    assert "whole recordings are held out" in done.stderr
    files = {"model.onnx", "weights.safetensors", "model.json", "curves.csv", "curves.png"}
    assert {path.name for path in (tmp_path / "model").iterdir()} == files
    samples, spans = talk(seed=99)
    found = detect(samples, RATE, model=tmp_path / "model").events
    assert [event.start for event in found] == pytest.approx([start for start, _, _ in spans], abs=0.1)

    report = json.loads(run("evaluate", toy, "--model", "model", "--json", "--plot", "curve.png").stdout)
    assert report["sources"]["all"]["f1 200ms"] > 0.9
    assert sum(band["events"] for band in report["reliability"]["filler"]) >= len(spans)
    assert (tmp_path / "curve.png").read_bytes().startswith(b"\x89PNG")
    assert "Confusion" in run("evaluate", toy, "--model", "model", "--split", "dev").stdout

    before = (tmp_path / "model/model.onnx").read_bytes()
    assert "--overwrite" in run("train", toy, "-o", "model", status=1).stderr
    assert (tmp_path / "model/model.onnx").read_bytes() == before


def test_fine_tuning_adds_a_class_and_keeps_the_rest(run, tmp_path, clean):
    corpus = write_toy_corpus(tmp_path / "toy", rename={"um": "eto"})
    done = run("train", corpus, "-o", "model", "--classes", "eto", "--max-steps", 3)
    assert done.stdout.splitlines()[0].split()[-2:] == ["before", "after"]
    assert Model(tmp_path / "model").settings.labels == ("uh", "um", "nonverbal", "eto")
    assert_same_fillers(detect(SAMPLE, model=tmp_path / "model").events, clean, within=0.06)
    assert "eto" in run("train", corpus, "-o", "again", "--from", "model", "--dry-run").stderr.splitlines()[0]


def test_retraining_moves_further_than_fine_tuning(run, toy, tmp_path):
    def distance(*options):
        run("train", toy, "-o", "model", "--max-steps", 3, "--overwrite", *options)
        before, after = (load_file(folder / "weights.safetensors") for folder in (BUNDLED_MODEL, tmp_path / "model"))
        return np.abs(after["merge.0.weight"] - before["merge.0.weight"]).mean()

    assert distance("--retrain") > 5 * distance()


def test_two_cpu_processes_stop_at_the_time_limit(run, toy, tmp_path):
    done = run("train", toy, "-o", "model", "--device", "cpu", "--devices", 2, "--max-minutes", 0.05, timeout=600)
    assert done.stdout.count("held-out F1") == 1
    assert float(curves(tmp_path / "model")[-1]["minutes"]) >= 0.05
    assert Model(tmp_path / "model").settings.labels == ("uh", "um", "nonverbal")


@pytest.mark.skipif(os.name != "posix", reason="sends signals")
@pytest.mark.parametrize("stop", ["SIGINT", "SIGKILL"])
def test_a_stopped_run_resumes(command, run, toy, tmp_path, stop):
    arguments = ["train", toy, "-o", tmp_path / "model", "--from", "none"]
    with subprocess.Popen([*command, *arguments], stderr=subprocess.PIPE, text=True, start_new_session=True) as process:
        while process.poll() is None and not (tmp_path / "model/unfinished-run/checkpoint.ckpt").exists():
            time.sleep(0.1)
        os.killpg(process.pid, getattr(signal, stop))
        assert "Traceback" not in process.stderr.read()
    assert process.returncode == {"SIGINT": 130, "SIGKILL": -9}[stop]

    assert "unfinished run" in run("train", toy, "-o", "model", status=1).stderr
    assert "Resuming" in run(*arguments, "--max-steps", 1).stderr
    assert int(curves(tmp_path / "model")[-1]["step"]) > 1
    assert not (tmp_path / "model/unfinished-run").exists()


def test_one_recording_cannot_be_split(run, tmp_path):
    corpus = write_toy_corpus(tmp_path / "toy", recordings=1)
    assert "at least two recordings" in run("train", corpus, "-o", "model", status=1).stderr


def test_fine_tuning_adapts_the_verifiers_head_and_keeps_its_encoder(run, tmp_path):
    corpus = write_toy_corpus(tmp_path / "toy", recordings=12)
    (corpus / "recordings.csv").write_text(
        "file,split\n" + "".join(f"talk{n}.wav,{'train' if n < 3 else 'dev'}\n" for n in range(12))
    )
    run("train", corpus, "-o", "model", "--max-steps", 10)
    before, after = Model(), Model(tmp_path / "model")
    assert after.graphs["encoder.onnx"] == before.graphs["encoder.onnx"]
    heads = [load_file(model.folder / "verifier.safetensors")["enter.weight"] for model in (before, after)]
    assert 0 < np.abs(heads[1] - heads[0]).max() < 0.01
    assert after.settings.verifier.fusion.weights != before.settings.verifier.fusion.weights
