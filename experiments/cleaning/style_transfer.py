"""Style transfer after Saini and others (2021): one encoder-decoder, with an embedding that selects fluent output.

It learns by reconstruction and back-translation. It starts from nothing, so it may copy words as well as write them.
"""

from collections import defaultdict
from collections.abc import Iterator, Sequence
from itertools import takewhile
from random import Random
from typing import Any

import torch
from torch import Tensor, nn
from torch.nn.utils.rnn import pad_sequence

from experiments.cleaning.task import Labelled, Method, Passages, Task, megabytes_of
from fillerdet.language.vocabulary import plain_word, plain_words
from fillerdet.text.rewriting.constrained_decoding import places_of
from fillerdet.text.tagging.features import Lexicon
from fillerdet.training.common.scheduling import ScheduledModule
from fillerdet.training.text.train_rewriter import Pair, pairs_in

FLUENT, DISFLUENT = 0, 1
END, NOTHING = "", -1
CHANNELS, WRITTEN_WORDS, LEARNED_WORDS = 192, 400, 2000
RATE, BATCH_WORDS, LONGEST_WORDS, PAIRS = 3e-3, 350, 26, 500
STEPS, FIRST_STEPS = {"en": 2400, "fr": 1000}, 200


class StyleTransfer(ScheduledModule):
    def __init__(self, lexicon: Lexicon) -> None:
        super().__init__()
        self.lexicon, self.random = lexicon, Random(0)
        # Every spelling gets a number when it is first met. The first are those that can be written without copying.
        self.spellings = [END, *lexicon.words[1:WRITTEN_WORDS]]
        self.numbers = {word: number for number, word in enumerate(self.spellings)}
        self.words, self.domains = nn.Embedding(LEARNED_WORDS, CHANNELS), nn.Embedding(2, CHANNELS)
        self.vectors = nn.Linear(lexicon.vectors.shape[1], CHANNELS)
        self.encoder = nn.LSTM(CHANNELS, CHANNELS // 2, 2, batch_first=True, bidirectional=True)
        self.decoder = nn.LSTM(3 * CHANNELS, CHANNELS, batch_first=True)
        self.attend, self.point = nn.Linear(CHANNELS, CHANNELS), nn.Linear(CHANNELS, CHANNELS)
        self.mix, self.write = nn.Linear(3 * CHANNELS, CHANNELS), nn.Linear(CHANNELS, WRITTEN_WORDS)
        nn.init.normal_(self.words.weight, std=0.3)

    def transfer_batch_to_device(self, batch: Any, *_: Any) -> Any:
        return batch

    def numbered(self, sentences: Passages) -> Tensor:
        for word in {word for words in sentences for word in words} - self.numbers.keys():
            self.numbers[word] = len(self.spellings)
            self.spellings.append(word)
        rows = [torch.tensor([self.numbers[word] for word in (*words, END)]) for words in sentences]
        return pad_sequence(rows, batch_first=True, padding_value=NOTHING)

    def embed(self, numbers: Tensor) -> Tensor:
        ids = torch.tensor(
            [[self.lexicon.ids.get(self.spellings[max(0, number)], 1) for number in row] for row in numbers.tolist()]
        )
        vectors = torch.from_numpy(self.lexicon.unit_vectors(ids.numpy()))
        return self.words(ids.clamp(max=LEARNED_WORDS - 1)) + self.vectors(5 * vectors)

    def decode(
        self, source: Tensor, states: Tensor, last: Tensor, domain: int, memory: Any = None
    ) -> tuple[Tensor, Any]:
        """Return the probability of generating each common word, followed by that of copying each source word."""
        # The decoder reads where its last word stands in the source, which tells it how far it has come.
        matches = (last[..., None] == source[:, None]).to(states.dtype)
        style = self.domains.weight[domain].expand(*last.shape, -1)
        read = matches / matches.sum(-1, keepdim=True).clamp(min=1) @ states
        hidden, memory = self.decoder(torch.cat([self.embed(last), read, style], dim=-1), memory)
        padding = (source == NOTHING)[:, None]
        context = (self.attend(hidden) @ states.mT).masked_fill(padding, -1e4).softmax(-1) @ states
        mixed = self.mix(torch.cat([hidden, context, style], dim=-1)).tanh()
        logits = torch.cat([self.write(mixed), (self.point(mixed) @ states.mT).masked_fill(padding, -1e4)], dim=-1)
        return logits.float().softmax(-1), memory

    def choices(self, source: Tensor) -> Tensor:
        return torch.cat([torch.arange(WRITTEN_WORDS).expand(len(source), -1), source], dim=1)

    def loss(self, sources: Passages, targets: Passages, domain: int) -> Tensor:
        source, target = self.numbered(sources), self.numbered(targets)
        last = nn.functional.pad(target[:, :-1], (1, 0))
        chances, _ = self.decode(source, self.encoder(self.embed(source))[0], last, domain)
        is_right = (self.choices(source)[:, None] == target[..., None]) & (target != NOTHING)[..., None]
        return -((chances * is_right).sum(-1)[is_right.any(-1)] + 1e-9).log().mean()

    @torch.no_grad()
    def translate(self, sentences: Passages, domain: int, sample: bool = False) -> list[list[str]]:
        source = self.numbered(sentences)
        states, choices = self.encoder(self.embed(source))[0], self.choices(source)
        written, memory = torch.zeros(len(source), 1, dtype=torch.long), None
        for _ in range(source.shape[1] + 8 * (domain == DISFLUENT)):
            chances, memory = self.decode(source, states, written[:, -1:], domain, memory)
            by_word = ((source[..., None] == choices[:, None]) * chances).sum(-1)
            pooled = torch.cat([chances[:, 0, :WRITTEN_WORDS], by_word], dim=1)
            best = chances[:, 0].multinomial(1) if sample else pooled.argmax(-1, keepdim=True)
            written = torch.cat([written, choices.gather(1, best).clamp(min=0)], dim=1)
            if (written[:, 1:] == 0).any(dim=1).all():
                break
        return [[self.spellings[number] for number in takewhile(bool, row[1:])] for row in written.tolist()]

    def noisy(self, words: Sequence[str]) -> list[str]:
        """Add noise: delete and insert common words, and swap neighbours."""
        random, common = self.random, self.spellings[1:WRITTEN_WORDS]
        kept = [
            word
            for word in words
            if self.lexicon.ids.get(word, WRITTEN_WORDS) >= WRITTEN_WORDS or random.random() > 0.08
        ]
        for _ in (word for word in words if random.random() < 0.08):
            kept.insert(random.randint(0, len(kept)), common[int(len(common) ** random.random()) - 1])
        return [word for _, word in sorted(enumerate(kept), key=lambda pair: pair[0] + random.uniform(0, 1.3))]

    def training_step(self, batch: tuple[int, Passages, Sequence[Pair]]) -> Tensor:
        domain, sentences, pairs = batch
        sources = [*map(self.noisy, sentences)]
        if self.global_step >= FIRST_STEPS:
            # Disfluencies are each unlikely, so they come only by sampling.
            sources += self.translate(sentences, 1 - domain, sample=domain == FLUENT)
        targets = [*sentences, *sentences][: len(sources)]
        return self.loss(
            sources + [pair[domain] for pair in pairs], targets + [pair[1 - domain] for pair in pairs], domain
        )


def batches_of(
    sides: Sequence[Passages], pairs: Sequence[Pair], random: Random
) -> Iterator[tuple[int, Passages, list[Pair]]]:
    by_length: list[dict[int, list[Sequence[str]]]] = [defaultdict(list), defaultdict(list)]
    for groups, side in zip(by_length, sides, strict=True):
        for words in map(plain_words, side):
            for first in range(0, len(words) - 2, LONGEST_WORDS):
                groups[len(words[first : first + LONGEST_WORDS]) // 3].append(words[first : first + LONGEST_WORDS])
    while True:
        for domain, groups in enumerate(by_length):
            (group,) = random.choices([*groups.values()], [sum(map(len, own)) for own in groups.values()])
            fitting = [pair for pair in pairs if len(pair[0]) <= 2 * len(group[0])]
            yield (
                domain,
                random.choices(group, k=BATCH_WORDS // len(group[0])),
                random.sample(fitting, min(6, len(fitting))),
            )


def style_transfer(task: Task, pair_count: int = 0) -> Method:
    random, model = Random(0), StyleTransfer(task.lexicon)
    pairs = [(plain_words(said), plain_words(clean)) for said, clean in pairs_in(task.texts("train"))]
    pairs = random.sample([pair for pair in pairs if pair[0] != pair[1]], pair_count)
    model.learn(batches_of(task.unpaired(), pairs, random), RATE, steps=STEPS[task.language])

    def clean(passages: Passages) -> list[Labelled]:
        """Clean the passages. The kept words get their original capitals and punctuation back."""
        pieces = [
            (number, words[first : first + LONGEST_WORDS])
            for number, words in enumerate(passages)
            for first in range(0, len(words), LONGEST_WORDS)
        ]
        order, kept = sorted(range(len(pieces)), key=lambda at: len(pieces[at][1])), {}
        for batch in (order[at : at + 64] for at in range(0, len(order), 64)):
            for at, words in zip(
                batch, model.translate([plain_words(pieces[at][1]) for at in batch], FLUENT), strict=True
            ):
                kept[at] = places_of(words, pieces[at][1])
        removed: list[list[bool]] = [[] for _ in passages]
        for at, (number, said) in enumerate(pieces):
            removed[number] += [bool(plain_word(word)) and place not in kept[at] for place, word in enumerate(said)]
        return [*map(task.cleaned, passages, removed)]

    return Method(clean, megabytes_of(model) + task.lexicon.vectors.nbytes / 1e6)
