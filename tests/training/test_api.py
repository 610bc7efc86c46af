"""`FillerModule` and `FillerDataModule` in a researcher's own `Trainer`."""

import csv
import re
from pathlib import Path

import pytest
import torch
from pytorch_lightning import Trainer
from pytorch_lightning.callbacks import EMAWeightAveraging, LearningRateMonitor, ModelCheckpoint
from pytorch_lightning.loggers import CSVLogger
from torch import nn

from fillerdet import SAMPLE, FillerdetError, LiveDetector, Model, detect
from fillerdet.training import FillerDataModule, FillerModule
from tests.checks import assert_same_fillers
from tests.voices import RATE, talk, write_toy_corpus

EXAMPLES = re.findall(r"```python\n(.*?)```", (Path(__file__).parents[2] / "docs/training.md").read_text(), re.DOTALL)


@pytest.fixture(autouse=True)
def in_own_folder(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    torch.manual_seed(0)


def trainer(**options):
    return Trainer(**{"logger": False, "enable_progress_bar": False, "enable_model_summary": False} | options)


def test_the_manuals_example_trains_logs_and_exports(run, tmp_path, clean):
    write_toy_corpus(tmp_path / "my-corpus")
    exec(EXAMPLES[0].replace("max_steps=500", "max_steps=2"), {})
    (row,) = (row for row in csv.DictReader(next(tmp_path.glob("logs/**/metrics.csv")).open()) if row["dev_f1"])
    assert 0 <= float(row["dev_average_precision"]) <= 1
    assert "2 uh, 2 um" in run("detect", "--sample", "--model", "my-model").stdout
    assert Model("my-model").settings.verifier
    assert_same_fillers(detect(SAMPLE, model="my-model").events, clean, within=0.06)


def test_a_network_of_ones_own_learns_detects_and_trains_further(run, toy_corpus):
    exec(EXAMPLES[1], names := {})
    data = FillerDataModule(toy_corpus, batch_size=4)
    trainer(max_steps=150).fit(module := names["module"], datamodule=data)
    module.export("mine")
    samples, spans = talk(seed=99)
    starts = pytest.approx([start for start, _, _ in spans], abs=0.1)
    assert [event.start for event in detect(samples, RATE, model="mine").events] == starts
    assert [event.start for event in LiveDetector(RATE, model="mine").listen([samples])] == starts

    assert (
        "from_pretrained(folder, network=" in run("train", toy_corpus, "-o", "more", "--from", "mine", status=1).stderr
    )
    again = FillerModule.from_pretrained("mine", network=type(module.network)()).eval()
    features = torch.randn(1, 20, 64)
    assert torch.equal(again(features), module.eval()(features))
    trainer(max_steps=1).fit(again.train(), datamodule=data)
    with pytest.raises(FillerdetError, match="holds a model"):
        again.export("mine")


def test_lightnings_callbacks_work_with_a_new_class(tmp_path):
    corpus = write_toy_corpus(tmp_path / "toy", rename={"um": "eto"})
    data = FillerDataModule(corpus, classes="eto", batch_size=2, steps_per_epoch=5)
    module, logger = FillerModule(), CSVLogger(tmp_path)
    best = ModelCheckpoint(monitor="dev_average_precision", mode="max")
    callbacks = [best, EMAWeightAveraging(decay=0.5), LearningRateMonitor("step")]
    trainer(max_epochs=2, logger=logger, callbacks=callbacks, log_every_n_steps=1).fit(module, datamodule=data)
    module.export("model", checkpoint=best.best_model_path)
    assert Model("model").settings.labels == ("uh", "eto")
    saved = torch.load(best.best_model_path)["state_dict"]["network.classify.bias"]
    assert torch.equal(module.network.classify.bias, saved)
    rows = list(csv.DictReader(Path(logger.log_dir, "metrics.csv").read_text().splitlines()))
    assert sum(bool(row["dev_f1"]) for row in rows) == 2
    rates = [float(row["lr-Muon/pg1"]) for row in rows if row["lr-Muon/pg1"]]
    assert rates[0] < max(rates) == pytest.approx(0.005) and rates[-1] == pytest.approx(0.005 * 0.1 / 0.7)


def test_a_network_of_the_wrong_shape_is_refused_before_training(toy_corpus):
    with pytest.raises(FillerdetError, match=r"\(1, 50, 3\), not \(1, 100, 4\).*uh, um"):
        trainer(max_steps=1).fit(FillerModule(nn.Linear(64, 4)), datamodule=FillerDataModule(toy_corpus))


def test_a_network_that_exports_for_one_length_only_is_named(toy_corpus):
    class FixedLength(nn.Linear):
        def forward(self, features):
            return super().forward(features.reshape(len(features), int(features.shape[1]) // 2, 128))

    module = FillerModule(FixedLength(128, 3))
    with pytest.warns(UserWarning, match="`export` will fail"):
        trainer(max_steps=1).fit(module, datamodule=FillerDataModule(toy_corpus, batch_size=2))
    with pytest.raises(FillerdetError, match="FixedLength does not export"):
        module.export("model")
    assert not Path("model").exists()


def test_the_data_module_serves_batches_without_a_trainer(toy_corpus):
    (data := FillerDataModule(toy_corpus, batch_size=3)).setup("fit")
    features, targets, _ = next(iter(data.train_dataloader()))
    assert (features.shape, targets.shape) == ((3, 500, 64), (3, 250))
    assert next(iter(data.val_dataloader())).features.shape[1] == 64


def test_an_untrained_copy_of_the_bundled_model_detects_as_it_does(clean):
    FillerModule.from_pretrained().export("copy")
    assert_same_fillers(detect(SAMPLE, model="copy").events, clean, within=0.03)
