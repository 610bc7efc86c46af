from fractions import Fraction

import opentimelineio as otio
import pytest
from hypothesis import given
from hypothesis import strategies as st

from fillerdet import Detection, FillerdetError
from fillerdet.formats.timelines.timecode import TimelineOptions, timeline_for

AUDIO = Detection("a.wav", 10, ())


@given(st.sampled_from(["23.976", "25", "29.97", "29.97df", "59.94", "59.94df"]), st.integers(0, 2_000_000))
def test_timecode_agrees_with_opentimelineio_and_reads_back(fps, frame):
    timeline = timeline_for(AUDIO, TimelineOptions(fps))
    rate = float(timeline.rate)
    text = timeline.timecode(frame)
    assert text == otio.opentime.RationalTime(frame, rate).to_timecode(rate, timeline.drop_frame)
    assert timeline_for(AUDIO, TimelineOptions(fps, text)).start == frame


@pytest.mark.parametrize("fps", ["23.98", "23,976", "24000/1001"])
def test_rates_as_people_write_them(fps):
    assert timeline_for(AUDIO, TimelineOptions(fps)).rate == Fraction(24000, 1001)


@pytest.mark.parametrize(
    ("fps", "timecode", "cause"),
    [
        ("fast", None, "not a frame rate"),
        ("25df", None, "drop-frame"),
        ("25", "1 hour", "not a timecode"),
        ("25", "00:00:00:25", "does not exist"),
        ("29.97", "00:01:00;00", "does not exist"),
    ],
)
def test_impossible_timelines(fps, timecode, cause):
    with pytest.raises(FillerdetError, match=cause):
        timeline_for(AUDIO, TimelineOptions(fps, timecode))
