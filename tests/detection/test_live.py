import numpy as np
import pytest
import soxr

from fillerdet import FillerdetError, LiveDetector
from tests.checks import assert_same_fillers


@pytest.mark.parametrize("rate", [8000, 16_000, 48_000])
def test_each_filler_comes_within_a_second_of_its_end(speech, clean, rate):
    samples, block = soxr.resample(speech, 16_000, rate), rate // 50
    live, found = LiveDetector(rate), []
    for at in range(0, len(samples), block):
        for event in live.feed(samples[at : at + block]):
            assert (at + block) / rate - event.end <= 1
            found.append(event)
    assert live.finish() == []
    assert_same_fillers(found, clean, within=0.04)


def test_a_filler_on_two_channels_comes_once(speech, clean):
    stereo = np.stack([speech, np.roll(speech, 800)], axis=1)
    assert_same_fillers(list(LiveDetector(16_000, 2).listen(np.array_split(stereo, 90))), clean, within=0.08)


def test_the_last_filler_comes_at_the_finish(speech, clean):
    live = LiveDetector(16_000)
    assert live.feed(speech[: int((clean[0].end + 0.1) * 16_000)]) == []
    assert_same_fillers(live.finish(), clean[:1], within=0.04)
    with pytest.raises(FillerdetError, match="has finished"):
        live.feed(speech)


def test_a_block_of_the_wrong_shape_is_refused():
    with pytest.raises(FillerdetError, match=r"\(samples, 1\)"):
        LiveDetector(16_000).feed(np.zeros((480, 2)))
