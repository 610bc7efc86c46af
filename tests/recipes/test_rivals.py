"""The tagger's rivals each train on tiny data, and give the figures that `compare` prints."""

import pytest
import torch

from experiments.cleaning import compare, noisy_channel, parsing, style_transfer, taggers, translation
from experiments.cleaning.task import Task
from fillerdet import train
from tests.recipes.data import write_text_data


@pytest.fixture
def task(tmp_path, monkeypatch):
    write_text_data(tmp_path / "text")
    (tmp_path / "work").mkdir()
    torch.manual_seed(0)
    monkeypatch.setattr(noisy_channel, "TUNING_TEXTS", 10)
    monkeypatch.setattr(parsing, "STEPS", {"en": 2})
    monkeypatch.setattr(style_transfer, "STEPS", {"en": 2})
    monkeypatch.setattr(style_transfer, "FIRST_STEPS", 1)
    monkeypatch.setattr(translation, "STEPS", {"en": 1})
    monkeypatch.setattr(translation, "MASS_STEPS", {"en": 1})
    monkeypatch.setattr("fillerdet.training.text.rewriter.BATCH_PIECES", 50)
    monkeypatch.setattr(taggers, "SMALL_STEPS", 2)
    monkeypatch.setattr(taggers, "PRACTICE_TEXTS", 20)
    small = {"max_steps": 2, "encoder": "sentence-transformers/all-MiniLM-L6-v2"}
    monkeypatch.setattr("fillerdet.train", lambda *paths, **options: train(*paths, **options, **small))
    return Task(tmp_path / "text", tmp_path / "work", "en")


def test_the_noisy_channel_learns_to_delete_a_repeat(task):
    method = noisy_channel.noisy_channel(task)
    assert (
        method.clean(["They took the uh the small house last week.".split()])[0].text
        == "They took the small house last week."
    )
    assert compare.figures_of(method, task, "dev")["meeting"] == 1


@pytest.mark.parametrize("name", ["parser", "mass", "style", "no-labels", "tagger", "shrunk"])
def test_a_rival_labels_each_word_and_adds_none(task, name):
    method = style_transfer.style_transfer(task, pair_count=5) if name == "style" else compare.METHODS[name](task)
    words = "We sold my uh my red boat last week.".split()
    (result,) = method.clean([words])
    assert len(result.labels) == len(words) and method.megabytes > 0
    assert {word.lower().strip(".") for word in result.text.split()} <= {word.lower().strip(".") for word in words}
