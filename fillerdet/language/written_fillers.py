"""Separating the fillers that a transcript wrote from its words."""

from collections.abc import Sequence

from fillerdet.core.labels import FILLER_GROUP, FILLERS, Span
from fillerdet.core.words import Word
from fillerdet.language.identification import is_english
from fillerdet.language.vocabulary import MARKED, SILENCES, VOCABULARY, spelling

# As often an exclamation as a filler, so only the sound decides.
EXCLAMATIONS = {"ah", "eh", "ahh"}


def split_words_and_fillers(entries: Sequence[Word]) -> tuple[list[Word], list[Span]]:
    """Split a transcript into words and written fillers, which are labelled by class. Tags and hums are dropped."""
    words, written = [], []
    english = is_english([entry.text for entry in entries])
    for entry in sorted(entries):
        meaning, spelt = VOCABULARY.meaning_among_words(entry.text, english), spelling(entry.text)
        if meaning in (*FILLERS, FILLER_GROUP):
            written += [] if spelt in EXCLAMATIONS else [Span(entry.start, entry.end, meaning)]
        elif spelt not in SILENCES and not MARKED.match(entry.text):
            words.append(entry)
    return words, written


def is_filler_spelling(text: str) -> bool:
    """Return whether one word, with no context to tell its language, is spelt as an English filler."""
    return VOCABULARY.meaning_among_words(text, True) in (*FILLERS, FILLER_GROUP)
