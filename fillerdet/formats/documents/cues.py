"""The common form of transcripts, subtitles and labels: cues, which can be written again with other words and times."""

import re
from collections.abc import Callable, Sequence
from typing import NamedTuple, Protocol

from fillerdet.core.intervals import Interval
from fillerdet.language.vocabulary import spelling

Move = Callable[[float], float]

# Tags for styling and for times, as subtitles have them.
MARKUP = re.compile(r"<[^<>\n]{1,200}>|\{\\[^{}\n]{1,200}\}")


class Cue(NamedTuple):
    """A line, a subtitle or a timed word.

    `stream` names its tier, channel or style, within which cues are in sequence.
    """

    text: str
    time: Interval | None = None
    speaker: str | None = None
    stream: str = ""
    is_speech: bool = True
    line: int = 0
    is_tier: bool = False


class Document(Protocol):
    cues: list[Cue]

    def rendered(self, texts: Sequence[str], move: Move) -> str:
        """Return the file's text with new cue `texts`, and times mapped by `move`.

        A cue with no text or time left is dropped.
        """


def is_gone(cue: Cue, text: str, move: Move) -> bool:
    is_collapsed = cue.time is not None and cue.time.duration > 0 and move(cue.time.end) - move(cue.time.start) < 0.001
    return is_collapsed or (text != cue.text and not spelling(MARKUP.sub("", text)))


def unmoved(seconds: float) -> float:
    return seconds
