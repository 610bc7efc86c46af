"""Words with their times."""

from collections.abc import Sequence
from dataclasses import dataclass, field

from fillerdet.core.errors import FillerdetError
from fillerdet.core.intervals import Interval


@dataclass(frozen=True, order=True)
class Word(Interval):
    """`text` is as it was written, with its capitals and punctuation."""

    text: str
    speaker: str | None = field(default=None, compare=False)


class GuessedWord(Word):
    """What a recogniser wrote for speech that it did not understand. It is no evidence for or against a filler."""


# Whisper makes up a few words after the end.
MOST_WORDS_PAST_THE_END = 0.1


@dataclass(frozen=True)
class Transcript:
    """One recording's words, in order. `origin` names their file in messages."""

    origin: str
    words: Sequence[Word]

    def within(self, seconds: float) -> list[Word]:
        return [word for word in self.words if word.start < seconds]

    def check_fits(self, seconds: float) -> None:
        if len(self.words) - len(self.within(seconds)) > MOST_WORDS_PAST_THE_END * len(self.words):
            raise FillerdetError(
                f"{self.origin}: its words run to {max(self.words).end:.1f} s, but the recording lasts "
                f"{seconds:.1f} s; is it of another recording, or in milliseconds?"
            )
