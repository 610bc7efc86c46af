"""The `open_review` function, which starts a review's server."""

from collections.abc import Iterable, Iterator
from contextlib import ExitStack, closing, contextmanager
from typing import Any

from fillerdet.audio.finding import as_paths, recordings_in
from fillerdet.audio.media import MediaFile
from fillerdet.core.errors import FillerdetError, passed_to, reraise
from fillerdet.core.labels import checked_task
from fillerdet.cutting.options import checked_options
from fillerdet.cutting.plan.edits import EDITING_PAUSE_SECONDS
from fillerdet.cutting.stretches import Stretches
from fillerdet.detection.detector import Detector
from fillerdet.detection.recordings import Recordings
from fillerdet.detection.transcribing import editing_detector
from fillerdet.detection.word_store import WordStore
from fillerdet.formats.stored.review import review_path
from fillerdet.methods.candidates.method import DEFAULT_RECOGNISER
from fillerdet.prosody.committee import load_committee
from fillerdet.results.detection import Detection
from fillerdet.review.local import LocalServer
from fillerdet.review.server import ReviewServer
from fillerdet.review.session import ReviewSession
from fillerdet.runtime.extras import require_extra
from fillerdet.runtime.files import StrPath
from fillerdet.runtime.progress import OnNote, OnProgress, ignore
from fillerdet.runtime.scratch import scratch_folder


@contextmanager
def open_review(
    audio: StrPath | Iterable[StrPath],
    *,
    task: str = "fillers",
    events: StrPath | Detection | Iterable[StrPath | Detection] = (),
    conversation: bool | None = None,
    edit: bool = False,
    force: bool = False,
    max_pause: float | None = None,
    protect: Stretches = (),
    remove: Stretches = (),
    port: int = 0,
    on_note: OnNote = ignore,
    on_progress: OnProgress = ignore,
    **detection: Any,
) -> Iterator[LocalServer]:
    """Open the review page's server as a context manager. It has a `url`, and answers once you call `serve_forever`.

    The options are those of `stats`. With the `task` "hesitation" it asks for ratings, and takes the `model` and
    `speakers` of `hesitation`.

    edit: review what `edit` cuts, with its options. That is the default for recordings whose words are stored.
    force, max_pause, protect, remove: as for `cut`.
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

    audio = as_paths(audio)
    renew = edit or bool(events) or any(value is not None for value in detection.values())
    paths, store = recordings_in(audio, ignore), WordStore(DEFAULT_RECOGNISER, False, None)
    edit = edit or (not renew and bool(paths) and all(map(store.read, paths)))
    max_pause = EDITING_PAUSE_SECONDS if edit and max_pause is None else max_pause
    # For `edit` the threshold is the least confidence to cut, and otherwise the least to list.
    options = checked_options(detection.pop("threshold", None) if edit else None, force, max_pause, protect, remove)
    detector = editing_detector(detection) if edit else Detector.from_options(detection)
    detector.list_down_to(options.threshold)
    recordings = Recordings(
        audio,
        detector,
        events=events,
        conversation=conversation,
        follow_reviews=False,
        is_for_cutting=True,
        on_note=on_note,
        on_error=skip,
    )
    recordings.check_are_files("review")
    readable = []
    for path in recordings.paths:
        with passed_to(skip if len(recordings.paths) > 1 else reraise):
            MediaFile(path).close()
            readable.append(path)
    if not readable:
        raise FillerdetError("there is no recording to review")
    recordings.prepare(on_progress)
    with ExitStack() as resources:
        sessions = [
            resources.enter_context(closing(ReviewSession(paths, recordings, renew, options)))
            for paths in recordings.grouped_paths(readable)
        ]
        if len(sessions) == 1 and any(review_path(path).exists() for path in readable):
            sessions[0].current()  # A review that no longer fits is refused here, where the user is.
        scratch = resources.enter_context(scratch_folder())
        yield resources.enter_context(ReviewServer(sessions, port, scratch))
