"""Tagging by rule, for a language with no model."""

from collections.abc import Sequence
from itertools import product

from fillerdet.core.labels import FILLER_GROUP, REPEAT
from fillerdet.language.common_words import WORDS_OF
from fillerdet.language.punctuation import ends_sentence
from fillerdet.language.vocabulary import fillers_of, plain_word, squeezed
from fillerdet.text.tagging.guards import DOUBLED_BY_GRAMMAR
from fillerdet.text.tagging.tags import KEEP, Tag

LONGEST_PLAIN_REPEAT, REPEAT_CONFIDENCE = 3, 0.9


class RuleTagger:
    """Tags fillers, and short words that are clearly said twice, in a language with no model."""

    def __init__(self, language: str) -> None:
        self.language, self.fillers = language, set(fillers_of(language))
        self.common = WORDS_OF.get(language, set()) - set(DOUBLED_BY_GRAMMAR.get(language, "").split())

    def tags(
        self, passages: Sequence[Sequence[str]], is_open: bool = False, threshold: float | None = None
    ) -> list[list[Tag]]:
        return [self.tags_of(tokens, threshold or 0) for tokens in passages]

    def tags_of(self, tokens: Sequence[str], threshold: float) -> list[Tag]:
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
                    tag = Tag(REPEAT, REPEAT_CONFIDENCE, index - places[first])
                    tags[index] = tag if tag.confidence >= threshold else tag._replace(label=KEEP, doubt=REPEAT)
        return tags
