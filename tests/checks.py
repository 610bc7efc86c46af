import pytest


def assert_same_fillers(found, expected, shift=0.0, within=0.02):
    assert [event.label for event in found] == [event.label for event in expected], found
    times = [time - shift for event in found for time in (event.start, event.end)]
    assert times == pytest.approx(
        [time for event in expected for time in (event.start, event.end)], abs=within + 1e-6
    ), (
        found,
        expected,
    )
