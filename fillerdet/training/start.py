"""The network that a run begins with: a new one, or a saved one with room for new classes."""

from collections.abc import Sequence
from dataclasses import asdict, replace
from pathlib import Path
from typing import NamedTuple

import torch

from fillerdet.audio.log_mel import FeatureSettings
from fillerdet.core.errors import FillerdetError
from fillerdet.core.labels import group_of
from fillerdet.methods.crnn.model import Model, ModelSettings, read_settings
from fillerdet.methods.crnn.spans import SpanRule
from fillerdet.methods.crnn.windows import WindowSettings
from fillerdet.training.fillers.network import CRNN, Architecture
from fillerdet.training.fillers.saving import load_network, new_network
from fillerdet.training.fillers.targets import MOST_LABELS
from fillerdet.training.fillers.verifier import VerifierTuner

# Events are rare, so a new class starts as unlikely.
NEW_CLASS_LOGIT = -4.0


class Start(NamedTuple):
    """`original` is the saved network, as it was."""

    network: CRNN
    settings: ModelSettings
    original: CRNN | None
    verifier: VerifierTuner | None = None


def starting_point(folder: Path | None, marked: Sequence[str]) -> Start:
    architecture = Architecture()
    windows = WindowSettings(lookahead_frames=architecture.lookahead_frames + 1)
    before = (
        read_settings(folder) if folder else ModelSettings((), asdict(architecture), FeatureSettings(), windows, {})
    )
    labels = tuple(dict.fromkeys([*before.labels, *marked]))
    if len(labels) > MOST_LABELS:
        raise FillerdetError(f"{len(labels)} classes is over the limit of {MOST_LABELS}")
    settings = replace(before, labels=labels, rules={group_of(label): SpanRule() for label in labels} | before.rules)

    network, original = new_network(settings), load_network(folder, before) if folder else None
    known = 1 + len(before.labels)
    with torch.no_grad():
        network.classify.weight.zero_()
        network.classify.bias[0], network.classify.bias[1:] = 0, NEW_CLASS_LOGIT
        if original:
            body = {name: tensor for name, tensor in original.state_dict().items() if not name.startswith("classify.")}
            network.load_state_dict(body, strict=False)
            # A new class splits off from "everything else", where its sounds were until now.
            rows = [*range(known), *[0] * (1 + len(labels) - known)]
            network.classify.weight.copy_(original.classify.weight[rows])
            network.classify.bias.copy_(original.classify.bias[rows])
            network.classify.bias[known:] += NEW_CLASS_LOGIT
    return Start(network, settings, original, VerifierTuner(Model(folder)) if before.verifier else None)
