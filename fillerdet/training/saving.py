"""Between the torch network and a model folder."""

from collections.abc import Iterable
from copy import deepcopy
from pathlib import Path

import numpy as np
import safetensors.torch

from fillerdet.core.errors import FillerdetError
from fillerdet.core.files import write_whole
from fillerdet.core.stored import GRAPH_FILE, SETTINGS_FILE, WEIGHTS_FILE
from fillerdet.crnn.model import ModelSettings
from fillerdet.training.graph import exported, quantised
from fillerdet.training.network import CRNN, Architecture


def new_network(settings: ModelSettings) -> CRNN:
    return CRNN(Architecture(**settings.architecture), settings.features.bands, 1 + len(settings.labels))


def load_network(folder: Path, settings: ModelSettings) -> CRNN:
    network = new_network(settings)
    try:
        network.load_state_dict(safetensors.torch.load_file(folder / WEIGHTS_FILE))
    except (OSError, RuntimeError, safetensors.SafetensorError) as error:
        raise FillerdetError(f"{folder / WEIGHTS_FILE}: missing or damaged") from error
    return network


def save_model(network: CRNN, settings: ModelSettings, folder: Path, examples: Iterable[np.ndarray]) -> None:
    """`examples` are features of the kind that it was trained on."""
    network = deepcopy(network).cpu().eval()
    weights = {name: tensor.contiguous() for name, tensor in network.state_dict().items()}
    write_whole(folder / GRAPH_FILE, quantised(exported(network, settings.features.bands), examples))
    write_whole(folder / WEIGHTS_FILE, safetensors.torch.save(weights))
    # Last, because it is what makes the folder a model.
    write_whole(folder / SETTINGS_FILE, settings.to_json().encode())
