"""Tagging words as they come."""

from collections.abc import Iterable
from typing import NamedTuple

from fillerdet.core.errors import FillerdetError
from fillerdet.core.files import StrPath
from fillerdet.text.choosing import chosen_text_labels, tagger_for
from fillerdet.text.tagger import KEEP

LOOKAHEAD_WORDS, HISTORY_WORDS = 4, 30


class SettledWord(NamedTuple):
    """`label` is "keep" for a word that stays."""

    word: str
    label: str
    confidence: float


class LiveCleaner:
    """Takes one speaker's words as they come, and settles each within four more. The options are those of `clean`."""

    def __init__(
        self, *, labels: str | Iterable[str] | None = None, language: str | None = None, model: StrPath | None = None
    ) -> None:
        self.tagger, self.labels = tagger_for(language, model), chosen_text_labels(labels)
        self.words: list[str] = []
        self.unsettled = 0

    def feed(self, words: str) -> list[SettledWord]:
        """Takes a word or several, and gives those that are now settled."""
        if not isinstance(words, str):
            raise FillerdetError(f"feed takes text, not {type(words).__name__}")
        settled = []
        for word in words.split():
            self.words, self.unsettled = [*self.words[-HISTORY_WORDS:], word], self.unsettled + 1
            settled += self.settle(self.unsettled - LOOKAHEAD_WORDS, is_open=True)
        return settled

    def finish(self) -> list[SettledWord]:
        """The rest, at the end of a turn. What is fed next begins another."""
        settled, self.words = self.settle(self.unsettled, is_open=False), []
        return settled

    def settle(self, count: int, is_open: bool) -> list[SettledWord]:
        if count <= 0:
            return []
        pairs = list(zip(self.words, self.tagger.tags([self.words], is_open)[0], strict=True))[-self.unsettled :][
            :count
        ]
        self.unsettled -= count
        return [
            SettledWord(word, tag.label if tag.label in self.labels else KEEP, tag.confidence) for word, tag in pairs
        ]
