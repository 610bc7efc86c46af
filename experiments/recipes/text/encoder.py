"""The English tagger's encoder: the first layers of MiniLM, fine-tuned with the tagger and stored in 8 bits."""

from collections.abc import Mapping, Sequence
from copy import deepcopy
from dataclasses import dataclass, replace
from itertools import chain

import numpy as np
import onnx
import torch
from onnx.numpy_helper import from_array, to_array
from onnxruntime.quantization import quantize_dynamic
from torch import Tensor, nn
from torch.nn import functional
from transformers import AutoModel, AutoTokenizer

from fillerdet.text.tagging.encoder import ENCODER_FILE, MOST_PIECES_A_WORD, PIECES_FILE, WordPieces
from fillerdet.text.tagging.tagger import WINDOW_WORDS
from fillerdet.training.common.export import traced, with_8_bit_weights
from fillerdet.training.text.network import TaggerNetwork

DROPOUT = 0.1
MOST_PIECES = 2 + MOST_PIECES_A_WORD * WINDOW_WORDS
# The steps to which weights are rounded, in standard deviations. Coarse ones make the wheel much smaller.
TABLE_STEP, WEIGHT_STEP = 0.35, 0.18


@dataclass(frozen=True)
class EncoderSettings:
    name: str = "sentence-transformers/all-MiniLM-L6-v2"
    revision: str = "1110a243fdf4706b3f48f1d95db1a4f5529b4d41"
    layers: int = 5


def rounded(weights: Tensor, step: float) -> tuple[Tensor, Tensor]:
    """Return each row as whole numbers that fit in 7 bits, and the scale of each row."""
    scales = torch.maximum(step * weights.std(dim=1, keepdim=True), weights.abs().amax(dim=1, keepdim=True) / 63)
    return (weights / scales).round(), scales


def coarser(graph: bytes) -> bytes:
    """Round a quantised graph's weights to WEIGHT_STEP."""
    model = onnx.load_from_string(graph)
    tensors = {tensor.name: tensor for tensor in model.graph.initializer}
    for name in (name for name in tensors if name.endswith("_quantized")):
        pair = tensors[name], tensors[name.replace("_quantized", "_scale")]
        weights, scales = rounded(torch.tensor(np.multiply(*map(to_array, pair))).T, WEIGHT_STEP)
        for tensor, values in zip(pair, (weights.T.char(), scales[:, 0]), strict=True):
            tensor.CopyFrom(from_array(values.numpy(), tensor.name))
    return model.SerializeToString()


class Layer(nn.Module):
    """A BERT layer on (batch, pieces, channels). Given `mask`, it is on the unpadded pieces, which saves a quarter."""

    def __init__(self, layer: nn.Module, heads: int) -> None:
        super().__init__()
        parts = dict(layer.named_modules())
        inputs = [parts[f"attention.self.{name}"] for name in ("query", "key", "value")]
        self.heads, self.channels = heads, inputs[0].in_features
        self.attend = nn.Linear(self.channels, 3 * self.channels)
        self.attend.load_state_dict(
            {name: torch.cat([getattr(part, name) for part in inputs]) for name in ("weight", "bias")}
        )
        self.mix, self.first_norm = parts["attention.output.dense"], parts["attention.output.LayerNorm"]
        self.feed = nn.Sequential(parts["intermediate.dense"], nn.GELU(), parts["output.dense"], nn.Dropout(DROPOUT))
        self.second_norm = parts["output.LayerNorm"]

    def forward(self, hidden: Tensor, mask: Tensor | None) -> Tensor:
        inputs = self.attend(hidden)
        if mask is not None:
            inputs = inputs.new_zeros(*mask.shape, 3 * self.channels).index_put((mask,), inputs)
        shape = *inputs.shape[:2], 3 * self.heads, self.channels // self.heads
        query, key, value = inputs.reshape(shape).transpose(1, 2).split(self.heads, dim=1)
        visible = None if mask is None else mask[:, None, None]
        attended = functional.scaled_dot_product_attention(query, key, value, visible).transpose(1, 2).flatten(2)
        hidden = self.first_norm(hidden + self.mix(attended if mask is None else attended[mask]))
        return self.second_norm(hidden + self.feed(hidden))


