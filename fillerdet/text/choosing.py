"""The tagger for a language: a trained one, or else rules."""

from collections.abc import Iterable, Sequence
from functools import cache
from itertools import product

from fillerdet.core.errors import FillerdetError
from fillerdet.core.files import StrPath
from fillerdet.core.labels import FILLER_GROUP, REPEAT, WORD_LABELS, group_of
from fillerdet.core.progress import OnNote, ignore
from fillerdet.text.features import plain_word
from fillerdet.text.languages import FILLERS_OF, LEAST_SHARE, WORDS_OF, fillers_of, language_code, language_shares
from fillerdet.text.mending import ends_sentence
from fillerdet.text.tagger import BUNDLED_TAGGERS, KEEP, TEXT_LABELS, Tag, Tagger
from fillerdet.text.vocabulary import spelling, squeezed

LONGEST_PLAIN_REPEAT = 3
# Grammar puts these twice in a row: "nous nous levons", "die die kommen".
DOUBLED_BY_GRAMMAR = {
    "fr": "nous vous",
    "de": "der die das den dem sie ihr",
    "nl": "die dat je ze het",
    "pt": "se",
    "it": "piano",
}
# With fewer words than this, an unknown language cannot be told from English.
FEWEST_WORDS = 25


class RuleTagger:
    """For a language with no model: its fillers, and short words that are plainly said twice."""

    def __init__(self, language: str) -> None:
        self.fillers = set(fillers_of(language))
        self.common = WORDS_OF.get(language, set()) - set(DOUBLED_BY_GRAMMAR.get(language, "").split())

    def tags(self, passages: Sequence[Sequence[str]], is_open: bool = False) -> list[list[Tag]]:
        return [self.tags_of(tokens) for tokens in passages]

    def tags_of(self, tokens: Sequence[str]) -> list[Tag]:
        words = [*map(plain_word, tokens)]
        tags = [Tag(FILLER_GROUP, 1) if squeezed(word) in self.fillers else Tag(KEEP, 0) for word in words]
        places = [index for index, tag in enumerate(tags) if tag.label == KEEP]
        said = [words[index] for index in places]
        for first, length in product(range(len(places)), range(1, LONGEST_PLAIN_REPEAT + 1)):
            take = said[first : first + length]
            if (
                take == said[first + length : first + 2 * length]
                and self.common & set(take)
                and not ends_sentence(tokens[places[first + length - 1]])
            ):
                for index in places[first : first + length]:
                    tags[index] = Tag(REPEAT, 0.9)
        return tags


@cache
def bundled_tagger(language: str) -> Tagger:
    return Tagger(BUNDLED_TAGGERS / language)


def tagger_for(language: str | None, model: StrPath | None, on_note: OnNote = ignore) -> Tagger | RuleTagger:
    if model:
        return Tagger(model)
    if (BUNDLED_TAGGERS / (code := language_code(language))).is_dir():
        return bundled_tagger(code)
    if code not in FILLERS_OF:
        raise FillerdetError(f"the fillers of {language} are not known; choose from {', '.join(FILLERS_OF)}")
    on_note(
        f"There is no model for {code}, so only fillers and plain repeats go; "
        f"`train --task text --language {code}` makes one"
    )
    return RuleTagger(code)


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
