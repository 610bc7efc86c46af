"""Reading many files in parallel. One bad file never stops the others."""

from collections.abc import Generator, Sequence
from contextlib import closing
from pathlib import Path
from typing import Protocol

from fillerdet.conversation.conversation import Conversation
from fillerdet.conversation.tracks import Track
from fillerdet.core.errors import FillerdetError, OnError
from fillerdet.detection.reading import OnSeconds
from fillerdet.results.detection import DamagedAudioError
from fillerdet.runtime.parallel import core_count, threaded_map
from fillerdet.runtime.progress import OnProgress


class Work(Protocol):
    def __call__(self, path: str, threads: int, on_progress: OnSeconds) -> Track: ...


def tracks_of(
    paths: Sequence[str], work: Work, jobs: int | None, ahead: int, on_progress: OnProgress, on_error: OnError
) -> Generator[Track, None, None]:
    """Yield a track for each file that could be read at least in part, in order.

    Up to `ahead` finished files for each job may wait to be taken.
    """
    side_by_side = max(1, min(jobs or core_count(), core_count(), len(paths)))
    shares: dict[str, float] = {}
    finished, stopping = 0, False

    def read(path: str) -> Track | FillerdetError:
        def on_seconds(seconds: float, expected: float) -> None:
            if stopping:
                raise KeyboardInterrupt
            shares[path] = min(1, seconds / expected) if expected else 0
            on_progress(Path(path).name, (finished + sum(shares.copy().values())) / len(paths))

        try:
            return work(path, core_count() // side_by_side, on_seconds)
        except FillerdetError as error:
            return error

    def stop() -> None:
        nonlocal stopping
        stopping = True

    with closing(threaded_map(read, paths, side_by_side, ahead * side_by_side, stop)) as outcomes:
        for path, outcome in zip(paths, outcomes, strict=True):
            shares.pop(path, None)
            finished += 1
            if isinstance(outcome, FillerdetError):
                on_error(outcome)
                continue
            if outcome.media.damage:
                on_error(DamagedAudioError(*Conversation([outcome]).detections()))
            yield outcome
