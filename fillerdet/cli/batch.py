"""Detecting in many files at once. One bad file never stops the rest."""

import os
import signal
from collections.abc import Callable, Iterator, Sequence
from contextlib import closing
from pathlib import Path

from fillerdet.cli.messages import Meter, complain
from fillerdet.core.errors import DamagedAudioError, FillerdetError
from fillerdet.core.events import Detection
from fillerdet.core.parallel import core_count, threaded_map

Detector = Callable[..., Detection]


def is_pipe(path: str) -> bool:
    """Or another input that only this process can open."""
    return path in ("-", "/dev/stdin") or path.startswith("/dev/fd/") or (os.path.exists(path) and Path(path).is_fifo())


class Batch:
    """`detector` is `detect` with its options bound. Problems are printed, and set `failed`."""

    def __init__(self, detector: Detector, jobs: int | None = None) -> None:
        self.detector, self.jobs = detector, min(jobs or core_count(), core_count())
        self.failed = False

    def fail(self, error: FillerdetError) -> None:
        complain(error)
        self.failed = True

    def run(self, paths: Sequence[str]) -> Iterator[tuple[str, Detection]]:
        """In order, each path that could be read at least in part, with its result."""
        side_by_side = max(1, min(self.jobs, len(paths)))
        shares: dict[str, float] = {}
        finished, stopping = 0, False

        def detect_one(path: str) -> Detection | FillerdetError:
            def on_progress(seconds: float, expected: float) -> None:
                if stopping:
                    raise KeyboardInterrupt
                shares[path] = min(1, seconds / expected) if expected else 0
                meter(Path(path).name, (finished + sum(shares.copy().values())) / len(paths))

            try:
                return self.detector(path, on_progress=on_progress, threads=core_count() // side_by_side)
            except FillerdetError as error:
                return error

        def stop() -> None:
            nonlocal stopping
            stopping = True

        if any(map(is_pipe, paths)):
            # FFmpeg takes an interrupted read for a hiccup, and would go on waiting for the pipe.
            for number in (signal.SIGINT, signal.SIGTERM):
                signal.signal(number, signal.SIG_DFL)
        outcomes = threaded_map(detect_one, paths, side_by_side, ahead=16 * side_by_side, on_stop=stop)
        with Meter() as meter, closing(outcomes):
            for path, outcome in zip(paths, outcomes, strict=True):
                shares.pop(path, None)
                finished += 1
                if isinstance(outcome, FillerdetError):
                    self.fail(outcome)
                if isinstance(outcome, DamagedAudioError):
                    outcome = outcome.detection
                if isinstance(outcome, Detection):
                    yield path, outcome
