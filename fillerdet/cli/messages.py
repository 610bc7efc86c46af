"""What a command prints: results to standard output, and problems, notes and progress to standard error."""

import sys
import time
from threading import Lock
from typing import TYPE_CHECKING, Any, Self

from fillerdet.core.errors import FillerdetError, ManyErrors
from fillerdet.formats.escaping import one_line

if TYPE_CHECKING:
    from rich.progress import Progress

BAR_AFTER_SECONDS = 0.5
LOG_EVERY_SECONDS = 15


def say(text: str) -> None:
    print(text, file=sys.stderr, flush=True)


def print_text(text: str) -> None:
    # Not through sys.stdout, which would try a failed write again at exit, with a traceback.
    with open(sys.stdout.fileno(), "wb", closefd=False) as stream:
        stream.write(text.encode("utf-8", "surrogateescape"))


def note(line: str) -> None:
    say("\n".join(map(one_line, line.split("\n"))))


def complain(problem: FillerdetError | str) -> None:
    for line in problem.lines if isinstance(problem, ManyErrors) else [str(problem)]:
        say(f"fillerdet: {one_line(line)}")


class Meter:
    """Shows the progress of long work: a bar on a terminal, or an occasional line in a log."""

    def __init__(self) -> None:
        self.shown_at = time.monotonic()
        self.bar: Progress | None = None
        self.lock = Lock()

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_: object) -> None:
        if self.bar:
            self.bar.stop()

    def __call__(self, activity: str, share: float) -> None:
        with self.lock:
            waited = time.monotonic() - self.shown_at
            if not sys.stderr.isatty():
                if waited > LOG_EVERY_SECONDS:
                    say(f"{min(max(0, share), 1):4.0%} {one_line(activity)}")
                    self.shown_at += waited
            elif waited > BAR_AFTER_SECONDS:
                self.bar = self.bar or started_bar()
                self.bar.update(self.bar.task_ids[0], description=one_line(activity), completed=share)


def started_bar() -> "Progress":
    from rich import progress
    from rich.console import Console

    bar = progress.Progress(
        progress.BarColumn(),
        progress.TaskProgressColumn(),
        progress.TimeElapsedColumn(),
        progress.TextColumn("{task.description}", markup=False),
        console=Console(stderr=True, soft_wrap=True),
        transient=True,
        redirect_stdout=False,
    )
    bar.add_task("", total=1)
    bar.start()
    return bar


class Console(Meter):
    """The callbacks that a command gives the library. If a file fails, the others go on, and the exit status is 1."""

    def __init__(self) -> None:
        super().__init__()
        self.failed = False
        self.callbacks: dict[str, Any] = {"on_progress": self, "on_note": note, "on_error": self.fail}

    def fail(self, error: FillerdetError) -> None:
        complain(error)
        self.failed = True

    def __exit__(self, *raised: object) -> None:
        super().__exit__()
        if self.failed and not raised[0]:
            sys.exit(1)

    def finish(self, text: str) -> None:
        """Stop the progress bar, and then print the result."""
        super().__exit__()
        print_text(text)
