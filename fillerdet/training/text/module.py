"""The tagger's Lightning wrapper, and saving it."""

import io
import json
from collections.abc import Sequence
from copy import deepcopy
from dataclasses import asdict
from pathlib import Path
from typing import Any

import numpy as np
import safetensors.torch
import torch
from torch import Tensor

from fillerdet.core.cpu import has_fast_bfloat16
from fillerdet.core.errors import FillerdetError
from fillerdet.core.files import write_whole
from fillerdet.core.stored import GRAPH_FILE, SETTINGS_FILE, WEIGHTS_FILE
from fillerdet.corpus.text import TaggedText
from fillerdet.text.features import Lexicon
from fillerdet.text.tagger import TAGGER_FORMAT, VECTORS_FILE, WORDS_FILE, TaggerSettings, decided, scored
from fillerdet.training.graph import exported_graph
from fillerdet.training.targets import set_loss
from fillerdet.training.text.batches import BATCH_WORDS
from fillerdet.training.text.learner import Learner
from fillerdet.training.text.network import TaggerNetwork, TaggerSize


class TaggerModule(Learner):
    batch_words = BATCH_WORDS

    def __init__(self, network: TaggerNetwork) -> None:
        super().__init__()
        self.network = network

    def transfer_batch_to_device(self, batch: Any, *_: Any) -> Any:
        return batch

    def training_step(self, batch: dict[str, Any]) -> Tensor:
        logits = self.network.logits_of(batch["passages"], batch["inputs"]).float()
        targets = torch.as_tensor(batch["targets"])
        scores = torch.as_tensor(batch["scores"]).float()
        # Where a teacher gave scores, they are the target.
        total = scores.sum(dim=-1, keepdim=True)
        taught = torch.cat([(1 - total).clamp(min=0) * (total > 0), scores], dim=-1)
        return set_loss(logits, targets, total[..., 0] == 0) - (taught * logits.log_softmax(-1)).sum(-1).mean()


def network_scores(network: TaggerNetwork, lexicon: Lexicon, passages: Sequence[Sequence[str]]) -> list[np.ndarray]:
    def score(batch: list[Sequence[str]]) -> np.ndarray:
        with torch.inference_mode(), torch.autocast("cpu", enabled=has_fast_bfloat16()):
            return network.logits_of(batch, lexicon.inputs(batch)).float().softmax(-1)[..., 1:].numpy()

    return scored(passages, score, threads=1)


def load_tagger_network(folder: Path, lexicon: Lexicon) -> TaggerNetwork:
    try:
        weights = safetensors.torch.load_file(folder / WEIGHTS_FILE)
        (words, word_channels), channels = weights["words.weight"].shape, len(weights["enter.bias"])
        recurrent = weights["recurrent.weight_hh_l0"].shape[1]
        network = TaggerNetwork(TaggerSize(lexicon.vectors.shape[1], words, word_channels, channels, recurrent))
        network.load_state_dict(weights)
    except (OSError, KeyError, RuntimeError, safetensors.SafetensorError) as error:
        raise FillerdetError(f"{folder / WEIGHTS_FILE}: missing or damaged") from error
    return network.eval()


def save_tagger(network: TaggerNetwork, settings: TaggerSettings, lexicon: Lexicon, folder: Path) -> None:
    network, vectors = deepcopy(network).half().float().eval(), io.BytesIO()
    example = {name: torch.from_numpy(values) for name, values in lexicon.inputs([["so", "we"]]).items()}
    np.save(vectors, lexicon.vectors)
    write_whole(folder / GRAPH_FILE, exported_graph(network, example))
    write_whole(
        folder / WEIGHTS_FILE,
        safetensors.torch.save({name: values.half() for name, values in network.state_dict().items()}),
    )
    write_whole(folder / WORDS_FILE, "\n".join(lexicon.words).encode())
    write_whole(folder / VECTORS_FILE, vectors.getvalue())
    write_whole(folder / SETTINGS_FILE, (json.dumps(TAGGER_FORMAT.header | asdict(settings), indent=2) + "\n").encode())


def with_scores(
    passages: Sequence[Sequence[str]], scores: Sequence[np.ndarray], settings: TaggerSettings, lexicon: Lexicon
) -> list[TaggedText]:
    """For another network to learn from. No score is nought, which would mean that there are none."""
    return [
        TaggedText(words, [tag.label for tag in decided(words, rows, settings, lexicon)], scores=rows.clip(min=1e-5))
        for words, rows in zip(passages, scores, strict=True)
    ]
