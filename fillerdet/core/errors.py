"""Errors that the user can fix. The command line prints each as one line."""

from collections.abc import Callable, Iterator
from contextlib import contextmanager


class FillerdetError(Exception):
    """Bad input. The message names the file, where there is one, and the cause."""


class ManyErrors(FillerdetError):
    """Several errors at once, so that the user can fix them all in one pass."""

    SHOWN = 25

    def __init__(self, problems: list[str]) -> None:
        super().__init__(problems)
        hidden = len(problems) - self.SHOWN
        self.lines = problems[: self.SHOWN] + ([f"and {hidden} more like these"] if hidden > 0 else [])

    def __str__(self) -> str:
        return "\n".join(self.lines)


OnError = Callable[[FillerdetError], None]


def plain_message(error: FillerdetError | OSError) -> str:
    """Return an error's text, without the system's error number."""
    if isinstance(error, OSError):
        return f"{error.filename or 'output'}: {str(error.strerror or error).lower()}"
    return str(error)


def reraise(error: Exception) -> None:
    raise error


@contextmanager
def passed_to(on_error: OnError) -> Iterator[None]:
    """Pass a `FillerdetError` to `on_error`, so that one file's failure does not stop the others."""
    try:
        yield
    except FillerdetError as error:
        on_error(error)
