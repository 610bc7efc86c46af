"""Detection in worker processes. Decoders in one process would compete for the GIL at every packet."""

import os
import pickle
import subprocess
import sys
from contextlib import suppress
from queue import Empty, SimpleQueue
from typing import IO

from fillerdet.conversation.tracks import Track
from fillerdet.core.errors import FillerdetError
from fillerdet.detection.detector import Detector
from fillerdet.detection.reading import Keep, OnSeconds


def send(message: object, pipe: IO[bytes] | None) -> None:
    assert pipe
    pipe.write(pickle.dumps(message))
    pipe.flush()


class Workers:
    """A pool that runs `Detector.track` in other processes. It starts one for each thread that calls it at once."""

    def __init__(self, detector: Detector, keep: Keep) -> None:
        self.setup = detector, keep
        self.idle: SimpleQueue[subprocess.Popen[bytes]] = SimpleQueue()

    def __call__(self, path: str, threads: int, on_progress: OnSeconds) -> Track:
        try:
            worker, is_new = self.idle.get_nowait(), False
        except Empty:
            worker, is_new = started(), True
        assert worker.stdout
        try:
            if is_new:
                send(self.setup, worker.stdin)
            send((path, threads), worker.stdin)
            while isinstance(answer := pickle.load(worker.stdout), tuple):
                on_progress(*answer)
        except (EOFError, OSError, pickle.UnpicklingError) as error:
            stop(worker)
            raise FillerdetError(f"{path}: the process that read it crashed or was killed") from error
        except BaseException:
            stop(worker)
            raise
        self.idle.put(worker)
        if isinstance(answer, FillerdetError):
            raise answer
        return answer

    def close(self) -> None:
        while not self.idle.empty():
            stop(self.idle.get())


def started() -> "subprocess.Popen[bytes]":
    return subprocess.Popen(
        [sys.executable, "-P", "-c", f"from {__name__} import serve; serve()"],
        stdin=subprocess.PIPE,
        stdout=subprocess.PIPE,
        env=os.environ | {"PYTHONPATH": os.pathsep.join(sys.path)},
        # In a group of its own it gets no Ctrl-C, and we stop it. The first is for POSIX, and the second for Windows.
        start_new_session=True,
        creationflags=getattr(subprocess, "CREATE_NEW_PROCESS_GROUP", 0),
    )


def stop(worker: "subprocess.Popen[bytes]") -> None:
    with suppress(OSError), worker:
        worker.kill()


def serve() -> None:
    """Run a worker's loop. It ends when its pipes close, so no worker outlives a killed run."""

    def report(*progress: float) -> None:
        send(progress, sys.stdout.buffer)

    with suppress(EOFError, BrokenPipeError):
        detector, keep = pickle.load(sys.stdin.buffer)
        while True:
            path, threads = pickle.load(sys.stdin.buffer)
            try:
                send(detector.track(path, keep=keep, threads=threads, on_progress=report), sys.stdout.buffer)
            except FillerdetError as error:
                send(error, sys.stdout.buffer)
    os._exit(0)  # Python would try the closed pipe again, with a traceback.
