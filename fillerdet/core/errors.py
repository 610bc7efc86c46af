"""Errors that the user can mend. The command line prints each as one line."""

from collections.abc import Callable, Iterator
from contextlib import contextmanager


class FillerdetError(Exception):
    """Bad input. The message names the file, where there is one, and the cause."""


class ManyErrors(FillerdetError):
    """Several faults at once, so that one pass can mend them all."""

    SHOWN = 25

    def __init__(self, problems: list[str]) -> None:
        super().__init__(problems)
        hidden = len(problems) - self.SHOWN
        self.lines = problems[: self.SHOWN] + ([f"and {hidden} more like these"] if hidden > 0 else [])

    def __str__(self) -> str:
        return "\n".join(self.lines)


OnError = Callable[[FillerdetError], None]


def reraise(error: Exception) -> None:
    raise error


@contextmanager
def passed_to(on_error: OnError) -> Iterator[None]:
    """For one of many files, whose failure should not stop the rest."""
    try:
        yield
    except FillerdetError as error:
        on_error(error)
