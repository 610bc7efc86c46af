import json
import shutil
from functools import partial
from urllib.error import HTTPError
from urllib.request import Request, urlopen
from zipfile import ZipFile

import numpy as np
import pytest
import soundfile
from playwright.sync_api import expect

import fillerdet
from fillerdet import detect, train
from fillerdet.core.intervals import bounds
from fillerdet.corpus.reader import read_corpus
from fillerdet.formats.stored.review import read_review, review_path
from tests.conversations import interrupt, recorded, saved, turns
from tests.media import encode

expect.set_options(timeout=60_000)


def opened(page, url):
    page.goto(url)
    expect(page.locator("#status")).to_have_text("Saved")


def press(page, *keys):
    for key in keys:
        page.keyboard.press(key)
    expect(page.locator("body")).not_to_have_attribute("aria-busy", "true")
    expect(page.locator("#status")).to_have_text("Saved")


def drag(page, from_seconds, to_seconds):
    box = page.locator("#wave").bounding_box()
    page.mouse.move(box["x"] + box["width"] * from_seconds / 10, box["y"] + 80)
    page.mouse.down()
    page.mouse.move(box["x"] + box["width"] * to_seconds / 10, box["y"] + 80, steps=8)
    page.mouse.up()
    press(page)


def state_of(url):
    with urlopen(f"{url}0/review") as answer:
        return json.load(answer)


def shown_edges(url):
    return [(item["start"], item["end"]) for item in state_of(url)["items"]]


def exported(page, path):
    with page.expect_download() as download:
        page.keyboard.press("e")
    download.value.save_as(path)
    return path


def stored(recording):
    return read_review(review_path(recording)).events


def test_decisions_by_keyboard_survive_a_kill(page, serve, recording, clean):
    process, url = serve(recording)
    opened(page, url)
    expect(page.locator("#recording")).to_have_text(recording.name)
    press(page, "a", "x", "1")
    shown = shown_edges(url)[2]
    press(page, "[", ".", ".", "ArrowDown", "x", "z")
    process.kill()
    items = stored(recording)
    assert [(item.label, item.status) for item in items] == [
        ("um", "accepted"),
        ("uh", "rejected"),
        ("uh", "accepted"),
        ("uh", "pending"),
    ]
    assert (items[2].start, items[2].end) == pytest.approx((shown[0] - 0.02, shown[1] + 0.04))
    assert bounds(fillerdet.cut(recording, dry_run=True).edits[1]) == bounds(items[2])

    page.keyboard.press("a")
    expect(page.locator("#status")).to_have_text("Not saved")
    expect(page.locator("#counts")).to_have_text("1 to decide · 2 accepted · 1 rejected")
    other = page.context.browser.new_page()
    opened(other, serve(recording)[1])
    expect(other.locator("#counts")).to_have_text("1 to decide · 2 accepted · 1 rejected")
    other.close()


def test_least_certain_first_and_accept_all_above(page, serve, recording):
    opened(page, serve(recording)[1])
    confidences = sorted(item.confidence for item in stored(recording))
    page.fill("#above", str(confidences[1]))
    press(page, "Enter", "s")
    assert [item.confidence for item in stored(recording) if item.status == "pending"] == confidences[:1]
    expect(page.locator("#list li").first).to_have_class("pending")
    press(page, "z")
    assert {item.status for item in stored(recording)} == {"pending"}
    press(page, "y")
    assert sum(item.status == "accepted" for item in stored(recording)) == 3


def test_dragging_an_edge_and_adding_fillers(page, serve, recording, clean):
    opened(page, url := serve(recording)[1])
    end = shown_edges(url)[0][1]
    drag(page, end - 0.02, end + 0.28)
    assert stored(recording)[0].end == pytest.approx(end + 0.3, abs=0.05)
    assert (stored(recording)[0].start_is_final, stored(recording)[0].end_is_final) == (False, True)
    drag(page, 8, 8.04)
    assert len(stored(recording)) == 4
    drag(page, 8, 8.5)
    added = stored(recording)[2]
    assert (added.start, added.end, added.status) == (
        pytest.approx(8, abs=0.06),
        pytest.approx(8.5, abs=0.1),
        "accepted",
    )
    press(page, "Shift+ArrowRight", "n")
    assert len(stored(recording)) == 6
    press(page, "z", "z")
    assert len(stored(recording)) == 4
    expect(page.locator("#current")).to_contain_text("0:06")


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


