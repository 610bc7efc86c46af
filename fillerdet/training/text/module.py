"""The tagger's Lightning module, and loading and saving its network."""

import io
import json
from collections.abc import Sequence
from copy import deepcopy
from dataclasses import asdict, replace
from pathlib import Path
from typing import Any

import numpy as np
import safetensors.torch
import torch
from torch import Tensor

from fillerdet.core.errors import FillerdetError
from fillerdet.corpus.text import TaggedText
from fillerdet.runtime.cpu import has_fast_bfloat16
from fillerdet.runtime.files import write_whole
from fillerdet.runtime.stored import GRAPH_FILE, SETTINGS_FILE, WEIGHTS_FILE
from fillerdet.text.tagging.encoder import ENCODER_FILE, PIECES_FILE
from fillerdet.text.tagging.features import Lexicon
from fillerdet.text.tagging.tagger import TAGGER_FORMAT, VECTORS_FILE, WORDS_FILE, TaggerSettings, scored
from fillerdet.text.tagging.tags import KEEP, TEXT_LABELS
from fillerdet.training.common.export import exported_graph, graph_weights
from fillerdet.training.common.losses import score_distillation_loss, set_loss
from fillerdet.training.common.scheduling import ScheduledModule
from fillerdet.training.text.batches import BATCH_WORDS
from fillerdet.training.text.network import TaggerNetwork, TaggerSize


class TaggerModule(ScheduledModule):
    batch_words = BATCH_WORDS

    def __init__(self, network: TaggerNetwork) -> None:
        super().__init__()
        self.network = network

    def transfer_batch_to_device(self, batch: Any, *_: Any) -> Any:
        return batch

    def training_step(self, batch: dict[str, Any]) -> Tensor:
        return self.label_loss(self.network.logits_of(batch["passages"], batch["inputs"]).float(), batch)

    def label_loss(self, logits: Tensor, batch: dict[str, Any]) -> Tensor:
        targets = torch.as_tensor(batch["targets"])
        scores = torch.as_tensor(batch["scores"]).float()
        # Where a teacher gave scores, they are the target.
        total = scores.sum(dim=-1, keepdim=True)
        taught = torch.cat([(1 - total).clamp(min=0) * (total > 0), scores], dim=-1)
        return set_loss(logits, targets, total[..., 0] == 0) + score_distillation_loss(logits, taught)


def network_scores(network: TaggerNetwork, lexicon: Lexicon, passages: Sequence[Sequence[str]]) -> list[np.ndarray]:
    def score(windows: list[Sequence[str]], are_open: list[bool]) -> np.ndarray:
        with torch.inference_mode(), torch.autocast("cpu", enabled=has_fast_bfloat16()):
            return network.logits_of(windows, lexicon.inputs(windows, are_open)).float().softmax(-1)[..., 1:].numpy()

    return scored(passages, score, threads=1)


def load_tagger_network(folder: Path, lexicon: Lexicon) -> TaggerNetwork:
    try:
        # A tagger of version 1 has its weights beside its graph.
        is_apart = json.loads((folder / SETTINGS_FILE).read_bytes())["version"] == 1
        weights = safetensors.torch.load_file(folder / WEIGHTS_FILE) if is_apart else graph_weights(folder / GRAPH_FILE)
        (words, word_channels), channels = weights["words.weight"].shape, len(weights["enter.bias"])
        recurrent = weights["recurrent.weight_hh_l0"].shape[1]
        size = TaggerSize(lexicon.vectors.shape[1], words, word_channels, channels, recurrent)
        network = TaggerNetwork(
            replace(size, encoder_channels=weights["joined.weight"].shape[1]) if lexicon.encoder else size
        )
        network.load_state_dict(weights)
    except (OSError, KeyError, RuntimeError, safetensors.SafetensorError) as error:
        raise FillerdetError(f"{folder}: its weights are missing or damaged") from error
    return network.eval()


def save_tagger(network: TaggerNetwork, settings: TaggerSettings, lexicon: Lexicon, folder: Path) -> None:
    # Weights that are rounded to 16 bits take half the room in an archive.
    network, vectors = deepcopy(network).bfloat16().float().eval(), io.BytesIO()
    example = {name: torch.from_numpy(values) for name, values in lexicon.inputs([["so", "we"]]).items()}
    np.save(vectors, lexicon.vectors)
    if lexicon.encoder:
        for name in (ENCODER_FILE, PIECES_FILE):
            write_whole(folder / name, (lexicon.encoder.folder / name).read_bytes())
    write_whole(folder / GRAPH_FILE, exported_graph(network, example, keep_weights=True))
    write_whole(folder / WORDS_FILE, "\n".join(lexicon.words).encode())
    write_whole(folder / VECTORS_FILE, vectors.getvalue())
    stored = TAGGER_FORMAT.header | asdict(replace(settings, has_encoder=bool(lexicon.encoder)))
    write_whole(folder / SETTINGS_FILE, (json.dumps(stored, indent=2) + "\n").encode())


def with_scores(passages: Sequence[Sequence[str]], scores: Sequence[np.ndarray]) -> list[TaggedText]:
    """Return a teacher's scores as texts to learn from. No score is zero, which would mean that there are none."""
    return [
        TaggedText(words, [(KEEP, *TEXT_LABELS)[best] for best in likeliest], scores=rows.clip(min=1e-5))
        for words, rows in zip(passages, scores, strict=True)
        for likeliest in [np.column_stack([1 - rows.sum(axis=1), rows]).argmax(axis=1)]
    ]
