import numpy as np
import pytest

from fillerdet import Detection, Event, detect
from fillerdet.analysis.fluency import Fluency, fluency_of
from tests.media import RATE, encode


def test_the_figures():
    events = tuple(Event(start, start + 0.5, "um", 1) for start in (5, 50, 53, 56))
    fluency = Fluency(Detection("a.wav", 200, events), [(0, 20), (21, 60), (100, 130)])
    assert (fluency.speech_seconds, fluency.per_minute) == (90, pytest.approx(4 / 1.5))
    assert fluency.pauses == [(20, 21), (60, 100)]
    assert fluency.longest_fluent_run == (5.5, 50)
    assert fluency.worst_stretches == [(50, 56.5, 3)]


@pytest.mark.parametrize("gain", [1, 0.01])
def test_silence_and_noise_are_not_speech_time(tmp_path, speech, gain):
    noise = np.random.default_rng(0).normal(0, 0.05, 20 * RATE)
    path = encode(tmp_path / "a.wav", gain * np.concatenate([noise, speech, np.zeros(20 * RATE)]))
    assert fluency_of(detect(path)).speech_seconds == pytest.approx(len(speech) / RATE, abs=1)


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
    assert page.locator("circle").count() == 3
    assert "No speech" in page.locator("#recording-3").inner_text()
    page.wait_for_function("() => [...document.querySelectorAll('audio')].every((each) => each.duration > 1)")
    assert "--overwrite" in run("report", recording, "-o", "out/a.html", status=1).stderr
