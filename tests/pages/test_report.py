import numpy as np

from tests.conversations import recorded, saved, turns
from tests.media import RATE, encode


def test_the_page_stands_alone_and_plays(page, run, recording, speech, tmp_path):
    encode(tmp_path / "fluent.wav", speech[: 2 * RATE])
    encode(tmp_path / "silent.wav", np.zeros(RATE))
    assert (
        "gone.wav"
        in run("report", recording, "fluent.wav", "gone.wav", "silent.wav", "-o", "out/a.html", status=1).stderr
    )
    page.goto((tmp_path / "out/a.html").as_uri())
    first = page.locator("#recording-1")
    assert first.locator("h2").inner_text().startswith(recording.name)
    assert first.locator(".balance span").all_inner_texts() == ["2 uh", "2 um"]
    assert "Worst stretch" in first.inner_text()
    assert page.locator("circle").count() == 2
    assert "Left out: gone.wav" in page.locator("body").inner_text()
    assert "No speech" in page.locator("#recording-3").inner_text()
    page.wait_for_function("() => [...document.querySelectorAll('audio')].every((each) => each.duration > 1)")
    assert "--overwrite" in run("report", recording, "-o", "out/a.html", status=1).stderr


def test_weeks_come_in_order_under_names_that_differ(page, run, speech, tmp_path):
    for week in (1, 10, 2):
        (tmp_path / f"weeks/week-{week}").mkdir(parents=True)
        encode(tmp_path / f"weeks/week-{week}/talk.wav", speech[: 5 * RATE])
    run("report", "weeks", "-o", "a.html")
    page.goto((tmp_path / "a.html").as_uri())
    assert page.locator(".recordings a").all_inner_texts() == [f"week-{week}/talk.wav" for week in (1, 2, 10)]


def test_each_speaker_is_readable_on_a_phone(page, run, speech, tmp_path):
    run("report", *saved(tmp_path, recorded(turns(speech), 15, 10)), "-o", "a.html")
    page.set_viewport_size({"width": 390, "height": 800})
    page.goto((tmp_path / "a.html").as_uri())
    assert page.locator(".speaker").all_inner_texts() == ["host", "guest"]
    assert page.locator(".balance span").all_inner_texts() == ["2 uh", "2 um"] * 2
    assert page.evaluate("document.documentElement.scrollWidth") <= 390
    assert page.locator("svg text").first.bounding_box()["height"] >= 12
    assert page.locator(".examples b").first.bounding_box()["height"] < 30


def test_the_trend_follows_the_numbers_and_its_table_fits_a_phone(page, run, speech, tmp_path):
    names = ["Presentation_rehearsal.wav", "Presentation_rehearsal 2.wav", "Presentation_rehearsal 10.wav"]
    (tmp_path / "talks").mkdir()
    paths = [
        encode(tmp_path / "talks" / name, np.roll(speech, at * 30_000)[: 5 * RATE]) for at, name in enumerate(names)
    ]
    page.set_viewport_size({"width": 390, "height": 800})
    for given in (["talks"], sorted(paths)):
        run("report", *given, "-o", "a.html", "--overwrite")
        page.goto((tmp_path / "a.html").as_uri())
        assert page.locator(".recordings a").all_inner_texts() == names
    assert all(cell.bounding_box()["height"] < 36 for cell in page.locator(".recordings tr > *").all())
