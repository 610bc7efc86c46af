"""Fingerprinting a recording, so that a review is never applied to a later edit of it.

The fingerprint is the loudness envelope at 32 places, so a change of level or codec does not alter it.
"""

import base64

import numpy as np

from fillerdet.conversation.microphones import STEP_SECONDS, step_levels
from fillerdet.conversation.tracks import Track
from fillerdet.core.errors import FillerdetError
from fillerdet.formats.stored.review import Review
from fillerdet.runtime.files import StrPath

PLACES, PLACE_STEPS, DEPTH_DECIBELS = 32, 40, 40
SAME_LENGTH_SECONDS = 0.5
FLAT_DECIBELS, ALIKE, MOST_UNLIKE = 3, 0.6, 0.1


def shapes(levels: np.ndarray, duration: float) -> np.ndarray:
    steps = step_levels(levels.max(axis=0, keepdims=True))[0]
    firsts = np.linspace(0, max(0, duration / STEP_SECONDS - PLACE_STEPS), PLACES).astype(int)
    places = steps.take(firsts[:, None] + np.arange(PLACE_STEPS), mode="clip")
    return (places.max(axis=1, keepdims=True) - places).clip(0, DEPTH_DECIBELS).astype(np.uint8)


def fingerprint_of(track: Track) -> str:
    assert track.levels is not None
    return base64.b64encode(shapes(track.levels, track.media.duration).tobytes()).decode()


def check_same_length(origin: StrPath, stated: float, track: Track) -> None:
    if abs(stated - track.media.duration) > SAME_LENGTH_SECONDS:
        raise FillerdetError(
            f"{origin}: is about a recording of {stated:.1f} s, but {track.path} lasts {track.media.duration:.1f} s"
        )


def check_still_fits(origin: StrPath, duration: float, fingerprint: str, track: Track) -> None:
    """Raise an error unless the track has the `duration` and `fingerprint` that the file `origin` stored."""
    check_same_length(origin, duration, track)
    if not fingerprint or track.levels is None:
        return
    try:
        then = np.frombuffer(base64.b64decode(fingerprint), np.uint8).reshape(PLACES, PLACE_STEPS)
    except ValueError as error:
        raise FillerdetError(f"{origin}: not a whole review, as its fingerprint is damaged") from error
    now = shapes(track.levels, duration)
    pairs = [(old, new) for old, new in zip(then, now, strict=True) if old.std() > FLAT_DECIBELS]
    if sum(not new.std() or np.corrcoef(old, new)[0, 1] < ALIKE for old, new in pairs) > MOST_UNLIKE * len(pairs):
        raise FillerdetError(
            f"{origin}: {track.path} has been edited since, so its times no longer fit; move it away to begin anew"
        )


def check_review_fits(origin: StrPath, review: Review, track: Track) -> None:
    check_still_fits(origin, review.duration, review.fingerprint, track)
