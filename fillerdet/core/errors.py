"""Errors that the user can mend. The command line prints each as one line."""

from __future__ import annotations

from collections.abc import Callable, Iterator
from contextlib import contextmanager
from typing import TYPE_CHECKING

if TYPE_CHECKING:
    from fillerdet.core.events import Detection


class FillerdetError(Exception):
    """Bad input. The message names the file, where there is one, and the cause."""


class DamagedAudioError(FillerdetError):
    """A recording could be read only in part. `detection` holds what was found in that part."""

    def __init__(self, detection: Detection) -> None:
        super().__init__(detection)
        self.detection = detection

    def __str__(self) -> str:
        return f"{self.detection.path}: {self.detection.damage}"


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
