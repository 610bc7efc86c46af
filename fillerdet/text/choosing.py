"""Choose what cleans a language (a trained tagger, a rewriter or rules), and which of its edits are made."""

from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from functools import cache
from numbers import Real
from pathlib import Path
from typing import Self

from fillerdet.core.errors import FillerdetError
from fillerdet.core.labels import WORD_LABELS, group_of
from fillerdet.language.identification import language_code
from fillerdet.language.vocabulary import FILLERS_OF, plain_word, plain_words
from fillerdet.runtime.files import StrPath
from fillerdet.runtime.progress import OnNote, ignore
from fillerdet.runtime.stored import SETTINGS_FILE
from fillerdet.text.rewriting.rewriter import Rewriter, is_rewriter, read_rewriter_settings
from fillerdet.text.tagging.rules import RuleTagger
from fillerdet.text.tagging.tagger import BUNDLED_TAGGERS, Tagger
from fillerdet.text.tagging.tags import TEXT_LABELS, Cleaned, chosen_tags, deleted

Cleaner = Tagger | RuleTagger | Rewriter


def has_tagger(language: str) -> bool:
    return (BUNDLED_TAGGERS / language / SETTINGS_FILE).is_file()


@cache
def bundled_tagger(language: str) -> Tagger:
    return Tagger(BUNDLED_TAGGERS / language)


def tagger_for(language: str | None, model: StrPath | None, on_note: OnNote = ignore) -> Tagger | RuleTagger:
    if model and is_rewriter(Path(model)):
        raise FillerdetError(f"{model}: this needs a tagger, but that is a rewriter")
    if model:
        return Tagger(model)
    if has_tagger(code := language_code(language)):
        return bundled_tagger(code)
    if code not in FILLERS_OF:
        raise FillerdetError(f"the fillers of {language} are not known; choose from {', '.join(FILLERS_OF)}")
    on_note(
        f"There is no model for {code}, so only fillers and plain repeats go; "
        f"`train --task text --language {code}` makes one"
    )
    return RuleTagger(code)


def cleaner_for(language: str | None, model: StrPath | None, on_note: OnNote = ignore) -> Cleaner:
    """Return the tagger or the rewriter for a language or a model's folder. A rewriter needs whole sentences."""
    if model and is_rewriter(Path(model)):
        return Rewriter(Path(model), tagger_for(read_rewriter_settings(Path(model)).language, None))
    return tagger_for(language, model, on_note)


@dataclass(frozen=True)
class Choices:
    """What the user wants removed. `keep` has phrases as their plain words, and `threshold` overrides the tagger's."""

    labels: frozenset[str] = frozenset(TEXT_LABELS)
    threshold: float | None = None
    keep: tuple[tuple[str, ...], ...] = ()

    @classmethod
    def of(cls, labels: str | Iterable[str] | None, threshold: float | None, keep: str | Iterable[str] | None) -> Self:
        """Check the options of `clean`."""
        if threshold is not None and not (isinstance(threshold, Real) and 0 <= float(threshold) <= 1):
            raise FillerdetError(f"the threshold is a number from 0 to 1, not {threshold!r}")
        listed = [*keep] if isinstance(keep, Iterable) and not isinstance(keep, str) else [keep or ""]
        if not all(isinstance(own, str) for own in listed):
            raise FillerdetError("keep takes a phrase or a list of phrases")
        # A comma may part two phrases, or belong to one.
        phrases = (tuple(plain_words(part.split())) for own in listed for part in (own, *own.split(",")))
        return cls(frozenset(chosen_text_labels(labels)), threshold, tuple(dict.fromkeys(filter(None, phrases))))

    def kept_places(self, tokens: Sequence[str]) -> set[int]:
        words = tuple(map(plain_word, tokens)) if self.keep else ()
        return {
            first + nth
            for phrase in self.keep
            for first, word in enumerate(words)
            if word == phrase[0] and words[first : first + len(phrase)] == phrase
            for nth in range(len(phrase))
        }


def cleaned(passages: Sequence[Sequence[str]], cleaner: Cleaner, choices: Choices | None = None) -> list[Cleaned]:
    choices = choices or Choices()
    if isinstance(cleaner, Rewriter):
        found = cleaner.rewritten(passages, choices.threshold)
    else:
        found = [Cleaned(tags, []) for tags in cleaner.tags(passages, threshold=choices.threshold)]
    results = []
    for tokens, own in zip(passages, found, strict=True):
        tags = chosen_tags(own.tags, choices.labels, choices.kept_places(tokens))
        # A rewriter's new order holds only if all that it dropped goes.
        results.append(own if own.texts and tags == own.tags else deleted(tokens, tags))
    return results


def chosen_text_labels(asked: str | Iterable[str] | None) -> set[str]:
    """Resolve `--labels` for text, where uh and um are the one label `filler`."""
    names = {
        group_of(name.strip().lower()) for name in (asked.split(",") if isinstance(asked, str) else asked or ())
    } - {""}
    if unknown := names - {*TEXT_LABELS, "all", "words"}:
        raise FillerdetError(f"text has no label {min(unknown)}; choose from {', '.join(TEXT_LABELS)}, words or all")
    return (
        set(TEXT_LABELS)
        if not names or "all" in names
        else (names - {"words"}) | (set(WORD_LABELS) if "words" in names else set())
    )
