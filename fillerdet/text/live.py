"""Clean words as they come, with the same tagger and a bounded delay."""

from collections.abc import Iterable
from typing import NamedTuple

from fillerdet.core.errors import FillerdetError
from fillerdet.language.glued_words import unglued
from fillerdet.runtime.files import StrPath
from fillerdet.text.choosing import Choices, tagger_for
from fillerdet.text.tagging.tagger import WINDOW_WORDS
from fillerdet.text.tagging.tags import KEEP, chosen_tags, edits_in

DELAY_WORDS, MOST_DELAY_WORDS = 20, 40


class SettledWord(NamedTuple):
    """A word whose label is final. The label "keep" means that it stays."""

    word: str
    label: str
    confidence: float


class LiveCleaner:
    """Cleans one speaker's words as they arrive. Each is final within `delay` more. Other options are those of `clean`.

    An edit is settled whole. One that is longer than the delay stays.
    """

    def __init__(
        self,
        *,
        labels: str | Iterable[str] | None = None,
        threshold: float | None = None,
        keep: str | Iterable[str] | None = None,
        language: str | None = None,
        model: StrPath | None = None,
        delay: int = DELAY_WORDS,
    ) -> None:
        if not (isinstance(delay, int) and 1 <= delay <= MOST_DELAY_WORDS):
            raise FillerdetError(f"the delay is a number of words from 1 to {MOST_DELAY_WORDS}, not {delay!r}")
        self.tagger, self.choices = tagger_for(language, model), Choices.of(labels, threshold, keep)
        self.delay = delay
        self.settled: list[SettledWord] = []
        self.pending: list[str] = []

    def feed(self, words: str | Iterable[str]) -> list[SettledWord]:
        """Take a word, a string of words or a list of words. Return the words that are now settled."""
        texts = [*words] if isinstance(words, Iterable) and not isinstance(words, str) else [words]
        if not all(isinstance(text, str) for text in texts):
            raise FillerdetError("feed takes a word or a list of words, as text")
        settled = []
        for word in (word for text in texts for token in text.split() for word in unglued(token)):
            self.pending.append(word)
            settled += self.settle(len(self.pending) - self.delay, is_open=True)
        return settled

    def finish(self) -> list[SettledWord]:
        """Return the rest, at the end of a turn. What is fed next begins another."""
        settled, self.settled = self.settle(len(self.pending), is_open=False), []
        return settled

    def settle(self, count: int, is_open: bool) -> list[SettledWord]:
        """Settle the oldest `count` pending words, and the rest of an edit that one of them begins."""
        if count <= 0:
            return []
        history = self.settled[len(self.pending) - WINDOW_WORDS :]
        words, first = [*(own.word for own in history), *self.pending], len(history)
        # It is too late for an edit that takes in a word which has already been given out as kept.
        kept = self.choices.kept_places(words) | {at for at, own in enumerate(history) if own.label == KEEP}
        tags = chosen_tags(self.tagger.tags([words], is_open, self.choices.threshold)[0], self.choices.labels, kept)
        stop = first + count
        for places in edits_in(tags):
            if places[0] < stop and tags[places[0]].label != KEEP:
                stop = max(stop, places[-1] + 1)
        settled = [SettledWord(words[at], tags[at].label, tags[at].confidence) for at in range(first, stop)]
        self.settled, self.pending = [*history, *settled], words[stop:]
        return settled
