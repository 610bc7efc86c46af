"""A teacher tagger with a large pretrained encoder, which is distilled into the small one."""

from collections.abc import Mapping, Sequence
from dataclasses import replace
from functools import cache
from itertools import accumulate, chain
from typing import Any

import numpy as np
import torch
from torch import Tensor, nn
from transformers import AutoModel

from fillerdet.runtime.pretrained import loading, pretrained, pretrained_tokenizer
from fillerdet.training.text.module import TaggerModule
from fillerdet.training.text.network import TaggerNetwork

LEARNING_RATE = 1.2e-3
# An encoder's last layers serve its own task, and its first need no change. Both would cost time.
MOST_LAYERS, LEARNING_LAYERS = 10, 8
WORD_PIECES, MOST_PIECES = 5, 510


class TeacherNetwork(TaggerNetwork):
    """The small tagger's network, with a pretrained encoder's states as extra input."""

    def __init__(self, student: TaggerNetwork, encoder: str) -> None:
        with loading(encoder, "--encoder"):
            tokenizer = pretrained_tokenizer(encoder)
            network = pretrained(AutoModel.from_pretrained, encoder, attn_implementation="eager")
        super().__init__(replace(student.size, encoder_channels=network.config.hidden_size))
        self.load_state_dict(student.state_dict(), strict=False)
        self.tokenizer, self.encoder = tokenizer, network
        layers = next(
            (module for module in self.encoder.modules() if isinstance(module, nn.ModuleList)), nn.ModuleList()
        )
        del layers[MOST_LAYERS:]
        self.encoder.requires_grad_(False)
        layers[-LEARNING_LAYERS:].requires_grad_(True)
        self.pieces = cache(self.split)

    def split(self, word: str) -> list[int]:
        pieces = self.tokenizer(f" {word}", add_special_tokens=False)["input_ids"] or [self.tokenizer.unk_token_id]
        return pieces if len(pieces) <= WORD_PIECES else [*pieces[: WORD_PIECES - 1], pieces[-1]]

    def logits_of(self, passages: Sequence[Sequence[str]], inputs: Mapping[str, np.ndarray | Tensor]) -> Tensor:
        first, last, padding = self.tokenizer.cls_token_id, self.tokenizer.sep_token_id, self.tokenizer.pad_token_id
        split = [[[first], *map(self.pieces, words), [last]] for words in passages]
        ids = nn.utils.rnn.pad_sequence([torch.tensor([*chain(*row)][:MOST_PIECES]) for row in split], True, padding)
        firsts = torch.tensor([[*accumulate(map(len, row[:-2]))] for row in split]).clamp(max=MOST_PIECES - 1)
        states = self.encoder(ids, ids != padding).last_hidden_state[torch.arange(len(ids))[:, None], firsts]
        return super().logits_of(passages, {**inputs, "encoded": states})


class TeacherModule(TaggerModule):
    """Trains the teacher. Its encoder learns at `encoder_share` of the learning rate."""

    batch_words, encoder_share = 500, 0.06

    def optimiser(self) -> torch.optim.Optimizer:
        head, encoder = (
            [weight for name, weight in self.named_parameters() if name.startswith("network.encoder") == is_encoder]
            for is_encoder in (False, True)
        )
        groups: list[dict[str, Any]] = [
            {"params": head},
            {"params": encoder, "lr": self.encoder_share * self.learning_rate},
        ]
        return torch.optim.AdamW(groups, self.learning_rate, fused=True)
