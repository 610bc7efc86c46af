import json

import numpy as np
from playwright.sync_api import expect

import fillerdet
from tests.media import encode


def test_one_key_rates_and_the_ratings_are_a_corpus(page, serve, tmp_path, speech):
    recording = encode(tmp_path / "<b>talk.wav", np.tile(speech, 3))
    stored = tmp_path / "<b>talk.wav.ratings.json"
    process, url = serve(recording, "--task", "hesitation")
    page.goto(url)
    expect(page.locator("#current")).to_have_text("<b>talk.wav")
    page.wait_for_function("() => document.querySelector('audio').duration > 0.5")
    for count, key in enumerate("1726354172", start=1):
        page.keyboard.press(key)
        expect(page.locator("#status")).to_contain_text(f"{count} of", timeout=30_000)
        assert json.loads(stored.read_text())["ratings"][-1]["rating"] == int(key) - 4
    expect(page.locator("#learning")).to_contain_text("off by")
    page.keyboard.press("z")
    expect(page.locator("#status")).to_contain_text("9 of")

    process.terminate()
    process.wait()
    page.keyboard.press("4")
    expect(page.locator("#error")).to_contain_text("no longer running")
    page.goto(serve(recording, "--task", "hesitation")[1])
    expect(page.locator("#status")).to_contain_text("9 of")
    assert fillerdet.train(tmp_path, tmp_path / "model", task="hesitation").figures["stretches"] == 2


def test_ratings_are_refused_once_their_recording_is_edited(page, serve, run, tmp_path, speech):
    page.goto(serve(encode(tmp_path / "talk.wav", speech), "--task", "hesitation")[1])
    page.get_by_role("button", name="Agree with").click()
    expect(page.locator("#status")).to_contain_text("1 of")
    encode(tmp_path / "talk.wav", np.roll(speech, 20_000))
    assert "has been edited" in run("review", "talk.wav", "--task", "hesitation", "--no-browser", status=1).stderr
