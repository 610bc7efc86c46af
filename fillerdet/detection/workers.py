"""Detection in other processes. Decoders in one process would queue for Python's lock at every packet."""

import os
import pickle
import subprocess
import sys
from collections.abc import Callable
from contextlib import suppress
from queue import Empty, SimpleQueue
from typing import IO, Any

from fillerdet.core.errors import FillerdetError
from fillerdet.core.events import Detection


def send(message: object, pipe: IO[bytes] | None) -> None:
    assert pipe
    pipe.write(pickle.dumps(message))
    pipe.flush()


class Workers:
    """`detect` with these options, in as many processes as there are threads that call it at once."""

    def __init__(self, model: str | None, options: dict[str, Any]) -> None:
        self.model, self.options = model, options
        self.idle: SimpleQueue[subprocess.Popen[bytes]] = SimpleQueue()

    def __call__(self, path: str, on_progress: Callable[[float, float], None], threads: int) -> Detection:
        try:
            worker = self.idle.get_nowait()
        except Empty:
            worker = started()
        assert worker.stdout
        try:
            send((path, self.model, self.options | {"threads": threads}), worker.stdin)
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
        start_new_session=True,  # Ctrl-C then reaches only us, and we stop it.
    )


def stop(worker: "subprocess.Popen[bytes]") -> None:
    with suppress(OSError), worker:
        worker.kill()


def serve() -> None:
    """Ends when its pipes close, so none outlives a killed run."""
    from fillerdet.crnn.model import load_model
    from fillerdet.detection.detector import detect

    def report(*progress: float) -> None:
        send(progress, sys.stdout.buffer)

    model = None
    with suppress(EOFError, BrokenPipeError):
        while True:
            path, folder, options = pickle.load(sys.stdin.buffer)
            try:
                model = model or load_model(folder)
                send(detect(path, model=model, on_progress=report, **options), sys.stdout.buffer)
            except FillerdetError as error:
                send(error, sys.stdout.buffer)
    os._exit(0)  # Python would try the closed pipe again, with a traceback.
