"""The `open_review` function, which starts a review's server."""

from collections.abc import Iterable, Iterator
from contextlib import ExitStack, closing, contextmanager
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import Any

from fillerdet.audio.media import MediaFile
from fillerdet.core.errors import FillerdetError, passed_to, reraise
from fillerdet.core.labels import checked_task
from fillerdet.detection.detector import Detector
from fillerdet.detection.recordings import Recordings
from fillerdet.formats.stored.review import review_path
from fillerdet.prosody.committee import load_committee
from fillerdet.results.detection import Detection
from fillerdet.review.local import LocalServer
from fillerdet.review.server import ReviewServer
from fillerdet.review.session import ReviewSession
from fillerdet.runtime.extras import require_extra
from fillerdet.runtime.files import StrPath
from fillerdet.runtime.progress import OnNote, ignore


@contextmanager
def open_review(
    audio: StrPath | Iterable[StrPath],
    *,
    task: str = "fillers",
    events: StrPath | Detection | Iterable[StrPath | Detection] = (),
    conversation: bool | None = None,
    port: int = 0,
    on_note: OnNote = ignore,
    **detection: Any,
) -> Iterator[LocalServer]:
    """Open the review page's server as a context manager. It has a `url`, and answers once you call `serve_forever`.

    The options are those of `stats`. With the `task` "hesitation" it asks for ratings, and takes the `model` and
    `speakers` of `hesitation`.
    """
    if checked_task(task) == "text":
        raise FillerdetError("a review is of fillers or of hesitation")
    if task == "hesitation":
        require_extra("rate", "sklearn")
        from fillerdet.review.rating import RatingServer, RatingSession

        committee = load_committee(detection.pop("model", None))
        speech = Recordings(audio, Detector.from_options(detection), events=events, conversation=conversation)
        with closing(RatingSession(speech, committee)) as session, RatingServer(session, port) as server:
            yield server
        return

    def skip(error: FillerdetError) -> None:
        on_note(f"Skipped {error}")

    detector = Detector.from_options(detection)
    recordings = Recordings(
        audio, detector, events=events, conversation=conversation, follow_reviews=False, on_note=on_note, on_error=skip
    )
    recordings.check_are_files("review")
    readable = []
    for path in recordings.paths:
        with passed_to(skip if len(recordings.paths) > 1 else reraise):
            MediaFile(path).close()
            readable.append(path)
    if not readable:
        raise FillerdetError("there is no recording to review")
    renew = bool(events) or any(value is not None for value in detection.values())
    with ExitStack() as resources:
        sessions = [
            resources.enter_context(closing(ReviewSession(paths, recordings, renew)))
            for paths in recordings.grouped_paths(readable)
        ]
        if len(sessions) == 1 and any(review_path(path).exists() for path in readable):
            sessions[0].current()  # A review that no longer fits is refused here, where the user is.
        scratch = Path(resources.enter_context(TemporaryDirectory(prefix="fillerdet-", ignore_cleanup_errors=True)))
        yield resources.enter_context(ReviewServer(sessions, port, scratch))
