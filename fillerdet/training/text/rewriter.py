"""Fine-tuning a sequence-to-sequence model to write the fluent text, using only the input's words."""

import json
from collections.abc import Iterator, Sequence
from contextlib import suppress
from dataclasses import asdict
from difflib import get_close_matches
from pathlib import Path
from random import Random
from tempfile import TemporaryDirectory
from typing import Any, NamedTuple

import torch
from torch import Tensor
from torch.nn.utils.rnn import pad_sequence

from fillerdet.language.vocabulary import plain_words
from fillerdet.runtime.files import write_whole
from fillerdet.runtime.pretrained import pretrained_seq2seq
from fillerdet.runtime.progress import OnProgress
from fillerdet.runtime.stored import SETTINGS_FILE
from fillerdet.text.rewriting.constrained_decoding import SaidWords, Speller, forms_of, identity, without_stops
from fillerdet.text.rewriting.rewriter import NETWORK_FOLDER, REWRITER_FORMAT, RewriterSettings
from fillerdet.training.common.hardware import uses_gpu
from fillerdet.training.common.scheduling import ScheduledModule
from fillerdet.training.common.settings import TrainingSettings
from fillerdet.training.text.train_rewriter import Pair

LEARNING_RATE, BATCH_PIECES, BATCHES_SORTED = 7e-4, 700, 40
# The learning rate is for a network of this width. A wider one gets a lower rate.
CHANNELS = 512
MOST_PASSES, FEWEST_STEPS = 6, 40
LEAST_CHANCE = 0.15
# Pairs are seldom fluent to begin with, though most speech is. And some recognisers write no punctuation.
SHARE_FLUENT, SHARE_BARE = 0.12, 0.08


class Example(NamedTuple):
    """One pair as token ids. `allowed` are the tokens that the model may choose from."""

    source: list[int]
    target: list[int]
    allowed: set[int] | None


def as_said(word: str, tokens: dict[str, str]) -> str:
    """Return the input word that is closest to a word of the clean text, in the form that the rewriter could write."""
    for near in [identity(word)] if identity(word) in tokens else get_close_matches(identity(word), tokens, 1, 0.75):
        said, capital, lower = forms_of(tokens[near])
        form = capital if word[0].isupper() else lower if word[0].islower() else said
        return form + word[len(without_stops(word)) :]
    return word


def example_of(pair: Pair, speller: Speller) -> Example:
    tokens = {identity(token): token for token in pair[0]}
    target = speller.sentence([as_said(word, tokens) for word in pair[1]])
    return Example(speller.sentence(pair[0]), target, SaidWords(pair[0], speller).all_pieces)


def examples_of(pairs: Sequence[Pair], speller: Speller, random: Random) -> Iterator[Example]:
    while True:
        for said, clean in random.sample(pairs, len(pairs)):
            for pair in [(said, clean), (clean, clean)][: 1 + (random.random() < SHARE_FLUENT)]:
                if random.random() < SHARE_BARE:
                    pair = plain_words(pair[0]), plain_words(pair[1])
                yield example_of(pair, speller)


def batches_of(examples: Iterator[Example], random: Random) -> Iterator[dict[str, Tensor]]:
    """Yield batches of examples with similar lengths, padded with -1."""
    while True:
        waiting, size = [], 0
        while size < BATCH_PIECES * BATCHES_SORTED:
            waiting.append(next(examples))
            size += len(waiting[-1].source)
        batches: list[list[Example]] = [[]]
        for example in sorted(waiting, key=lambda example: len(example.source) + 2 * len(example.target)):
            if len(batches[-1]) * len(example.source) >= BATCH_PIECES:
                batches.append([])
            batches[-1].append(example)
        for batch in random.sample(batches, len(batches)):
            yield {
                name: pad_sequence([torch.tensor([*row]) for row in rows], batch_first=True, padding_value=-1)
                for name, rows in zip(Example._fields, zip(*batch, strict=True), strict=True)
                if rows[0] is not None
            }


class RewriterModule(ScheduledModule):
    def __init__(self, network: Any) -> None:
        super().__init__()
        self.network = network
        # Most words never come in the pairs, and must go on meaning what they did.
        for table in (network.get_input_embeddings(), network.get_output_embeddings()):
            table.requires_grad_(False)

    def optimiser(self) -> torch.optim.Optimizer:
        return torch.optim.AdamW(
            [weight for weight in self.parameters() if weight.requires_grad], self.learning_rate, fused=True
        )

    def logits_of(self, batch: dict[str, Tensor]) -> Tensor:
        return self.network(
            input_ids=batch["source"].clamp(min=0),
            attention_mask=batch["source"] >= 0,
            decoder_input_ids=self.network.prepare_decoder_input_ids_from_labels(batch["target"].clamp(min=0)),
            use_cache=False,
        ).logits

    def training_step(self, batch: dict[str, Tensor]) -> Tensor:
        """Return the cross-entropy over the allowed tokens. A target that is not in the input is ignored."""
        allowed, target = batch["allowed"][:, None], batch["target"]
        logits = self.logits_of(batch).gather(2, allowed.clamp(min=0).expand(-1, target.shape[1], -1))
        chances = logits.float().masked_fill(allowed < 0, -torch.inf).log_softmax(-1)
        return -chances[(allowed == target[..., None]) & (allowed >= 0)].mean()


def network_to_train(name: str) -> tuple[Any, Speller]:
    """Load the model with eager attention, which trains faster on a CPU, and without dropout, which a short run can
    skip.
    """
    network, tokenizer = pretrained_seq2seq(name, "--from", attn_implementation="eager")
    for module in network.modules():
        if isinstance(module, torch.nn.Dropout):
            module.p = 0
        elif isinstance(getattr(module, "dropout", None), float):
            module.dropout = 0.0
    return network, Speller(tokenizer)


def fit_rewriter(
    pairs: Sequence[Pair], start: str, language: str, run: TrainingSettings, on_progress: OnProgress
) -> None:
    torch.manual_seed(run.seed)
    (network, speller), random = network_to_train(start), Random(run.seed)
    enough = max(FEWEST_STEPS, MOST_PASSES * sum(len(speller.sentence(said)) for said, _ in pairs) // BATCH_PIECES)
    RewriterModule(network).learn(
        batches_of(examples_of(pairs, speller, random), random),
        run.learning_rate or LEARNING_RATE * min(1, CHANNELS / network.config.hidden_size) ** 2,
        run.max_minutes,
        run.max_steps or enough,
        on_progress,
        uses_gpu(run),
    )
    run.output.mkdir(parents=True, exist_ok=True)
    with TemporaryDirectory(dir=run.output) as scratch:
        for part in (network, speller.tokenizer):
            part.save_pretrained(Path(scratch, "new"))
        with suppress(FileNotFoundError):
            (run.output / NETWORK_FOLDER).rename(Path(scratch, "old"))
        Path(scratch, "new").rename(run.output / NETWORK_FOLDER)
    settings = REWRITER_FORMAT.header | asdict(RewriterSettings(language, LEAST_CHANCE))
    write_whole(run.output / SETTINGS_FILE, (json.dumps(settings, indent=2) + "\n").encode())
