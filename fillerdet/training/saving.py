"""Between the torch network and a model folder."""

import io
import warnings
from copy import deepcopy
from pathlib import Path

import safetensors.torch
import torch
from torch import Tensor, nn

from fillerdet.errors import FillerdetError
from fillerdet.files import write_whole
from fillerdet.model import GRAPH_FILE, SETTINGS_FILE, WEIGHTS_FILE, ModelSettings
from fillerdet.training.network import CRNN, Architecture


class LabelScores(nn.Module):
    """What the graph computes: each label's probability, without that of everything else."""

    def __init__(self, network: CRNN) -> None:
        super().__init__()
        self.network = network

    def forward(self, features: Tensor) -> Tensor:
        return self.network(features).softmax(dim=-1)[..., 1:]


def new_network(settings: ModelSettings) -> CRNN:
    return CRNN(Architecture(**settings.architecture), settings.features.bands, 1 + len(settings.labels))


def load_network(folder: Path, settings: ModelSettings) -> CRNN:
    network = new_network(settings)
    try:
        network.load_state_dict(safetensors.torch.load_file(folder / WEIGHTS_FILE))
    except (OSError, RuntimeError, safetensors.SafetensorError) as error:
        raise FillerdetError(f"{folder / WEIGHTS_FILE}: missing or damaged") from error
    return network


def save_model(network: CRNN, settings: ModelSettings, folder: Path) -> None:
    network = deepcopy(network).cpu().eval()
    graph = io.BytesIO()
    with warnings.catch_warnings():
        # The tracing exporter is deprecated, but it is the one that keeps an LSTM's length free.
        warnings.simplefilter("ignore")
        torch.onnx.export(
            LabelScores(network).eval(),
            (torch.zeros(1, 100, settings.features.bands),),
            graph,  # type: ignore[arg-type]
            input_names=["features"],
            output_names=["scores"],
            dynamic_axes={"features": {0: "batch", 1: "hops"}, "scores": {0: "batch", 1: "frames"}},
            opset_version=17,
            dynamo=False,
        )
    weights = {name: tensor.contiguous() for name, tensor in network.state_dict().items()}
    write_whole(folder / GRAPH_FILE, graph.getvalue())
    write_whole(folder / WEIGHTS_FILE, safetensors.torch.save(weights))
    # Last, because it is what makes the folder a model.
    write_whole(folder / SETTINGS_FILE, settings.to_json().encode())
