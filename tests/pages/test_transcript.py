"""Editing by text in the review page."""

import base64
import io
import json
from urllib.request import urlopen

import numpy as np
import pysubs2
import pytest
import soundfile
from playwright.sync_api import expect

import fillerdet
from fillerdet.language.vocabulary import spelling
from fillerdet.review.exports import export_captions, export_cut
from fillerdet.review.playback import edited_part
from fillerdet.review.transcript import edit_words
from tests.pages.test_review import opened, press
from tests.spoken import raw_talk


@pytest.fixture
def talk(tmp_path, speech, words):
    return raw_talk(tmp_path / "talk.wav", speech, words)


def struck(page):
    return " ".join(page.locator("#transcript .struck").all_text_contents())


def select(page, first, last):
    start, end = (page.get_by_text(text, exact=True).first.bounding_box() for text in (first, last))
    page.mouse.move(start["x"] + 1, start["y"] + 8)
    page.mouse.down()
    page.mouse.move(end["x"] + end["width"] - 1, end["y"] + 8, steps=3)
    page.mouse.up()


def test_words_are_deleted_restored_and_undone_and_the_edit_follows(page, serve, talk, tmp_path):
    opened(page, serve(talk)[1])
    assert struck(page) == "um we tried the uh um uh"
    select(page, "microphone", "week,")
    press(page, "Delete")
    assert struck(page) == "um we tried the microphone last week, uh um uh"
    select(page, "last", "last")
    press(page, "Delete")
    assert struck(page) == "um we tried the microphone week, uh um uh"
    press(page, "z")
    page.reload()
    expect(page.locator("#transcript .struck")).to_have_count(10)

    page.select_option("#format", "cut-srt")
    with page.expect_download() as download:
        page.get_by_role("button", name="Export").click()
    fillerdet.edit(talk, tmp_path / "episode.wav")
    assert download.value.path().read_text() == (tmp_path / "episode.srt").read_text()
    assert "microphone" not in (tmp_path / "episode.srt").read_text()


def test_search_finds_a_phrase_everywhere_and_cuts_it(page, serve, talk):
    opened(page, serve(talk)[1])
    page.keyboard.press("/")
    page.keyboard.type("VOICE is")
    expect(page.locator("#matches")).to_have_text("2 found")
    page.get_by_role("button", name="Cut all").click()
    expect(page.locator("#transcript .struck")).to_have_count(11)
    press(page, "z")
    assert struck(page) == "um we tried the uh um uh"


def test_a_click_plays_from_the_word_and_skips_the_cuts(page, serve, talk):
    url = serve(talk)[1]
    opened(page, url)
    select(page, "sounded", "should,")
    press(page, "Delete")
    with page.expect_request("**/edited?*") as request:
        page.get_by_text("week,", exact=True).click()
    expect(page.locator("#transcript .playing")).to_have_text("again.")
    with urlopen(request.value.url) as answer:
        kept = json.load(answer)["kept"]
    assert kept[0][0] == pytest.approx(6.7, abs=0.3)
    assert not any(start < 12 < end for start, end in kept)


@pytest.mark.parametrize("seed", range(2))
def test_the_page_the_playback_and_the_exports_agree_after_any_edits(talk, tmp_path, seed):
    random = np.random.default_rng(seed)
    with fillerdet.open_review(talk) as server:
        (session,) = server.sessions.values()
        state = session.state()
        for step in range(12):
            before = {at for first, stop in state["struck"] for at in range(first, stop)}
            first, cut = int(random.integers(len(session.words))), bool(random.random() < 0.5)
            chosen = set(range(first, min(len(session.words), first + int(random.integers(1, 7)))))
            state = edit_words(session, [(first, max(chosen) + 1)], cut)["state"]
            gone = {at for first, stop in state["struck"] for at in range(first, stop)}
            assert gone == (before | chosen if cut else before - chosen)
            captions, _ = export_captions(session, state["revision"], "cut-srt", tmp_path / str(step))
            shown = [spelling(word) for cue in pysubs2.load(captions) for word in cue.plaintext.split()]
            left = [word for at, word in enumerate(session.words) if at not in gone]
            assert shown == [spelling(word.text) for word in left if word in session.spoken]
        exported = soundfile.read(export_cut(session, state["revision"], "remove", tmp_path / "cut")[0])[0]
        parts = [edited_part(session, 0)]
        while parts[-1]["kept"]:
            parts.append(edited_part(session, parts[-1]["end"]))
    played = np.concatenate([soundfile.read(io.BytesIO(base64.b64decode(part["wav"])))[0] for part in parts[:-1]])
    assert len(played) == pytest.approx(len(exported), abs=20)
    assert np.corrcoef(played[:16_000], exported[:16_000])[0, 1] > 0.99
    fillerdet.edit(talk, tmp_path / "episode.wav")
    assert soundfile.read(tmp_path / "episode.wav")[0] == pytest.approx(exported)