class Encoder(nn.Module):
    """Map pieces (batch, pieces) to their states, with one more channel: the logit that words are missing before."""

    table: Tensor
    scales: Tensor
    positions: Tensor

    def __init__(self, settings: EncoderSettings) -> None:
        super().__init__()
        bert = AutoModel.from_pretrained(settings.name, revision=settings.revision)
        numbers = AutoTokenizer.from_pretrained(settings.name, revision=settings.revision).get_vocab()
        self.vocabulary = [
            piece
            for piece in sorted(numbers, key=numbers.__getitem__)
            if (piece.isascii() and not piece.startswith("[unused")) or piece in "\u2013\u2014\u2026\u201c\u201d£€"
        ]
        embeddings, self.channels = bert.embeddings.requires_grad_(False), bert.config.hidden_size
        table, scales = rounded(embeddings.word_embeddings.weight[[*map(numbers.get, self.vocabulary)]], TABLE_STEP)
        positions = embeddings.position_embeddings.weight + embeddings.token_type_embeddings.weight[0]
        for name, values in {"table": table.char(), "scales": scales, "positions": positions.half()}.items():
            self.register_buffer(name, values)
        self.norm, self.gap = embeddings.LayerNorm, nn.Linear(self.channels, 1)
        heads = bert.config.num_attention_heads
        self.layers = nn.ModuleList(Layer(layer, heads) for layer in bert.encoder.layer[: settings.layers])

    def forward(self, pieces: Tensor, mask: Tensor | None = None) -> Tensor:
        hidden = self.table[pieces].float() * self.scales[pieces] + self.positions[: pieces.shape[1]].float()
        hidden = functional.dropout(self.norm(hidden if mask is None else hidden[mask]), DROPOUT, self.training)
        for layer in self.layers:
            hidden = layer(hidden, mask)
        return torch.cat([hidden, self.gap(hidden)], dim=-1)


class EncoderTagger(TaggerNetwork):
    """A tagger and its encoder as one network, to train together."""

    def __init__(self, start: TaggerNetwork, settings: EncoderSettings) -> None:
        encoder = Encoder(settings)
        super().__init__(replace(start.size, encoder_channels=encoder.channels))
        self.load_state_dict(start.state_dict(), strict=False)
        self.encoder, self.pieces = encoder, WordPieces(encoder.vocabulary)

    def encoded(self, passages: Sequence[Sequence[str]]) -> tuple[Tensor, Tensor]:
        """Return each word's state (batch, words, channels), and its logit of a gap (batch, words)."""
        pieces, firsts = zip(*map(self.pieces.of, passages), strict=True)
        lengths = torch.tensor([*map(len, pieces)])
        mask = torch.arange(int(lengths.max())) < lengths[:, None]
        padded = mask.long().index_put((mask,), torch.tensor([*chain(*pieces)]))
        rows = self.encoder(padded, mask)[torch.tensor(firsts) + (lengths.cumsum(0) - lengths)[:, None]]
        return rows[..., :-1], rows[..., -1]

    def logits_of(self, passages: Sequence[Sequence[str]], inputs: Mapping[str, np.ndarray | Tensor]) -> Tensor:
        return super().logits_of(passages, {**inputs, "encoded": self.encoded(passages)[0]})

    def head(self) -> TaggerNetwork:
        head = TaggerNetwork(self.size)
        head.load_state_dict(self.state_dict(), strict=False)
        return head

    def encoder_files(self) -> dict[str, bytes]:
        encoder = deepcopy(self.encoder)
        encoder.positions = encoder.positions[:MOST_PIECES].clone()
        model = onnx.load_from_string(traced(encoder, {"pieces": torch.zeros(1, 8, dtype=torch.long)}))
        graph = coarser(with_8_bit_weights(quantize_dynamic, model, op_types_to_quantize=["MatMul"]))
        return {ENCODER_FILE: graph, PIECES_FILE: "\n".join(self.encoder.vocabulary).encode()}
