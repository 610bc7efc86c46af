"""The callbacks through which long work reports to its caller."""

from collections.abc import Callable

# The activity, and the share of it that is done.
OnProgress = Callable[[str, float], None]
# A line that the user should read.
OnNote = Callable[[str], None]


def ignore(*_: object) -> None:
    pass
