import io
import json
import pickle
import pydoc
import shutil
from pathlib import Path

import matplotlib
import numpy as np
import pandas
import pytest
import soundfile
from click.testing import CliRunner

import fillerdet
from fillerdet import SAMPLE, LiveDetector, Model, detect
from fillerdet.cli import commands
from fillerdet.core.errors import FillerdetError
from fillerdet.methods.crnn.model import BUNDLED_MODEL

matplotlib.use("agg")


def test_bytes_and_open_files(clean):
    with SAMPLE.open("rb") as file:
        assert detect(file).events == detect(SAMPLE.read_bytes()).events == detect(SAMPLE).events
        assert not file.closed
    assert len(clean) == len(detect(io.BytesIO(SAMPLE.read_bytes())).events)


def test_a_result_comes_back_as_it_went(tmp_path):
    detection = detect(SAMPLE, labels="all")
    fillerdet.export(detection, tmp_path / "a.json")
    assert fillerdet.load(tmp_path / "a.json") == [detection]
    assert fillerdet.export(detection, format="csv").startswith("file,start,end,label,confidence\n")
    with pytest.raises(FillerdetError, match="--overwrite"):
        fillerdet.export(detection, tmp_path / "a.json")


def test_a_cut_gives_its_edits_and_a_map_of_times(tmp_path, clean):
    result = fillerdet.cut(SAMPLE, tmp_path / "cut.wav", events=detect(SAMPLE), protect=[(6, 8)])
    assert [(edit.label, edit.action) for edit in result.edits] == [
        ("um", "removed"),
        ("um", "removed"),
        ("uh", "removed"),
    ]
    assert [(edit.start, edit.reason) for edit in result.kept] == [
        (clean[1].start, "in a protected or rejected stretch")
    ]
    (left,) = detect(result.outputs[0]).events
    assert result.time_map(clean[1].start) == pytest.approx(left.start, abs=0.04)
    assert soundfile.info(result.outputs[0]).duration == pytest.approx(
        detect(SAMPLE).duration - result.seconds_removed, abs=0.002
    )


def test_frame_scores_and_the_confusion_matrix_are_rows_for_pandas(toy_corpus, speech):
    scores = detect(speech, 16_000, scores=True).scores
    table = pandas.DataFrame(scores.to_records())
    assert (list(table), table.time[1]) == (["time", "uh", "um", "nonverbal"], 0.03)
    assert np.array_equal(table.um, scores.values[:, 1])
    confusion = fillerdet.evaluate(toy_corpus, method="crnn")["confusion"]
    counts = pandas.DataFrame(confusion.to_records()).pivot(index="reference", columns="found", values="count")
    assert counts.to_dict("index") == json.loads(json.dumps(confusion))
    assert counts.loc[["uh", "um"]].sum(axis=1).tolist() == [12, 12]


def test_an_event_unpacks_and_lists_only_its_documented_fields(clean):
    start, end, label, confidence, *words_and_speaker = clean[0]
    assert (fillerdet.Event(start, end, label, confidence), words_and_speaker) == (clean[0], [None] * 4)
    assert list(detect(SAMPLE).to_records()[0]) == (
        "file start end label confidence before after speaker text duration".split()
    )


def test_scores_records_and_the_plot(speech, clean):
    detection = detect(speech, 16_000, scores=True)
    times, values = detection.scores.times, detection.scores.values
    assert values.shape == (-(-len(speech) // 320), 3)
    assert values[(clean[0].start < times) & (times < clean[0].end), detection.scores.labels.index("um")].mean() > 0.5
    assert [record["start"] for record in detection.to_records()] == [event.start for event in clean]
    spectrogram, scores = detection.plot(0, 8, audio=speech).axes
    assert ([text.get_text() for text in spectrogram.texts], len(scores.lines)) == (["um", "uh"], 3)


def test_a_model_is_pickled_without_its_folder(tmp_path, clean, speech):
    folder = shutil.copytree(BUNDLED_MODEL, tmp_path / "model")
    pickled = pickle.dumps(Model(folder))
    shutil.rmtree(folder)
    assert detect(speech, 16_000, model=pickle.loads(pickled)).events == clean


def test_its_names_show():
    assert {"detect", "load", "export", "cut", "stats", "evaluate", "train", "Model"} <= set(dir(fillerdet))
    assert "Take the fillers out" in pydoc.render_doc(fillerdet)
    assert (Path(fillerdet.__file__).parent / "py.typed").exists()


@pytest.mark.parametrize(
    ("call", "cause"),
    [
        (lambda: detect((np.zeros(100), 16_000)), "apart"),
        (lambda: detect(np.full(100, np.nan), 16_000), "NaN"),
        (lambda: detect(np.zeros(100), "16000"), "must be numbers"),
        (lambda: detect(b"no sound"), "not audio"),
        (lambda: detect(io.StringIO("")), "binary"),
        (lambda: detect(SAMPLE, model=3), "a folder or a Model"),
        (lambda: detect(SAMPLE, transcript=[3]), "no words with times"),
        (lambda: LiveDetector(16_000).feed(bytes(640)), "frombuffer"),
        (lambda: fillerdet.cut(np.zeros(100), "a.wav"), "a path"),
        (lambda: fillerdet.cut(SAMPLE, dry_run=True, lables="um"), "no option named lables"),
        (lambda: fillerdet.cut(SAMPLE, dry_run=True, protect=[3]), "pairs"),
        (lambda: fillerdet.export([3]), "nothing to export"),
        (lambda: fillerdet.load("gone.json"), "no such file"),
    ],
)
def test_a_wrong_argument_names_its_cause(call, cause):
    with pytest.raises(FillerdetError, match=cause):
        call()


@pytest.mark.parametrize("name", sorted(commands.commands))
def test_each_commands_help_ends_with_examples(name):
    assert (
        CliRunner().invoke(commands, [name, "--help"]).output.splitlines()[-1].strip().startswith(f"fillerdet {name} ")
    )
