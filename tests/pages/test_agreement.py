"""The review's list, its stored file, its labels and its cut agree, whatever a person does."""

import csv
from zipfile import ZipFile

import numpy as np
import pytest
import soundfile

import fillerdet
from fillerdet.core.intervals import Interval, bounds, gaps, total_duration
from fillerdet.review.exports import export_cut, export_labels
from fillerdet.review.items import DECIDED
from tests.conversations import interrupt, recorded, saved, turns
from tests.media import encode
from tests.spoken import stumbled


class Page:
    """Sends what the page sends."""

    def __init__(self, server):
        (self.session,) = server.sessions.values()
        self.state, self.history = self.session.state(), []

    @property
    def items(self):
        return self.state["items"]

    def send(self, changes):
        answer = self.session.decide(changes)
        assert not answer["refused"]
        self.state = answer["state"]
        return answer["made"]

    def change(self, item, **changes):
        finals = {f"{edge}_is_final": True for edge in ("start", "end") if edge in changes}
        after = (item or {"label": "um", "confidence": 1}) | {"status": "accepted"} | finals | changes
        self.history.append(self.send([{"before": item, "after": after}]))

    def undo(self):
        self.send([{"before": change["after"], "after": change["before"]} for change in self.history.pop()])

    def act(self, random):
        item, duration = self.items[random.integers(len(self.items))], self.state["duration"]
        later = [other for other in self.items if other["start"] > item["end"]]
        start = round(float(np.clip(item["start"] + random.uniform(-0.4, 0.6), 0, duration - 0.6)), 3)
        match random.choice(["accept", "reject", "reject", "label", "touch", "move", "add", "add", "force", "undo"]):
            case "accept":
                self.change(item)
            case "reject":
                self.change(item, status="rejected")
            case "label":
                self.change(item, label=str(random.choice(["uh", "um", "nonverbal"])))
            case "touch" if later:
                self.change(item, end=round(later[0]["start"] + random.choice([0, 0.02, 0.4]), 3))
            case "move":
                self.change(item, start=start, end=round(start + 0.3, 3))
            case "add":
                self.change(None, start=start, end=round(start + 0.5, 3))
            case "force" if item["outcome"].get("canForce"):
                self.change(item, is_forced=True)
            case "undo" if self.history:
                self.undo()


def check_agreement(page, paths, folder, **options):
    session, items = page.session, page.items
    stored = session.stored_items()
    assert all(stored[item["id"]][field] == item[field] for item in items for field in DECIDED)
    assert {key for key, item in stored.items() if len(paths) == 1 or item["status"] != "pending"} <= {
        item["id"] for item in items
    }
    with export_labels(session, page.state["revision"], "csv", folder)[0].open() as file:
        labels = sorted((float(row["start"]), float(row["end"]), row["label"]) for row in csv.DictReader(file))
    live = [item for item in items if item["status"] != "rejected"]
    assert labels == sorted((item["start"], item["end"], item["label"]) for item in live)

    silenced = [Interval(*part) for part in page.state["silenced"]]
    going = [
        Interval(item["outcome"]["start"], item["outcome"]["end"])
        for item in live
        if item["outcome"]["action"] != "kept"
    ]
    accepted = [Interval(item["start"], item["end"]) for item in items if item["status"] == "accepted"]
    rejected = [Interval(item["start"], item["end"]) for item in items if item["status"] == "rejected"]
    for part in going:
        assert total_duration(gaps([*silenced, *rejected], part)) < 0.01
    for part in (left for span in rejected for left in gaps(accepted, span)):
        assert all(part.overlap(gone) < 0.015 for gone in silenced)

    # The command detects anew, and must come to the same cut.
    result = fillerdet.cut(paths, dry_run=True, **options)
    assert sorted(map(bounds, result.edits)) == sorted(map(bounds, going))
    assert result.seconds_removed == pytest.approx(page.state["secondsRemoved"], abs=1e-3)
    exported = export_cut(session, page.state["revision"], "remove", folder)[0]
    with ZipFile(exported).open("host-cut.wav") if len(paths) > 1 else exported.open("rb") as file:
        assert soundfile.info(file).duration == pytest.approx(result.seconds - result.seconds_removed, abs=0.002)


@pytest.mark.slow
@pytest.mark.parametrize("kind", ["one track", "a repeat", "two tracks"])
def test_after_any_actions(tmp_path, speech, clean, words, transcript, kind):
    samples, said = stumbled(speech, words)
    options = (
        {"transcript": transcript(said), "listener": "none", "labels": "uh,um,repeat,nonverbal"}
        if kind == "a repeat"
        else {}
    )
    if kind == "two tracks":
        interrupt(tracks := turns(speech), clean[0], speech)
        paths = saved(tmp_path, recorded(tracks, 12))
    else:
        paths = [encode(tmp_path / "talk.wav", samples)]
    random = np.random.default_rng(0)
    with fillerdet.open_review(paths, **options) as server:
        page = Page(server)
        first = page.items
        for step in range(12):
            page.act(random)
            check_agreement(page, paths, tmp_path / str(step), **options)
        while page.history:
            page.undo()
        assert page.items == first


@pytest.fixture
def page_of(tmp_path, speech):
    with fillerdet.open_review(path := encode(tmp_path / "talk.wav", speech)) as server:
        yield Page(server), [path]


def test_a_filler_stays_listed_when_its_neighbour_reaches_into_it(page_of, tmp_path):
    page, paths = page_of
    page.change(page.items[0], end=page.items[1]["end"] - 0.05)
    assert [item["outcome"]["action"] for item in page.items] == ["removed"] * 4
    check_agreement(page, paths, tmp_path / "out")


def test_a_filler_that_is_drawn_over_another_is_that_one(page_of, tmp_path):
    page, paths = page_of
    page.change(first := page.items[0])
    page.change(None, start=first["start"] + 0.1, end=first["end"] + 0.1)
    assert [len(page.items), page.items[0]["start"], page.items[0]["end"]] == [4, first["start"], first["end"] + 0.1]
    page.change(page.items[0], status="rejected")
    assert page.state["silenced"][0][0] > first["end"] + 1
    check_agreement(page, paths, tmp_path / "out")


def test_a_repeat_is_cut_alike_without_its_transcript(tmp_path, speech, words, transcript):
    samples, said = stumbled(speech, words)
    path = encode(tmp_path / "talk.wav", samples)
    with fillerdet.open_review(path, transcript=transcript(said), listener="none", labels="uh,um,repeat") as server:
        page = Page(server)
        page.change(next(item for item in page.items if item["label"] == "repeat"))
    (repeat,) = (item for item in page.items if item["label"] == "repeat")
    with fillerdet.open_review(path) as server:
        assert Page(server).state["silenced"] == page.state["silenced"]
    (edit,) = (edit for edit in fillerdet.cut(path, dry_run=True).edits if edit.label == "repeat")
    assert bounds(edit) == (repeat["outcome"]["start"], repeat["outcome"]["end"]) != (repeat["start"], repeat["end"])
