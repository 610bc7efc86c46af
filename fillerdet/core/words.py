"""Words with their times."""

from collections.abc import Iterable, Iterator, Sequence
from dataclasses import KW_ONLY, dataclass, field
from typing import Any

from fillerdet.core.errors import FillerdetError
from fillerdet.core.intervals import Interval

WORD_FIELDS = ("start", "end", "text", "speaker")


@dataclass(frozen=True, order=True)
class Word(Interval):
    """A word with its times in seconds. `text` keeps its capitals and punctuation.

    is_guess: the recogniser had low confidence here, so the word is no evidence for or against a filler.
    is_aligned: its edges were fitted to the sound, so a cut can be made on them.
    """

    text: str
    speaker: str | None = field(default=None, compare=False)
    _: KW_ONLY
    is_guess: bool = field(default=False, compare=False, repr=False)
    is_aligned: bool = field(default=False, compare=False, repr=False)

    def __iter__(self) -> Iterator[Any]:
        return (getattr(self, name) for name in WORD_FIELDS)


# Speech has two or three words a second. In a language that it lacks, a recogniser is sure of far fewer.
LEAST_WORDS_A_SECOND, LEAST_SPEECH_SECONDS = 0.7, 2


def is_understood(words: Iterable[Word], speech_seconds: float) -> bool:
    """Return whether a recogniser was sure of enough words for so much speech."""
    sure = sum(not word.is_guess for word in words)
    return speech_seconds < LEAST_SPEECH_SECONDS or sure >= LEAST_WORDS_A_SECOND * speech_seconds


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
