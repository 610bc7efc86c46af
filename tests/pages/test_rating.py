import json

import numpy as np
from playwright.sync_api import expect

import fillerdet
from tests.media import encode


def heard(page):
    expect(page.locator("body")).to_have_attribute("aria-busy", "false")
    page.get_by_role("button", name="Play").click()
    page.wait_for_function("() => document.querySelector('audio').currentTime > 0.5")
    return page


def rated(page, count):
    expect(page.locator("#status")).to_contain_text(f"{count} of")
    expect(page.locator("body")).to_have_attribute("aria-busy", "false")


def ratings_in(path):
    return sorted(row["rating"] for row in json.loads(path.read_text())["ratings"])


def test_two_tabs_a_double_click_and_a_skip_lose_and_invent_no_rating(page, serve, tmp_path, speech):
    url, other = (
        serve(encode(tmp_path / "talk.wav", np.tile(speech, 2)), "--task", "hesitation")[1],
        page.context.browser.new_page(),
    )
    stored = tmp_path / "talk.wav.ratings.json"
    for tab in (page, other):
        tab.goto(url)
        rated(tab, 0)
    heard(page).locator("#scale button").first.dblclick(delay=60)
    rated(page, 1)
    page.evaluate("document.querySelector('audio').load()")
    page.keyboard.press("2")
    heard(other).keyboard.press("7")
    rated(other, 2)
    assert ratings_in(stored) == [-3, 3]
    skipped = page.inner_text("#details")
    page.keyboard.press("s")
    rated(page, 2)
    page.keyboard.press("z")
    expect(page.locator("#details")).to_have_text(skipped)
    rated(page, 2)
    page.keyboard.press("z")
    rated(page, 1)
    assert ratings_in(stored) == [3]
    other.close()


def test_a_rating_that_another_tab_has_changed_is_left(tmp_path, speech):
    with fillerdet.open_review(encode(tmp_path / "talk.wav", speech), task="hesitation") as server:
        first, second = ({"id": "1", "rating": rating} for rating in (0, 2))
        assert server.session.decide([{"before": None, "after": first}], "a")["made"]
        for change in ({"before": None, "after": second}, {"before": second, "after": None}):
            assert server.session.decide([change], "b")["refused"] == 1
    assert ratings_in(tmp_path / "talk.wav.ratings.json") == [0]


def test_one_key_rates_and_the_ratings_are_a_corpus(page, serve, tmp_path, speech):
    recording = encode(tmp_path / "<b>talk.wav", np.tile(speech, 3))
    stored = tmp_path / "<b>talk.wav.ratings.json"
    process, url = serve(recording, "--task", "hesitation")
    page.goto(url)
    expect(page.locator("#current")).to_have_text("<b>talk.wav")
    for count, key in enumerate("1726354172", start=1):
        heard(page).keyboard.press(key)
        expect(page.locator("#status")).to_contain_text(f"{count} of", timeout=30_000)
        assert json.loads(stored.read_text())["ratings"][-1]["rating"] == int(key) - 4
    expect(page.locator("#learning")).to_contain_text("off by")
    page.keyboard.press("z")
    expect(page.locator("#status")).to_contain_text("9 of")

    process.terminate()
    process.wait()
    page.keyboard.press("s")
    expect(page.locator("#error")).to_contain_text("no longer running")
    page.goto(serve(recording, "--task", "hesitation")[1])
    expect(page.locator("#status")).to_contain_text("9 of")
    assert fillerdet.train(tmp_path, tmp_path / "model", task="hesitation").figures["stretches"] == 2


def test_ratings_are_refused_once_their_recording_is_edited(page, serve, run, tmp_path, speech):
    page.goto(serve(encode(tmp_path / "talk.wav", speech), "--task", "hesitation")[1])
    heard(page).get_by_role("button", name="Agree with").click()
    expect(page.locator("#status")).to_contain_text("1 of")
    encode(tmp_path / "talk.wav", np.roll(speech, 20_000))
    assert "has been edited" in run("review", "talk.wav", "--task", "hesitation", "--no-browser", status=1).stderr
