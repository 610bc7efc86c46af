import csv
import json
import os
import signal
import subprocess
import sys
import time

import numpy as np
import pytest
import torch
from safetensors.numpy import load_file

from fillerdet import SAMPLE, Model, detect, evaluate, train
from fillerdet.methods.crnn.model import BUNDLED_MODEL
from tests.checks import assert_same_fillers
from tests.voices import RATE, talk, write_toy_corpus


def curves(folder):
    return list(csv.DictReader((folder / "curves.csv").read_text().splitlines()))


def test_from_nothing_to_a_model_that_detects_and_is_evaluated(run, toy_corpus, tmp_path):
    done = run("train", toy_corpus, "-o", "model", "--from", "none", "--max-steps", 80)
    assert "whole recordings are held out" in done.stderr
    files = {"model.onnx", "weights.safetensors", "model.json", "curves.csv", "curves.png"}
    assert {path.name for path in (tmp_path / "model").iterdir()} == files
    samples, spans = talk(seed=99)
    found = detect(samples, RATE, model=tmp_path / "model").events
    assert [event.start for event in found] == pytest.approx([start for start, _, _ in spans], abs=0.1)

    report = json.loads(run("evaluate", toy_corpus, "--model", "model", "--json", "--plot", "curve.png").stdout)
    assert report["sources"]["all"]["f1 200ms"] > 0.9
    assert sum(band["events"] for band in report["reliability"]["filler"]) >= len(spans)
    assert (tmp_path / "curve.png").read_bytes().startswith(b"\x89PNG")
    assert "Confusion" in run("evaluate", toy_corpus, "--model", "model", "--split", "dev").stdout

    before = (tmp_path / "model/model.onnx").read_bytes()
    assert "--overwrite" in run("train", toy_corpus, "-o", "model", status=1).stderr
    assert (tmp_path / "model/model.onnx").read_bytes() == before


def test_fine_tuning_adds_a_class_and_keeps_the_rest(run, tmp_path, clean):
    corpus = write_toy_corpus(tmp_path / "toy", rename={"um": "eto"})
    done = run("train", corpus, "-o", "model", "--classes", "eto", "--max-steps", 3)
    assert done.stdout.splitlines()[0].split()[-2:] == ["before", "after"]
    assert Model(tmp_path / "model").settings.labels == ("uh", "um", "nonverbal", "eto")
    assert_same_fillers(detect(SAMPLE, model=tmp_path / "model").events, clean, within=0.06)
    assert "eto" in run("train", corpus, "-o", "again", "--from", "model", "--dry-run").stderr.splitlines()[0]


def test_retraining_moves_further_than_fine_tuning(toy_corpus, tmp_path):
    def distance(**options):
        train(toy_corpus, tmp_path, max_steps=3, batch_size=2, workers=0, overwrite=True, **options)
        before, after = (load_file(folder / "weights.safetensors") for folder in (BUNDLED_MODEL, tmp_path))
        return np.abs(after["merge.0.weight"] - before["merge.0.weight"]).mean()

    assert distance(retrain=True) > 5 * distance()


def test_two_cpu_processes_stop_at_the_time_limit(run, toy_corpus, tmp_path):
    done = run(
        "train", toy_corpus, "-o", "model", "--device", "cpu", "--devices", 2, "--max-minutes", 0.05, timeout=600
    )
    assert done.stdout.count("held-out F1") == 1
    assert float(curves(tmp_path / "model")[-1]["minutes"]) >= 0.05
    assert Model(tmp_path / "model").settings.labels == ("uh", "um", "nonverbal")


