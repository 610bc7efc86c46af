"""What goes to standard error: problems, notes and progress."""

import sys
import time
from threading import Lock
from typing import TYPE_CHECKING, Self

from fillerdet.core.errors import FillerdetError, ManyErrors
from fillerdet.formats.escaping import one_line

if TYPE_CHECKING:
    from rich.progress import Progress

BAR_AFTER_SECONDS = 0.5
LOG_EVERY_SECONDS = 15


def say(text: str) -> None:
    print(text, file=sys.stderr, flush=True)


def complain(problem: FillerdetError | str) -> None:
    for line in problem.lines if isinstance(problem, ManyErrors) else [str(problem)]:
        say(f"fillerdet: {one_line(line)}")


class Meter:
    """Progress of long work: a bar on a terminal, a line now and then in a log."""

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
                    say(f"{min(share, 1):4.0%} {one_line(activity)}")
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
