"""Making sure that a review still fits the recording beside it."""

from fillerdet.audio.media import MediaFile
from fillerdet.editing.profile import profile_of
from fillerdet.editing.targets import check_same_length, is_same_length
from fillerdet.formats.review import Review, read_review, review_path


def review_of(audio: str) -> Review:
    """A recording that was exported again under its old name has other times."""
    review = read_review(review_path(audio))
    with MediaFile(audio) as media:
        # FFmpeg only estimates some files' length, so decode before calling a review stale.
        if not is_same_length(review.duration, media.expected_seconds):
            check_same_length(review_path(audio), review.duration, audio, profile_of(audio).duration)
    return review
