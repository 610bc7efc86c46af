"""Translating cleaned words by whole sentences, with each translated word given a place among the old ones."""

from collections.abc import Iterator, Sequence
from functools import cache
from itertools import pairwise
from typing import Any

from fillerdet.core.errors import FillerdetError
from fillerdet.core.extras import require_extra
from fillerdet.core.files import StrPath
from fillerdet.text.mending import ends_sentence

# Speech with no full stops is cut here.
LONGEST_SENTENCE_WORDS, SENTENCES_AT_ONCE = 60, 32


@cache
def load_translator(name: str) -> tuple[Any, Any]:
    require_extra("asr", "torch", "transformers")
    from transformers import AutoModelForSeq2SeqLM

    from fillerdet.candidates.pretrained import DEVICE, loading, pretrained, pretrained_tokenizer

    with loading(name, "--translator"):
        model = pretrained(AutoModelForSeq2SeqLM.from_pretrained, name).to(DEVICE)
        return pretrained_tokenizer(name), model


class Translator:
    """`target` is the language as the model names it. A model of one pair needs none."""

    def __init__(self, name: StrPath, target: str | None) -> None:
        self.tokenizer, self.model = load_translator(str(name))
        self.prefix, self.options = "", {}
        tasks = getattr(self.model.config, "task_specific_params", None) or {}
        prefixes = {task.rpartition("_to_")[2]: own["prefix"] for task, own in tasks.items() if "_to_" in task}
        vocabulary = self.tokenizer.get_vocab()
        if prefixes:  # As T5 is asked.
            if target not in prefixes:
                raise FillerdetError(f"{name} translates to {', '.join(prefixes)}; name one with --to")
            self.prefix = prefixes[target]
        elif f">>{target}<<" in vocabulary:  # As Marian is.
            self.prefix = f">>{target}<< "
        elif token := next(
            (token for token in (f"__{target}__", target) if "_" in str(token) and token in vocabulary), None
        ):
            self.options = {"forced_bos_token_id": vocabulary[token]}
        elif self.model.config.model_type in ("m2m_100", "mbart", "nllb-moe"):
            raise FillerdetError(f"{name} has no language {target}; give --to one of its own codes")

    def sentences(self, texts: Sequence[str]) -> list[str]:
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

    def in_place(self, passages: Sequence[Sequence[str]]) -> list[list[str]]:
        """For each word, its share of its sentence's translation. One that is "" has gone, and stays so."""
        places = [(number, places) for number, words in enumerate(passages) for places in sentences_in(words)]
        texts = [" ".join(passages[number][at] for at in own) for number, own in places]
        result = [list(words) for words in passages]
        for (number, own), text, translation in zip(places, texts, self.sentences(texts), strict=True):
            words = translation.split() or text.split()
            edges = [-(-nth * len(words) // len(own)) for nth in range(len(own) + 1)]
            for at, (first, stop) in zip(own, pairwise(edges), strict=True):
                result[number][at] = " ".join(words[first:stop])
        return result


def sentences_in(words: Sequence[str]) -> Iterator[list[int]]:
    places: list[int] = []
    for at in (at for at, word in enumerate(words) if word):
        places.append(at)
        if ends_sentence(words[at]) or len(places) == LONGEST_SENTENCE_WORDS:
            yield places
            places = []
    if places:
        yield places
