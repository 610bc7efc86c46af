"""What cleans a language: a trained tagger or rewriter, or else rules."""

from collections.abc import Iterable, Sequence
from functools import cache
from pathlib import Path

from fillerdet.core.errors import FillerdetError
from fillerdet.core.files import StrPath
from fillerdet.core.labels import WORD_LABELS, group_of
from fillerdet.core.progress import OnNote, ignore
from fillerdet.core.stored import SETTINGS_FILE
from fillerdet.text.languages import LEAST_SHARE, language_code, language_shares
from fillerdet.text.rewriter import Rewriter, is_rewriter, read_rewriter_settings
from fillerdet.text.rules import RuleTagger
from fillerdet.text.tagger import BUNDLED_TAGGERS, TEXT_LABELS, Cleaned, Tagger, deleted
from fillerdet.text.vocabulary import FILLERS_OF, spelling

# With fewer words than this, an unknown language cannot be told from English.
FEWEST_WORDS = 25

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
    """Where whole sentences are at hand, `model` may be a rewriter too."""
    if model and is_rewriter(Path(model)):
        return Rewriter(Path(model), tagger_for(read_rewriter_settings(Path(model)).language, None))
    return tagger_for(language, model, on_note)


def cleaned(passages: Sequence[Sequence[str]], cleaner: Cleaner) -> list[Cleaned]:
    return (
        cleaner.rewritten(passages)
        if isinstance(cleaner, Rewriter)
        else [*map(deleted, passages, cleaner.tags(passages))]
    )


def foreign_language(words: Sequence[str]) -> str | None:
    """Its code, or "" for one that we do not know. None where the text may be English."""
    shares, letters = language_shares(words), "".join(map(spelling, words[:2000]))
    best = max(shares, key=shares.__getitem__)
    if shares[best] >= LEAST_SHARE and shares[best] > 1.3 * shares["en"]:
        return best
    is_latin = sum(letter < "\u0250" for letter in letters) >= len(letters) / 2
    return None if is_latin and (len(words) < FEWEST_WORDS or shares["en"] >= LEAST_SHARE) else ""


def chosen_text_labels(asked: str | Iterable[str] | None) -> set[str]:
    """Uh and um are one label in text."""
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
