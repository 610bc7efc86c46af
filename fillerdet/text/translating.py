"""Translating cleaned text by whole sentences, and distributing the translated words over the original positions."""

import re
from collections.abc import Collection, Iterator, Sequence
from functools import cache
from itertools import pairwise
from typing import Any

from fillerdet.core.errors import FillerdetError
from fillerdet.language.punctuation import ends_sentence
from fillerdet.runtime.extras import require_extra
from fillerdet.runtime.files import StrPath

# Speech with no full stops is cut here.
LONGEST_SENTENCE_WORDS, SENTENCES_AT_ONCE = 60, 64
MANY_TO_MANY = ("m2m_100", "mbart", "nllb-moe")
# As M2M-100, NLLB and mBART name French: __fr__, fra_Latn and fr_XX.
LANGUAGE_TOKEN = re.compile(r"__[a-z]{2,3}__|[a-z]{3}_[A-Z][a-z]{3}|[a-z]{2}_[A-Z]{2}")
THREE_LETTERS = dict(
    pair.split(":")
    for pair in "en:eng de:deu fr:fra es:spa pt:por it:ita nl:nld da:dan sv:swe pl:pol hr:hrv tr:tur id:ind ru:rus "
    "zh:zho ja:jpn ko:kor hi:hin".split()
)


@cache
def load_translator(name: str) -> tuple[Any, Any]:
    require_extra("asr", "torch", "transformers")
    from fillerdet.runtime.pretrained import pretrained_seq2seq, ready

    model, tokenizer = pretrained_seq2seq(name, "--translator")
    return tokenizer, ready(model)


class Translator:
    """A translation model.

    `target` is a code such as "de", or the model's own. A model of one language pair needs none.
    """

    def __init__(self, name: StrPath, target: str | None) -> None:
        self.name, (self.tokenizer, self.model) = name, load_translator(str(name))
        self.prefix, self.options = "", {}
        tasks = getattr(self.model.config, "task_specific_params", None) or {}
        prefixes = {task.rpartition("_to_")[2]: own["prefix"] for task, own in tasks.items() if "_to_" in task}
        self.vocabulary, self.only_english = self.tokenizer.get_vocab(), bool(prefixes)
        targets = sorted(token[2:-2] for token in self.vocabulary if re.fullmatch(r">>\w+<<", token))
        prefixes = prefixes or {
            code: f">>{code}<< " for code in targets
        }  # T5's task prefixes, or else Marian's language tokens.
        if prefixes:
            if not (code := code_among(target, prefixes)):
                raise FillerdetError(f"{name} translates to {', '.join(prefixes)}; name one with --to")
            self.prefix = prefixes[code]
        elif self.model.config.model_type in MANY_TO_MANY:
            self.options = {"forced_bos_token_id": self.vocabulary[self.language_token(target, "--to")]}

    def language_token(self, language: str | None, option: str) -> str:
        tokens = {token.strip("_"): token for token in self.vocabulary if LANGUAGE_TOKEN.fullmatch(token)}
        if not (code := code_among(language, tokens)):
            raise FillerdetError(f"{self.name} needs {option} with one of its languages: {', '.join(sorted(tokens))}")
        return tokens[code]

    def sentences(self, texts: Sequence[str], source: str = "en") -> list[str]:
        if self.only_english and source != "en":
            raise FillerdetError(f"{self.name} translates only from English")
        if self.options:
            self.tokenizer.src_lang = self.language_token(source, "--language").strip("_")
        order = sorted(range(len(texts)), key=lambda at: len(texts[at]))
        translated: dict[int, str] = {}
        for batch in (order[at : at + SENTENCES_AT_ONCE] for at in range(0, len(order), SENTENCES_AT_ONCE)):
            inputs = self.tokenizer(
                [self.prefix + texts[at] for at in batch], padding=True, truncation=True, return_tensors="pt"
            )
            longest = 2 * inputs["input_ids"].shape[1] + 10
            made = self.model.generate(**inputs.to(self.model.device), max_new_tokens=longest, **self.options)
            translated |= dict(zip(batch, self.tokenizer.batch_decode(made, skip_special_tokens=True), strict=True))
        return [translated[at] for at in range(len(texts))]

    def in_place(self, passages: Sequence[Sequence[str]], source: str) -> list[list[str]]:
        """Translate the passages, and give each word its share of its sentence's translation. Removed words stay ""."""
        places = [(number, places) for number, words in enumerate(passages) for places in sentences_in(words)]
        texts = [" ".join(passages[number][at] for at in own) for number, own in places]
        result = [list(words) for words in passages]
        for (number, own), text, translation in zip(places, texts, self.sentences(texts, source), strict=True):
            words = translation.split() or text.split()
            edges = [-(-nth * len(words) // len(own)) for nth in range(len(own) + 1)]
            for at, (first, stop) in zip(own, pairwise(edges), strict=True):
                result[number][at] = " ".join(words[first:stop])
        return result


def translator_for(name: StrPath | None, target: str | None) -> Translator | None:
    if target and not name:
        raise FillerdetError("--to needs a --translator, such as google-t5/t5-small")
    return Translator(name, target) if name else None


def code_among(language: str | None, codes: Collection[str]) -> str | None:
    """Return the one of a model's `codes` that stands for the language, or None."""
    asked = (language or "").strip().lower().replace("-", "_")
    plain = asked.partition("_")[0]
    near = (code for code in sorted(codes) if code.partition("_")[0] in (plain, THREE_LETTERS.get(plain)))
    return next((code for code in codes if code.lower() == asked), next(near, None))


def sentences_in(words: Sequence[str]) -> Iterator[list[int]]:
    places: list[int] = []
    for at in (at for at, word in enumerate(words) if word):
        places.append(at)
        if ends_sentence(words[at]) or len(places) == LONGEST_SENTENCE_WORDS:
            yield places
            places = []
    if places:
        yield places