def test_reviewed_recordings_are_a_corpus(page, serve, recording, clean, tmp_path):
    second = shutil.copy(recording, tmp_path / "second.wav")
    opened(page, serve(recording, second, "--separate")[1])
    press(page, "a", "x")
    page.select_option("#recording", "second.wav")
    expect(page.locator("#counts")).to_contain_text("4 to decide")
    press(page, "a")
    corpus = read_corpus(tmp_path)
    spans = next(listed.spans for listed in corpus.recordings if listed.path == recording)
    assert [span.label for span in spans] == ["unsure", "um", "unsure", "maybe:nonverbal", "unsure"]
    assert (spans[3].start, spans[3].end, corpus.labels) == (clean[1].start, clean[1].end, ("uh", "um"))
    assert train(tmp_path, tmp_path / "model", max_steps=1, batch_size=2, workers=0).gains["filler"].before is not None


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
    removal = json.dumps({"changes": [{"before": state_of(url)["items"][0], "after": None}]}).encode()
    assert status_of(f"{root}/") == status_of(f"{root}/guess/0/review") == 403
    assert status_of(url, Host="other.example") == status_of(url, Sec_Fetch_Site="cross-site") == 403
    assert status_of(f"{url}0/decisions", removal, Origin="http://other.example") == 403
    assert {status_of(url + route) for route in ("../server.py", "%2e%2e/server.py", "1/review", "0/cut")} == {404}
    assert status_of(f"{url}0/decisions", b'{"changes": [{"before": null, "after": {"id": "0:1"}}]}') == 400
    assert status_of(f"{url}0/excerpt?start=0&end=1e9") == 422
    assert review_path(recording).read_bytes() == before


def test_a_review_of_another_recording_is_refused(serve, recording, speech, run):
    assert status_of(f"{serve(recording)[1]}0/review") == 200
    soundfile.write(recording, speech[:100_000], 16_000)
    for arguments in (["review", recording], ["cut", recording, "-o", "a.wav"], ["report", recording, "-o", "a.html"]):
        assert "is about a recording of" in run(*arguments, status=1).stderr


def test_a_second_tab_does_not_undo_the_firsts_rejections(page, serve, recording, tmp_path):
    url, other = serve(recording)[1], page.context.browser.new_page()
    opened(other, url)
    known = state_of(url)["revision"]
    other.route("**/revision?*", lambda route: route.fulfill(json=known))
    opened(page, url)
    press(page, "x", "x")
    other.fill("#above", "0")
    press(other, "b")
    expect(other.locator("#error")).to_contain_text("2 had been changed in another tab")
    other.close()
    assert [item.status for item in stored(recording)] == ["rejected"] * 2 + ["accepted"] * 2
    expect(page.locator("#counts")).to_have_text("0 to decide · 2 accepted · 2 rejected")
    assert len(detect(exported(page, tmp_path / "cut.wav")).events) == 2


@pytest.mark.parametrize("added", [3, 0])
def test_a_recording_that_was_saved_again_is_refused(page, serve, recording, speech, added):
    opened(page, serve(recording)[1])
    press(page, "a")
    encode(recording, np.pad(speech, (48_000, 0))[: len(speech) + 16_000 * added])
    page.keyboard.press("e")
    expect(page.locator("#error")).to_contain_text("is about a recording of" if added else "has been edited")
    page.reload()
    expect(page.locator("#error")).to_be_visible()
    expect(page.locator("#list li")).to_have_count(0)
    encode(recording, speech / 3, codec="pcm_s24le", rate=44_100)
    opened(page, page.url)
    expect(page.locator("#counts")).to_contain_text("1 accepted")


def test_decisions_apply_on_top_of_what_is_asked_for(page, serve, recording, run, tmp_path):
    opened(page, serve(recording, "--labels", "uh")[1])
    cut = partial(fillerdet.cut, recording, dry_run=True)
    assert len(cut().edits) == 4
    press(page, "x", "3")
    assert [edit.label for edit in cut().edits] == ["um", "um", "nonverbal"]
    assert [edit.label for edit in cut(labels="um").edits] == ["um", "um"]
    assert [event.label for event in detect(exported(page, tmp_path / "cut.wav")).events] == ["um", "uh", "um"]
    run("report", recording, "-o", "a.html")
    assert all(text in (tmp_path / "a.html").read_text() for text in (">2 um<", "follows your review"))


def test_typing_in_the_menu_decides_nothing_and_a_tick_selects(page, serve, recording, clean):
    opened(page, serve(recording)[1])
    page.focus("#format")
    page.keyboard.type("audacity")
    press(page, "Escape")
    assert (page.input_value("#format"), {item.status for item in stored(recording)}) == ("audacity", {"pending"})
    box = page.locator("#overview").bounding_box()
    page.mouse.click(box["x"] + box["width"] * clean[3].start / 16.1, box["y"] + 10)
    press(page, "x")
    assert [item.status for item in stored(recording)] == ["pending"] * 3 + ["rejected"]


def test_playing_goes_on_past_the_excerpt(page, serve, recording):
    opened(page, serve(recording)[1])
    box = page.locator("#wave").bounding_box()
    page.mouse.click(box["x"] + box["width"] * 0.93, box["y"] + 150)
    page.keyboard.press("p")
    expect(page.locator("#to")).to_have_text("0:16.10")


