"""Converting between torch networks and the files of a model's folder."""

from collections.abc import Iterable, Mapping, Sequence
from copy import deepcopy
from dataclasses import asdict, replace
from pathlib import Path
from typing import TypeVar

import numpy as np
import safetensors.torch
import torch
from torch import nn

from fillerdet.audio.log_mel import FeatureSettings
from fillerdet.core.errors import FillerdetError
from fillerdet.core.labels import group_of
from fillerdet.methods.crnn.model import ENCODER_FILE, HEAD_FILE, HEAD_WEIGHTS_FILE, ModelSettings
from fillerdet.methods.crnn.spans import SpanRule
from fillerdet.methods.crnn.windows import WindowSettings
from fillerdet.runtime.files import write_whole
from fillerdet.runtime.onnx_sessions import open_graph
from fillerdet.runtime.stored import GRAPH_FILE, SETTINGS_FILE, WEIGHTS_FILE
from fillerdet.training.common.export import LabelScores, exported, quantised
from fillerdet.training.fillers.network import CRNN, Architecture
from fillerdet.training.fillers.targets import MOST_LABELS

Network = TypeVar("Network", bound=nn.Module)
# The key that `architecture` has in `model.json` if the network is a user's own. Its value is the class's name.
OWN_NETWORK = "network"
# An exported graph must agree with torch at these lengths, in hops of 10 ms.
TEST_HOPS = (2, 266)


def new_settings(network: nn.Module | None = None) -> ModelSettings:
    """Return the settings of a model with no labels yet: a CRNN, or the user's `network`."""
    architecture = Architecture()
    windows = WindowSettings(lookahead_frames=architecture.lookahead_frames + 1)
    described = asdict(architecture) if network is None else {OWN_NETWORK: type(network).__name__}
    return ModelSettings((), described, FeatureSettings(), windows, {})


def with_labels(settings: ModelSettings, added: Iterable[str]) -> ModelSettings:
    labels = tuple(dict.fromkeys([*settings.labels, *added]))
    if len(labels) > MOST_LABELS:
        raise FillerdetError(f"{len(labels)} classes is over the limit of {MOST_LABELS}")
    return replace(settings, labels=labels, rules={group_of(label): SpanRule() for label in labels} | settings.rules)


def new_network(settings: ModelSettings) -> CRNN:
    return CRNN(Architecture(**settings.architecture), settings.features.bands, 1 + len(settings.labels))


def with_weights(network: Network, path: Path) -> Network:
    try:
        network.load_state_dict(safetensors.torch.load_file(path))
    except (OSError, RuntimeError, safetensors.SafetensorError) as error:
        raise FillerdetError(f"{path}: missing or damaged, or of another network") from error
    return network


def load_network(folder: Path, settings: ModelSettings) -> CRNN:
    if name := settings.architecture.get(OWN_NETWORK):
        raise FillerdetError(
            f"{folder}: this model's network is a {name}; "
            f"to train it further, use FillerModule.from_pretrained(folder, network={name}(...)) in Python"
        )
    return with_weights(new_network(settings), folder / WEIGHTS_FILE)


def weights_of(network: nn.Module) -> bytes:
    # Cloning separates tied weights, which safetensors refuses.
    return safetensors.torch.save({name: tensor.contiguous().clone() for name, tensor in network.state_dict().items()})


def checked_graph(network: nn.Module, settings: ModelSettings) -> bytes:
    """Export a user's network, and check that the graph agrees with it at lengths other than the traced one."""
    network, bands = deepcopy(network).cpu().eval(), settings.features.bands
    try:
        session = open_graph(graph := exported(network, bands))
        for hops in TEST_HOPS:
            features = torch.randn(1, hops, bands, generator=torch.Generator().manual_seed(0))
            found = session.run(None, {"features": features.numpy()})[0]
            np.testing.assert_allclose(found, LabelScores(network)(features).detach().numpy(), atol=1e-3)
    except Exception as error:  # The errors of torch's exporter and of onnxruntime have no narrower base.
        cause = str(error).strip().splitlines()[0]
        raise FillerdetError(f"{type(network).__name__} does not export to ONNX for any length ({cause})") from error
    return graph


def network_files(network: nn.Module, settings: ModelSettings, examples: Sequence[np.ndarray]) -> dict[str, bytes]:
    """Return the graph and the weights by file name. A CRNN is quantised if there are `examples` of its input."""
    network = deepcopy(network).cpu().eval()
    if isinstance(network, CRNN):
        graph = exported(network, settings.features.bands)
        graph = quantised(graph, examples) if examples else graph
    else:
        graph = checked_graph(network, settings)
    return {GRAPH_FILE: graph, WEIGHTS_FILE: weights_of(network)}


def verifier_files(encoder: bytes, head: nn.Module, inputs: int) -> dict[str, bytes]:
    head = deepcopy(head).cpu().eval()
    return {ENCODER_FILE: encoder, HEAD_FILE: exported(head, inputs), HEAD_WEIGHTS_FILE: weights_of(head)}


def save_model(files: Mapping[str, bytes], settings: ModelSettings, folder: Path) -> None:
    for name, content in files.items():
        write_whole(folder / name, content)
    # The settings come last, as they are what makes the folder a model.
    write_whole(folder / SETTINGS_FILE, settings.to_json().encode())
