"""Taking the disfluent words out of a text, subtitles or a transcript."""

import json
import os
from collections.abc import Iterable, Mapping
from dataclasses import dataclass
from html import escape
from pathlib import Path

from fillerdet.core.errors import FillerdetError
from fillerdet.core.files import StrPath
from fillerdet.core.progress import OnNote, ignore
from fillerdet.core.stored import StoredFormat
from fillerdet.editing.translating import translator_for
from fillerdet.formats.cues import unmoved
from fillerdet.formats.documents import read_document
from fillerdet.formats.escaping import one_line, records_as_csv
from fillerdet.formats.passages import mended_words, passages_in, texts_with
from fillerdet.text.choosing import chosen_text_labels, cleaned, cleaner_for, foreign_language
from fillerdet.text.tagger import KEEP, TEXT_LABELS, Cleaned, Tag

WORD_COLUMNS = ("file", "line", "index", "word", "label", "confidence")


@dataclass(frozen=True)
class RemovedWord:
    """`line` and `index` count from 1. In a file of word times, the line is the word's number."""

    line: int
    index: int
    word: str
    label: str
    confidence: float


class CleanText(str):
    """The text without its disfluent words, in the format that it came in. `removed` has those words."""

    removed: list[RemovedWord]
    passages: list[list[tuple[str, str | None]]]

    @property
    def text(self) -> str:
        return str(self)


def clean(
    text: str | os.PathLike[str],
    *,
    labels: str | Iterable[str] | None = None,
    language: str | None = None,
    model: StrPath | None = None,
    translator: StrPath | None = None,
    to: str | None = None,
    on_note: OnNote = ignore,
) -> CleanText:
    """Take fillers, markers, repeats, repairs and fragments out of a string, or out of the file at a `Path`.

    labels: which of those to take out. By default all.
    language: a code such as "de". By default English, and text in another language is left alone.
    model: a folder that `train` wrote for the task "text": a tagger or a rewriter.
    translator, to: a translation model's Hugging Face name or folder, and the language to translate the clean text to.
    """
    if not isinstance(text, str | os.PathLike):
        raise FillerdetError(f"clean takes a string or a Path, not {type(text).__name__}")
    document = read_document(Path("the text"), text) if isinstance(text, str) else read_document(Path(text))
    translating = translator_for(translator, to)
    chosen, passages = chosen_text_labels(labels), passages_in(document.cues)
    words = [[token.text for token in passage] for passage in passages]
    if (
        not (language or model)
        and (foreign := foreign_language([word for passage in words for word in passage])) is not None
    ):
        advice = f"; to clean it, add --language {foreign}" if foreign else "; see --language"
        on_note(
            f"{'The text' if isinstance(text, str) else text} does not look like English, so it is left alone{advice}"
        )
        source, found = foreign, [Cleaned([Tag(KEEP, 0)] * len(passage), passage) for passage in words]
    else:
        cleaner = cleaner_for(language, model, on_note)
        source, found = cleaner.language, cleaned(words, cleaner)
    removed = {
        token: tag
        for passage, own in zip(passages, found, strict=True)
        for token, tag in zip(passage, own.tags, strict=True)
        if tag.label in chosen
    }

    fluent = [own.texts for own in found] if chosen == set(TEXT_LABELS) else mended_words(passages, removed)
    fluent = translating.in_place(fluent, source) if translating else fluent
    result = CleanText(document.rendered(texts_with(document.cues, passages, fluent), unmoved))
    result.removed = [
        RemovedWord(token.line, token.index, token.text, *removed[token])
        for token in sorted(removed, key=lambda token: (token.cue, token.first))
    ]
    result.passages = [
        [(token.text, removed[token].label if token in removed else None) for token in passage] for passage in passages
    ]
    return result


def struck_through(result: CleanText, on_terminal: bool) -> str:
    before, after = ("\x1b[9;31m", "\x1b[0m") if on_terminal else ("[-", "-]")
    return "".join(
        " ".join(before + one_line(word) + after if label else one_line(word) for word, label in passage) + "\n"
        for passage in result.passages
    )


def as_page(results: Mapping[str, CleanText]) -> str:
    def marked(word: str, label: str | None) -> str:
        return (
            f'<del class="{label}" title="{label}">{escape(one_line(word))}</del>' if label else escape(one_line(word))
        )

    colours = dict(zip(TEXT_LABELS, ("#f0a030", "#16a06a", "#5b67dd", "#d2404e", "#8b92a3"), strict=True))
    style = "".join(f".{label}{{background:{colour}44}}" for label, colour in colours.items())
    body = "".join(
        f"<h2>{escape(one_line(name))}</h2>"
        + "".join(f"<p>{' '.join(marked(*word) for word in passage)}</p>" for passage in result.passages)
        for name, result in results.items()
    )
    return f"""<!doctype html>
<html><head><meta charset="utf-8"><meta name="viewport" content="width=device-width, initial-scale=1">
<meta name="color-scheme" content="light dark"><title>What cleaning removes</title>
<style>body{{max-width:46em;margin:2em auto;padding:0 1em;font:17px/1.7 system-ui,sans-serif}}
del,span{{padding:1px 3px;border-radius:4px}}{style}</style></head>
<body><p>{" ".join(f'<span class="{label}">{label}</span>' for label in TEXT_LABELS)}</p>{body}</body></html>
"""


def removed_words_text(results: Mapping[str, CleanText], format: str) -> str:
    records = [{"file": name, **vars(word)} for name, result in results.items() for word in result.removed]
    if format == "csv":
        return records_as_csv(WORD_COLUMNS, records)
    return json.dumps(StoredFormat("words", 1).header | {"words": records}, indent=2) + "\n"