def test_a_folder_with_namesakes_a_silent_video_and_a_renamed_recording(page, serve, speech, tmp_path):
    for day in ("mon", "tue"):
        (tmp_path / "days" / day).mkdir(parents=True)
        encode(tmp_path / "days" / day / "audio.wav", speech)
    (tmp_path / "days/silent.mp4").write_text("no sound")
    opened(page, serve(tmp_path / "days")[1])
    assert page.locator("#recording option").all_inner_texts() == ["mon/audio.wav", "tue/audio.wav"]
    press(page, "x")
    for suffix in ("", ".review.json"):
        (tmp_path / f"days/mon/audio.wav{suffix}").rename(tmp_path / f"monday.wav{suffix}")
    assert "monday.wav" in fillerdet.export(tmp_path / "monday.wav.review.json", format="fcpxml")


def test_a_conversation_opens_together_from_the_users_labels(page, serve, speech, clean, tmp_path):
    host, guest = saved(tmp_path, recorded(turns(speech), 12, 14))
    opened(page, serve(host, guest)[1])
    expect(page.locator("#counts")).to_contain_text("8 to decide")
    expect(page.locator("#list li").last).to_contain_text("guest")
    press(page, "x")
    doubtful = fillerdet.cut([host, guest], dry_run=True).kept
    with ZipFile(exported(page, tmp_path / "cut.zip")) as archive:
        left = [detect(archive.read(name)) for name in archive.namelist()]
    assert left[0].duration == left[1].duration and len(left[0].events) == 1 + len(doubtful) < 4

    (tmp_path / "host.txt").write_text(f"{clean[1].start}\t{clean[1].end}\tuh\n")
    (tmp_path / "host.ctm").write_text("host 1 6.2 0.3 and\nhost 1 7.2 0.2 it\nhost 1 7.4 0.3 sounded\n")
    opened(page, serve(host, "--events", tmp_path / "host.txt", "--transcript", tmp_path / "host.ctm")[1])
    expect(page.locator("#counts")).to_have_text("1 to decide · 0 accepted · 1 rejected")
    press(page, "t", "ArrowDown")
    expect(page.locator("#details")).to_contain_text("and [uh] it sounded")


def test_an_accepted_filler_under_another_voice_says_so_and_can_be_cut_anyway(page, serve, speech, clean, tmp_path):
    interrupt(tracks := turns(speech), clean[0], speech)
    (path,) = saved(tmp_path, recorded(tracks, 12), stereo=True)
    opened(page, serve(path)[1])
    expect(page.locator("#details")).to_contain_text("only muted: another speaker")
    page.select_option("#format", ".fcpxml")
    press(page, "a")
    expect(page.locator("#details")).to_contain_text("stays: another speaker")
    expect(page.locator("#counts")).to_contain_text("1 accepted, 1 of them not cut")
    before = fillerdet.cut(path, dry_run=True)
    page.get_by_role("button", name="Cut anyway").click()
    expect(page.locator("#list li").first).to_contain_text("cut anyway")
    after = fillerdet.cut(path, dry_run=True)
    assert after.seconds_removed > before.seconds_removed + clean[0].duration / 2
    page.select_option("#format", "remove")
    seconds = soundfile.info(exported(page, tmp_path / "cut.wav")).duration
    assert seconds == pytest.approx(after.seconds - after.seconds_removed, abs=0.01)


def test_the_menu_chooses_the_plan_that_shows_and_e_exports_it(page, serve, recording):
    opened(page, serve(recording)[1])
    page.focus("#format")
    page.keyboard.press("ArrowDown")
    expect(page.locator("#list li").first).to_contain_text("muted")
    with page.expect_download() as download:
        page.keyboard.press("e")
    assert page.input_value("#format") == "mute"
    assert soundfile.info(download.value.path()).frames == soundfile.info(recording).frames


def test_undo_outlasts_a_change_of_recording(page, serve, recording, tmp_path):
    opened(page, serve(recording, shutil.copy(recording, tmp_path / "second.wav"), "--separate")[1])
    press(page, "x")
    for index, counts in ((1, "0 rejected"), (0, "1 rejected")):
        page.select_option("#recording", index=index)
        expect(page.locator("#counts")).to_contain_text(counts)
    press(page, "z")
    assert {item.status for item in stored(recording)} == {"pending"}


def test_a_failed_export_is_explained_and_a_killed_one_is_cleared_away(page, serve, recording, tmp_path):
    process, url = serve(recording)
    opened(page, url)
    (scratch,) = tmp_path.glob("fillerdet-*")
    moved = scratch.rename(tmp_path / "moved")
    scratch.touch()
    page.keyboard.press("e")
    expect(page.locator("#error")).to_contain_text("the export cannot be written in")
    scratch.unlink()
    moved.rename(scratch)
    exported(page, tmp_path / "cut.wav")
    expect(page.locator("#error")).to_be_hidden()
    serve(recording)
    assert any(scratch.rglob("*.wav"))
    process.kill()
    process.wait()
    serve(recording)
    assert not scratch.exists()