@pytest.mark.skipif(os.name != "posix", reason="sends signals")
@pytest.mark.parametrize("stop", ["SIGINT", "SIGKILL"])
def test_a_stopped_run_resumes(run, toy_corpus, tmp_path, stop):
    arguments = ["train", toy_corpus, "-o", tmp_path / "model", "--from", "none"]
    hurried = (
        "import fillerdet.cli, fillerdet.training.fillers.fit as fit; fit.CHECKPOINT_SECONDS = 1; fillerdet.cli.main()"
    )
    checkpoint = tmp_path / "model/unfinished-run/checkpoints/latest.ckpt"
    started = [sys.executable, "-c", hurried, *arguments]
    with subprocess.Popen(started, stderr=subprocess.PIPE, text=True, start_new_session=True) as process:
        while process.poll() is None and not checkpoint.exists():
            time.sleep(0.1)
        os.killpg(process.pid, getattr(signal, stop))
        assert "Traceback" not in process.stderr.read()
    assert process.returncode == {"SIGINT": 130, "SIGKILL": -9}[stop]

    assert "unfinished run" in run("train", toy_corpus, "-o", "model", status=1).stderr
    steps = torch.load(checkpoint)["global_step"]
    assert "Resuming" in run(*arguments, "--max-steps", steps + 1).stderr
    assert int(curves(tmp_path / "model")[-1]["step"]) == steps + 1
    assert not (tmp_path / "model/unfinished-run").exists()


@pytest.mark.parametrize(
    ("options", "cause"),
    [
        (["--task", "hesitation", "--from", "none"], "--from needs --task fillers or text"),
        (["--task", "hesitation", "--max-minutes", 1], "--max-minutes needs"),
        (["--task", "hesitation", "--seed", 0], "--seed needs"),
        (["--task", "text", "--retrain"], "--retrain needs --task fillers"),
        (["--task", "text", "--rewrite", "--from", "none"], "cannot start --from none"),
        (["--rewrite"], "--rewrite needs --task text"),
    ],
)
def test_a_task_refuses_an_option_that_it_would_ignore(run, toy_corpus, tmp_path, options, cause):
    assert cause in run("train", toy_corpus, "-o", "model", *options, status=1).stderr
    assert not (tmp_path / "model").exists()


@pytest.mark.parametrize("task", ["fillers", "text"])
def test_a_seed_decides_the_weights(toy_corpus, tmp_path, task):
    (pairs := tmp_path / "pairs.tsv").write_text("verbatim\tclean\n" + "So we we went home.\tSo we went home.\n" * 9)

    def graph(seed):
        options = {"task": task, "max_steps": 2, "batch_size": 2, "workers": 0, "overwrite": True, "seed": seed}
        train(pairs if task == "text" else toy_corpus, tmp_path / "model", **options)
        return (tmp_path / "model/model.onnx").read_bytes()

    assert graph(1) == graph(1) != graph(2)


def test_one_recording_cannot_be_split(run, tmp_path):
    corpus = write_toy_corpus(tmp_path / "toy", recordings=1)
    assert "at least two recordings" in run("train", corpus, "-o", "model", status=1).stderr


def test_fine_tuning_adapts_the_verifiers_head_and_keeps_its_encoder(tmp_path):
    corpus = write_toy_corpus(tmp_path / "toy", recordings=12)
    (corpus / "recordings.csv").write_text(
        "file,split\n" + "".join(f"talk{n}.wav,{'train' if n < 3 else 'dev'}\n" for n in range(12))
    )
    train(corpus, tmp_path / "model", max_steps=10, batch_size=4, workers=0)
    before, after = Model(), Model(tmp_path / "model")
    assert after.graphs["encoder.onnx"] == before.graphs["encoder.onnx"]
    heads = [load_file(model.folder / "verifier.safetensors")["enter.weight"] for model in (before, after)]
    assert 0 < np.abs(heads[1] - heads[0]).max() < 0.01
    assert after.settings.verifier.fusion.weights != before.settings.verifier.fusion.weights


def test_train_and_evaluate_hold_out_the_same_recordings(toy_corpus, tmp_path):
    corpus, notes = toy_corpus, []
    result = train(corpus, tmp_path / "model", max_steps=1, batch_size=2, workers=0)
    report = evaluate(corpus, model=result.folder, on_note=notes.append)
    assert report["classes"]["filler"]["events"] == result.gains["filler"].events == 6
    evaluate(corpus, model=result.folder, split="all", on_note=notes.append)
    assert "did not train on: 1 recordings" in notes[1] and "trained on 3 of them" in notes[-1]
