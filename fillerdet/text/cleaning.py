"""Taking the disfluent words out of a text, subtitles or a transcript."""

import os
from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from itertools import chain
from pathlib import Path

from fillerdet.core.errors import FillerdetError
from fillerdet.formats.documents.cues import unmoved
from fillerdet.formats.documents.opening import read_document
from fillerdet.formats.documents.passages import Speech
from fillerdet.language.identification import foreign_language
from fillerdet.language.vocabulary import FILLERS_OF
from fillerdet.runtime.files import StrPath
from fillerdet.runtime.progress import OnNote, ignore
from fillerdet.text.choosing import Choices, Cleaner, cleaned, cleaner_for
from fillerdet.text.tagging.tags import KEEP, Cleaned, Tag
from fillerdet.text.translating import translator_for

# In an English text, a passage is left alone where another language is so many times as likely.
PASSAGE_ODDS = 10


@dataclass(frozen=True)
class RemovedWord:
    """A word that cleaning removed. `line` and `index` count from 1; with word times, `line` is the word's number."""

    line: int
    index: int
    word: str
    label: str
    confidence: float


class CleanText(str):
    """The clean text as a string, in the format that it came in.

    removed: the words that were taken out.
    doubtful: the words of the edits whose confidence was too low to make them.
    """

    removed: list[RemovedWord]
    doubtful: list[RemovedWord]
    suffix: str
    speech: Speech
    tags: list[list[Tag]]

    @property
    def text(self) -> str:
        return str(self)


def clean(
    text: str | os.PathLike[str],
    *,
    labels: str | Iterable[str] | None = None,
    threshold: float | None = None,
    keep: str | Iterable[str] | None = None,
    language: str | None = None,
    model: StrPath | None = None,
    translator: StrPath | None = None,
    to: str | None = None,
    on_note: OnNote = ignore,
) -> CleanText:
    """Take fillers, markers, repeats, repairs and fragments out of a string, or out of the file at a `Path`.

    labels: which of those to take out. By default all.
    threshold: the least confidence of an edit, from 0 to 1. By default the tagger's own.
    keep: words and phrases that never go.
    language: a code such as "de". By default English, and text in another language is left alone.
    model: a folder that `train` wrote for the task "text": a tagger or a rewriter.
    translator, to: a translation model's Hugging Face name or folder, and the language to translate the clean text to.
    """
    if not isinstance(text, str | os.PathLike):
        raise FillerdetError(f"clean takes a string or a Path, not {type(text).__name__}")
    document = read_document(Path("the text"), text) if isinstance(text, str) else read_document(Path(text))
    translating = translator_for(translator, to)
    choices, speech = Choices.of(labels, threshold, keep), Speech(document.cues)
    words = [[token.text for token in passage] for passage in speech.passages]
    if language or model:
        cleaner = cleaner_for(language, model, on_note)
        source, found = cleaner.language, cleaned(words, cleaner, choices)
    elif foreign := foreign_language([*chain(*words)]):
        advice = f"to clean it, add --language {foreign}" if foreign in FILLERS_OF else "see --language"
        on_note(
            f"{'The text' if isinstance(text, str) else text} does not look like English, so it is left alone; {advice}"
        )
        source, found = foreign, [*map(untouched, words)]
    else:
        source, found = "en", cleaned_where_understood(words, cleaner_for("en", None), choices)
    fluent = [own.texts for own in found]
    fluent = translating.in_place(fluent, source) if translating else fluent

    result = CleanText(document.rendered(speech.texts(fluent), unmoved))
    result.suffix, result.speech, result.tags = document.suffix, speech, [own.tags for own in found]
    pairs = zip(chain(*speech.passages), chain(*result.tags), strict=True)
    tagged = sorted((token, tag) for token, tag in pairs if tag.label != KEEP or tag.doubt)
    result.removed, result.doubtful = (
        [
            RemovedWord(token.line, token.number, token.text, tag.doubt or tag.label, tag.confidence)
            for token, tag in tagged
            if bool(tag.doubt) == is_doubtful
        ]
        for is_doubtful in (False, True)
    )
    return result


def cleaned_where_understood(passages: Sequence[Sequence[str]], cleaner: Cleaner, choices: Choices) -> list[Cleaned]:
    """Clean English text, but for its passages that are plainly in another language."""
    return [
        untouched(words) if own.texts != words and foreign_language(words, PASSAGE_ODDS) else own
        for words, own in zip(passages, cleaned(passages, cleaner, choices), strict=True)
    ]


def untouched(words: Sequence[str]) -> Cleaned:
    return Cleaned([Tag(KEEP, 0)] * len(words), list(words))
