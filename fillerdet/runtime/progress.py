"""How long work tells its caller what it is doing."""

from collections.abc import Callable

# The activity, and the share of it that is done.
OnProgress = Callable[[str, float], None]
# A line that the user should read.
OnNote = Callable[[str], None]


def ignore(*_: object) -> None:
    pass
