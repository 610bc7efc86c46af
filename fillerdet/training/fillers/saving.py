"""Between the torch network and a model folder."""

from collections.abc import Iterable, Mapping
from copy import deepcopy
from pathlib import Path
from typing import TypeVar

import numpy as np
import safetensors.torch
from torch import nn

from fillerdet.core.errors import FillerdetError
from fillerdet.methods.crnn.model import ENCODER_FILE, HEAD_FILE, HEAD_WEIGHTS_FILE, ModelSettings
from fillerdet.runtime.files import write_whole
from fillerdet.runtime.stored import GRAPH_FILE, SETTINGS_FILE, WEIGHTS_FILE
from fillerdet.training.common.export import exported, quantised
from fillerdet.training.fillers.network import CRNN, Architecture

Network = TypeVar("Network", bound=nn.Module)


def new_network(settings: ModelSettings) -> CRNN:
    return CRNN(Architecture(**settings.architecture), settings.features.bands, 1 + len(settings.labels))


def with_weights(network: Network, path: Path) -> Network:
    try:
        network.load_state_dict(safetensors.torch.load_file(path))
    except (OSError, RuntimeError, safetensors.SafetensorError) as error:
        raise FillerdetError(f"{path}: missing or damaged") from error
    return network


def load_network(folder: Path, settings: ModelSettings) -> CRNN:
    return with_weights(new_network(settings), folder / WEIGHTS_FILE)


def weights_of(network: nn.Module) -> bytes:
    return safetensors.torch.save({name: tensor.contiguous() for name, tensor in network.state_dict().items()})


def crnn_files(network: CRNN, settings: ModelSettings, examples: Iterable[np.ndarray]) -> dict[str, bytes]:
    """`examples` are features of the kind that it was trained on."""
    network = deepcopy(network).cpu().eval()
    graph = quantised(exported(network, settings.features.bands), examples)
    return {GRAPH_FILE: graph, WEIGHTS_FILE: weights_of(network)}


def verifier_files(encoder: bytes, head: nn.Module, inputs: int) -> dict[str, bytes]:
    head = deepcopy(head).cpu().eval()
    return {ENCODER_FILE: encoder, HEAD_FILE: exported(head, inputs), HEAD_WEIGHTS_FILE: weights_of(head)}


def save_model(files: Mapping[str, bytes], settings: ModelSettings, folder: Path) -> None:
    for name, content in files.items():
        write_whole(folder / name, content)
    # Last, because it is what makes the folder a model.
    write_whole(folder / SETTINGS_FILE, settings.to_json().encode())
