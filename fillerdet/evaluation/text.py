"""Scoring a tagger word by word. docs/clean.md defines the figures."""

from collections import Counter
from collections.abc import Sequence
from dataclasses import replace
from itertools import product
from statistics import fmean
from typing import Any

from fillerdet.core.errors import FillerdetError
from fillerdet.core.labels import FRAGMENT, MARKER, REPAIR, REPEAT, UNSURE
from fillerdet.corpus.split import split_named
from fillerdet.corpus.text import REMOVED_TAG, TaggedText, read_text_corpus, with_text_splits
from fillerdet.corpus.types import DEV, TEST
from fillerdet.evaluation.tables import rates
from fillerdet.language.vocabulary import EVERYWHERE, plain_word, plain_words
from fillerdet.runtime.files import StrPath
from fillerdet.runtime.progress import OnNote, ignore
from fillerdet.runtime.stored import StoredFormat
from fillerdet.text.choosing import Cleaner, cleaned, cleaner_for
from fillerdet.text.tagging.tags import KEEP, TEXT_LABELS, Tag

GROUPS = {"edited": {REPEAT, REPAIR}, MARKER: {MARKER}, "any": {*TEXT_LABELS, REMOVED_TAG}}


def bare(text: TaggedText) -> TaggedText:
    """Return the text in lower case, without punctuation or fragments, as published work scores it."""
    pairs = [
        (plain_word(word), tag)
        for word, tag in zip(text.words, text.tags, strict=True)
        if plain_word(word) and tag != FRAGMENT
    ]
    return replace(text, words=[word for word, _ in pairs], tags=[tag for _, tag in pairs], scores=None)


def exact_repeats(tokens: Sequence[str], longest: int = 4) -> list[Tag]:
    """Tag the first take of every exact repeat, counting past fillers. This is the baseline that a tagger must beat."""
    places = [at for at, token in enumerate(tokens) if plain_word(token) not in EVERYWHERE]
    words, tags = [plain_word(tokens[at]) for at in places], [Tag(KEEP, 0)] * len(tokens)
    for first, length in product(range(len(words)), range(1, longest + 1)):
        if words[first : first + length] == words[first + length : first + 2 * length]:
            for at in places[first : first + length]:
                tags[at] = Tag(REPEAT, 1)
    return tags


def text_figures(texts: Sequence[TaggedText], found: Sequence[Sequence[Tag]]) -> dict[str, float]:
    pairs = Counter(
        (truth, tag.label)
        for text, tags in zip(texts, found, strict=True)
        for truth, tag in zip(text.tags, tags, strict=True)
        if truth != UNSURE
    )
    figures: dict[str, float] = {"words": pairs.total()}
    for name, labels in GROUPS.items():
        right, reference, listed = (
            sum(
                count
                for (truth, label), count in pairs.items()
                if (truth in labels or not by_truth) and (label in labels or not by_label)
            )
            for by_truth, by_label in ((True, True), (True, False), (False, True))
        )
        if reference:
            figures |= {f"{name} {figure}": value for figure, value in rates(right, listed - right, reference).items()}
    fluent = sum(count for (truth, _), count in pairs.items() if truth == KEEP)
    return figures | {"lost/1000": round(1000 * (fluent - pairs[KEEP, KEEP]) / max(1, fluent), 3)}


def cleaning_figures(texts: Sequence[TaggedText], cleaner: Cleaner) -> dict[str, float]:
    """Score a cleaner on tagged texts. For pairs, `exact` is the share whose words equal those of the clean text."""
    found = cleaned([text.words for text in texts], cleaner)
    exact = [
        plain_words(own.texts) == plain_words(text.clean)
        for text, own in zip(texts, found, strict=True)
        if text.clean is not None
    ]
    figures = text_figures(texts, [own.tags for own in found])
    return figures | ({"pairs": len(exact), "exact": round(fmean(exact), 3)} if exact else {})


def evaluate_text(
    corpus: StrPath,
    *,
    split: str | None = None,
    language: str | None = None,
    model: StrPath | None = None,
    on_note: OnNote = ignore,
) -> dict[str, Any]:
    texts, cleaner = read_text_corpus(corpus), cleaner_for(language, model, on_note)
    named = {text.split for text in texts}
    # A model of the user's own has learned from all but what training held out.
    name = (
        split_named(split or "")
        or (split or "").lower()
        or next((name for name in (DEV, TEST) if name in named), DEV if model else "all")
    )
    if not (chosen := texts if name == "all" else [text for text in with_text_splits(texts) if text.split == name]):
        raise FillerdetError(f"{corpus}: no text is in the split {name}")
    on_note(f"Scoring {name}: {len(chosen)} texts")
    sources = {
        source: [text for text in chosen if text.source == source]
        for source in dict.fromkeys(text.source for text in chosen)
    }
    figures = {source: cleaning_figures(own, cleaner) for source, own in sources.items()}
    return StoredFormat("text-evaluation", 1).header | {"sources": figures}
