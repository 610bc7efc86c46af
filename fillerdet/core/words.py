"""Words with their times."""

from collections.abc import Iterable, Sequence
from dataclasses import dataclass, field

from fillerdet.core.errors import FillerdetError
from fillerdet.core.intervals import Interval


@dataclass(frozen=True, order=True)
class Word(Interval):
    """A word with its times in seconds. `text` keeps its capitals and punctuation."""

    text: str
    speaker: str | None = field(default=None, compare=False)


class GuessedWord(Word):
    """A word from audio that the recogniser had low confidence in. It is no evidence for or against a filler."""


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


# A silence of this length ends a passage, in seconds.
PASSAGE_GAP_SECONDS = 3


def continues_passage(speaker: str | None, next_speaker: str | None, gap_seconds: float) -> bool:
    """Return whether speech continues a passage of `speaker`. Speech with no named speaker is taken to be theirs."""
    return next_speaker in (None, speaker) and gap_seconds < PASSAGE_GAP_SECONDS


def split_passages(words: Iterable[Word]) -> list[list[Word]]:
    """Split words into passages: what one speaker says without a long silence. No edit crosses a passage's end."""
    passages: list[list[Word]] = []
    speaker = None
    for word in words:
        speaker = speaker or word.speaker
        if not (passages and continues_passage(speaker, word.speaker, word.start - passages[-1][-1].end)):
            passages.append([])
            speaker = word.speaker
        passages[-1].append(word)
    return passages
