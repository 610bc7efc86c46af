"""A saved rewriter: a sequence-to-sequence model that may reorder the input's words, with a tagger as its fallback."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import Any, NamedTuple

from fillerdet.core.errors import FillerdetError
from fillerdet.core.labels import FILLER_GROUP, MARKER, REPAIR
from fillerdet.language.punctuation import ends_sentence
from fillerdet.language.vocabulary import plain_word
from fillerdet.runtime.extras import require_extra
from fillerdet.runtime.files import parsed_json, read_text
from fillerdet.runtime.stored import SETTINGS_FILE, StoredFormat
from fillerdet.text.rewriting.constrained_decoding import ChoiceOfSaid, SaidWords, Speller, places_of
from fillerdet.text.tagging.rules import RuleTagger
from fillerdet.text.tagging.tagger import Tagger
from fillerdet.text.tagging.tags import KEEP, Cleaned, Tag, deleted

REWRITER_FORMAT = StoredFormat("rewriter", 1)
NETWORK_FOLDER = "network"
LONGEST_WORDS, LONGEST_PIECES, SENTENCES_AT_ONCE = 60, 200, 64


class Rewriting(NamedTuple):
    """A rewritten sentence, with the model's probability of the whole of it."""

    words: list[str]
    chance: float


@dataclass(frozen=True)
class RewriterSettings:
    """A rewriter's settings. If its output has a probability under `least_chance`, the tagger's is used."""

    language: str
    least_chance: float


def is_rewriter(folder: Path) -> bool:
    path = folder / SETTINGS_FILE
    return path.is_file() and REWRITER_FORMAT.names(parsed_json(read_text(path), path))


def read_rewriter_settings(folder: Path) -> RewriterSettings:
    with REWRITER_FORMAT.reading(folder / SETTINGS_FILE) as stored:
        return RewriterSettings(str(stored["language"]), float(stored["least_chance"]))


def rewritings(sentences: Sequence[Sequence[str]], network: Any, speller: Speller) -> list[Rewriting | None]:
    """Rewrite each sentence. The result is None if it is too long, or has words that the tokenizer cannot spell."""
    sources = {
        number: source
        for number, words in enumerate(sentences)
        if len(words) <= LONGEST_WORDS
        and len(source := speller.sentence(words)) <= LONGEST_PIECES
        and SaidWords(words, speller).is_legible
    }
    order, found = sorted(sources, key=lambda number: len(sources[number])), {}
    for batch in (order[at : at + SENTENCES_AT_ONCE] for at in range(0, len(order), SENTENCES_AT_ONCE)):
        choice = ChoiceOfSaid([SaidWords(sentences[number], speller) for number in batch])
        inputs = speller.tokenizer.pad({"input_ids": [sources[number] for number in batch]}, return_tensors="pt")
        network.generate(
            **inputs.to(network.device),
            logits_processor=[choice],
            max_new_tokens=len(sources[batch[-1]]) + 5,
            num_beams=1,
            do_sample=False,
        )
        for number, said, written, chance in zip(batch, choice.said, choice.written, choice.chances, strict=True):
            if (words := said.read(written)) is not None:
                found[number] = Rewriting(words, chance)
    return [found.get(number) for number in range(len(sentences))]


class Rewriter:
    def __init__(self, folder: Path, fallback: Tagger | RuleTagger) -> None:
        require_extra("asr", "torch", "transformers")
        from fillerdet.runtime.pretrained import pretrained_seq2seq, ready

        self.settings, self.fallback = read_rewriter_settings(folder), fallback
        self.language = self.settings.language
        if not (folder / NETWORK_FOLDER).is_dir():
            raise FillerdetError(f"{folder / NETWORK_FOLDER}: missing")
        network, tokenizer = pretrained_seq2seq(str(folder / NETWORK_FOLDER), "--model")
        self.network, self.speller = ready(network), Speller(tokenizer)

    def rewritten(self, passages: Sequence[Sequence[str]], threshold: float | None = None) -> list[Cleaned]:
        tags = self.fallback.tags(passages, threshold=threshold)
        parts = [(number, part) for number, own in enumerate(tags) for part in sentences_of(passages[number], own)]
        made = rewritings([passages[number][part] for number, part in parts], self.network, self.speller)
        moved: list[tuple[int, int, str]] = []
        for (number, part), rewriting in zip(parts, made, strict=True):
            if rewriting and rewriting.chance >= (threshold or self.settings.least_chance):
                tags[number][part], reordered = placed(rewriting, passages[number][part], tags[number][part])
                moved += [(number, part.start + at, word) for at, word in reordered.items()]
        results = [*map(deleted, passages, tags)]
        for number, at, word in moved:
            results[number].texts[at] = word
        return results


def sentences_of(tokens: Sequence[str], tags: Sequence[Tag]) -> Iterator[slice]:
    """Split a passage into sentences. A correction stays with the sentence before it, even across a full stop."""
    first = 0
    for at in range(1, len(tokens) + 1):
        is_last = at == len(tokens)
        is_calm = is_last or (tags[at - 1].label == KEEP and tags[at].label != MARKER)
        ends = is_last or (ends_sentence(tokens[at - 1]) and not tokens[at][0].islower())
        # Speech with no full stops is cut where the tagger sees nothing.
        if is_calm and (ends or (at - first >= LONGEST_WORDS - 15 and tags[at].label == KEEP)):
            yield slice(first, at)
            first = at


def placed(rewriting: Rewriting, tokens: Sequence[str], tags: Sequence[Tag]) -> tuple[list[Tag], dict[int, str]]:
    """Return the tokens' new tags and, if the order changed, the word for each kept position.

    The labels come from the tagger, which also decides on plain fillers.
    """
    words = {
        at: word
        for at, word in zip(places_of(rewriting.words, tokens), rewriting.words, strict=True)
        if at is not None and tags[at] != Tag(FILLER_GROUP, 1)
    }
    is_reordered, kept = list(words) != sorted(words), set(words)
    # A sign that stands alone is no word to take back.
    kept |= {at for at, token in enumerate(tokens) if at - 1 in kept and not (is_reordered or plain_word(token))}
    new = [
        Tag(KEEP, 0)
        if at in kept
        else Tag(REPAIR if tag.label == KEEP else tag.label, max(tag.confidence, round(rewriting.chance, 3)))
        for at, tag in enumerate(tags)
    ]
    return new, dict(zip(sorted(words), words.values(), strict=True)) if is_reordered else {}
