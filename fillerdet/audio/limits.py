"""Limits beyond any real recording, so that a bad header cannot cost hours or gigabytes."""

from numbers import Integral, Real

from fillerdet.core.errors import FillerdetError

MIN_RATE, MAX_RATE = 4_000, 768_000
MAX_CHANNELS = 64
MAX_HOURS = 200


def check_limits(name: str, rate: float, channels: int, seconds: float) -> None:
    if not (isinstance(rate, Real) and isinstance(channels, Integral)):
        raise FillerdetError(f"{name}: the sample rate and the count of channels must be numbers")
    if not MIN_RATE <= rate <= MAX_RATE:
        raise FillerdetError(f"{name}: a sample rate of {rate} Hz is outside {MIN_RATE} to {MAX_RATE} Hz")
    if not 1 <= channels <= MAX_CHANNELS:
        raise FillerdetError(f"{name}: {channels} channels is outside 1 to {MAX_CHANNELS}")
    if seconds > MAX_HOURS * 3600:
        raise FillerdetError(f"{name}: longer than the limit of {MAX_HOURS} hours")
