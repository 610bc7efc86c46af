import json
import shutil
from itertools import product

import pysubs2
import pytest

from fillerdet import FillerdetError, LiveCleaner, clean, evaluate, train

SAID, MEANT = "How many goats are in the yard, no, ducks?", "How many ducks are in the yard?"


@pytest.fixture(scope="module")
def pairs(tmp_path_factory):
    things = ["cars", "books", "people", "trees", "boats", "chairs"]
    rows = [
        f"How many {wrong} are in the {place}, no, {right}?\tHow many {right} are in the {place}?\n"
        for wrong, right, place in product(things, things, ["town", "room", "park"])
        if wrong != right
    ]
    (path := tmp_path_factory.mktemp("pairs") / "pairs.tsv").write_text("verbatim\tclean\n" + "".join(rows))
    return path


@pytest.fixture(scope="module")
def result(pairs):
    return train(pairs, pairs.parent / "model", task="text", rewrite=True, max_steps=15)


def test_it_moves_words_which_the_tagger_cannot(result, pairs):
    assert clean(SAID) != MEANT
    cleaned = clean(f"{SAID} It is fine.", model=result.folder)
    assert cleaned == f"{MEANT} It is fine."
    assert [word.word for word in cleaned.removed] == ["goats", "no,"]
    assert result.gains["exact"].after > 0.8 > result.gains["exact"].before
    assert evaluate(pairs, task="text", model=result.folder)["sources"]["pairs"]["exact"] == result.gains["exact"].after


def test_subtitles_keep_their_times(result, tmp_path):
    first, _, second = SAID.partition(" the ")
    (tmp_path / "a.srt").write_text(
        f"1\n00:00:01,000 --> 00:00:02,000\n{first}\n\n2\n00:00:02,000 --> 00:00:03,000\nthe {second}\n"
    )
    cues = pysubs2.SSAFile.from_string(clean(tmp_path / "a.srt", model=result.folder))
    assert ([cue.start for cue in cues], " ".join(cue.text for cue in cues)) == ([1000, 2000], MEANT)


def test_with_some_labels_nothing_moves(result):
    assert clean(f"Um, h{SAID[1:]}", model=result.folder, labels="filler") == SAID


def test_the_tagger_takes_over_where_it_is_unsure_or_cannot_read(result, tmp_path):
    unreadable = "We saw 东京 and and 北京."
    assert clean(unreadable, model=result.folder) == clean(unreadable) != unreadable
    (tmp_path / "network").symlink_to(result.folder / "network")
    stored = {"format": "fillerdet-rewriter", "version": 1, "language": "en", "least_chance": 1.1}
    (tmp_path / "model.json").write_text(json.dumps(stored))
    assert clean(SAID, model=tmp_path) == clean(SAID)


def test_a_damaged_one_is_named(result, tmp_path):
    shutil.copytree(result.folder, tmp_path / "m", ignore=shutil.ignore_patterns("*.safetensors"))
    (tmp_path / "m/network/model.safetensors").write_bytes(b"half a file")
    with pytest.raises(FillerdetError, match="not a model"):
        clean(SAID, model=tmp_path / "m")


def test_it_is_refused_where_it_cannot_work(result, pairs, tmp_path):
    with pytest.raises(FillerdetError, match="is a rewriter"):
        LiveCleaner(model=result.folder)
    with pytest.raises(FillerdetError, match="needs --task text"):
        train(pairs, tmp_path, rewrite=True)
    with pytest.raises(FillerdetError, match="holds a model"):
        train(pairs, result.folder, task="text", rewrite=True)
    (tmp_path / "network").mkdir()
    with pytest.raises(FillerdetError, match="would be replaced"):
        train(pairs, tmp_path, task="text", rewrite=True, overwrite=True)
