import json
import shutil
from urllib.error import HTTPError
from urllib.request import Request, urlopen

import pytest
import soundfile
from playwright.sync_api import expect

from fillerdet import detect
from fillerdet.corpus.reader import read_corpus
from fillerdet.formats.review import read_review, review_path

expect.set_options(timeout=60_000)


def opened(page, url):
    page.goto(url)
    expect(page.locator("#status")).to_have_text("Saved")


def press(page, *keys):
    for key in keys:
        page.keyboard.press(key)
    expect(page.locator("#status")).to_have_text("Saved")


def stored(recording):
    return read_review(review_path(recording)).items


def test_decisions_by_keyboard_survive_a_kill(page, serve, recording, clean):
    process, url = serve(recording)
    opened(page, url)
    expect(page.locator("#recording")).to_have_text(recording.name)
    press(page, "a", "x", "1", "[", ".", ".", "ArrowDown", "x", "z")
    process.kill()
    items = stored(recording)
    assert [(item.label, item.status) for item in items] == [
        ("um", "accepted"),
        ("uh", "rejected"),
        ("uh", "accepted"),
        ("uh", "pending"),
    ]
    assert (items[2].start, items[2].end) == pytest.approx((clean[2].start - 0.02, clean[2].end + 0.04))

    page.keyboard.press("a")
    expect(page.locator("#status")).to_have_text("Not saved")
    other = page.context.browser.new_page()
    opened(other, serve(recording)[1])
    expect(other.locator("#counts")).to_have_text("1 to decide · 2 accepted · 1 rejected")
    other.close()


def test_least_certain_first_and_accept_all_above(page, serve, recording):
    opened(page, serve(recording)[1])
    confidences = sorted(item.confidence for item in stored(recording))
    page.fill("#above", str(confidences[1]))
    press(page, "Enter", "b", "s")
    assert [item.confidence for item in stored(recording) if item.status == "pending"] == confidences[:1]
    expect(page.locator("#list li").first).to_have_class("pending")
    press(page, "z")
    assert {item.status for item in stored(recording)} == {"pending"}


def test_dragging_an_edge_and_adding_fillers(page, serve, recording, clean):
    opened(page, serve(recording)[1])
    box = page.locator("#wave").bounding_box()

    def drag(from_seconds, to_seconds):
        page.mouse.move(box["x"] + box["width"] * from_seconds / 10, box["y"] + 80)
        page.mouse.down()
        page.mouse.move(box["x"] + box["width"] * to_seconds / 10, box["y"] + 80, steps=8)
        page.mouse.up()
        press(page)

    drag(clean[0].end - 0.02, clean[0].end + 0.28)
    assert stored(recording)[0].end == pytest.approx(clean[0].end + 0.3, abs=0.05)
    drag(8, 8.5)
    added = stored(recording)[2]
    assert (added.start, added.end, added.status) == (
        pytest.approx(8, abs=0.06),
        pytest.approx(8.5, abs=0.1),
        "accepted",
    )
    press(page, "n")
    assert len(stored(recording)) == 6
    press(page, "z", "z")
    assert len(stored(recording)) == 4


def test_playing_and_hearing_as_cut(page, serve, recording, clean, tmp_path):
    page.add_init_script(
        "const play = HTMLMediaElement.prototype.play; window.played = [];"
        "HTMLMediaElement.prototype.play = function () { played.push(this); return play.call(this); };"
    )
    opened(page, serve(recording)[1])
    page.keyboard.press("Space")
    page.wait_for_function(f"() => played[0]?.currentTime > {clean[0].start}")
    with page.expect_response("**/as-cut*") as answer:
        page.keyboard.press("c")
    page.wait_for_function("() => played.at(-1) !== played[0] && played.at(-1).currentTime > 0")
    with urlopen(answer.value.url) as sound:
        (tmp_path / "heard.wav").write_bytes(sound.read())
    heard = detect(tmp_path / "heard.wav")
    assert heard.events == () and heard.duration == pytest.approx(2.4, abs=0.2)


def test_exports_and_the_cut_follow_the_decisions(page, serve, recording, speech, run, tmp_path):
    opened(page, serve(recording)[1])
    press(page, "a", "x", "a", "x")
    with page.expect_download() as download:
        page.keyboard.press("e")
    download.value.save_as(tmp_path / "from-page.wav")
    assert [event.label for event in detect(tmp_path / "from-page.wav").events] == ["uh", "uh"]
    run("cut", recording, "-o", "from-command.wav")
    assert soundfile.info(tmp_path / "from-command.wav").frames == soundfile.info(tmp_path / "from-page.wav").frames

    page.select_option("#format", "audacity")
    with page.expect_download() as download:
        page.click("button.primary")
    assert download.value.path().read_text() == run("export", review_path(recording), "--format", "audacity").stdout
    assert download.value.path().read_text().count("\tum\n") == 2


def test_reviewed_recordings_are_a_corpus(page, serve, recording, clean, run, tmp_path):
    second = shutil.copy(recording, tmp_path / "second.wav")
    opened(page, serve(recording, second)[1])
    press(page, "a", "x")
    page.select_option("#recording", "second.wav")
    expect(page.locator("#counts")).to_contain_text("4 to decide")
    press(page, "a")
    corpus = read_corpus(tmp_path)
    spans = next(each.spans for each in corpus.recordings if each.path == recording)
    assert [span.label for span in spans] == ["unsure", "um", "unsure", "maybe:nonverbal", "unsure"]
    assert (spans[3].start, spans[3].end, corpus.labels) == (clean[1].start, clean[1].end, ("uh", "um"))
    assert "before" in run("train", ".", "-o", "model", "--max-steps", 1).stdout


def status_of(url, body=None, **headers):
    try:
        with urlopen(Request(url, body, {name.replace("_", "-"): value for name, value in headers.items()})) as answer:
            return answer.status
    except HTTPError as error:
        return error.code


def test_the_server_answers_only_its_own_page(serve, recording):
    url = serve(recording)[1]
    root = url.rsplit("/", 2)[0]
    assert url.startswith("http://127.0.0.1:") and status_of(f"{url}0/review") == 200
    before = review_path(recording).read_bytes()
    removal = json.dumps({"items": [], "removed": ["1"]}).encode()
    assert status_of(f"{root}/") == status_of(f"{root}/guess/0/review") == 403
    assert status_of(url, Host="other.example") == status_of(url, Sec_Fetch_Site="cross-site") == 403
    assert status_of(f"{url}0/decisions", removal, Origin="http://other.example") == 403
    assert {status_of(url + route) for route in ("../server.py", "%2e%2e/server.py", "1/review", "0/cut")} == {404}
    assert status_of(f"{url}0/decisions", b'{"items": [{"id": "1"}], "removed": []}') == 400
    assert status_of(f"{url}0/excerpt?start=0&end=1e9") == 422
    assert review_path(recording).read_bytes() == before


def test_a_review_of_another_recording_is_refused(serve, recording, speech, run):
    assert status_of(f"{serve(recording)[1]}0/review") == 200
    soundfile.write(recording, speech[:100_000], 16_000)
    for arguments in (["review", recording], ["cut", recording, "-o", "a.wav"], ["report", recording, "-o", "a.html"]):
        assert "is about a recording of" in run(*arguments, status=1).stderr
