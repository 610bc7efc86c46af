"""Exporting torch networks to ONNX, and quantising the graphs."""

import io
import logging
import warnings
from collections.abc import Callable, Iterable
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import Any

import numpy as np
import onnx
import torch
from onnxruntime.quantization import CalibrationDataReader, QuantType, quantize_static
from torch import Tensor, nn


class LabelScores(nn.Module):
    """Wraps a classifier to output each label's probability, without that of the background class."""

    def __init__(self, network: nn.Module) -> None:
        super().__init__()
        self.network = network

    def forward(self, *inputs: Tensor) -> Tensor:
        return self.network(*inputs).softmax(dim=-1)[..., 1:]


def exported(network: nn.Module, columns: int) -> bytes:
    return exported_graph(network, {"features": torch.zeros(1, 100, columns)})


def exported_graph(network: nn.Module, example: dict[str, Tensor], keep_weights: bool = False) -> bytes:
    """Export a classifier, so that its graph gives each label's probability."""
    return traced(LabelScores(network), example, keep_weights)


def graph_weights(path: Path) -> dict[str, Tensor]:
    """Return the state dict of a classifier that was exported with `keep_weights`."""
    graph = onnx.load(path).graph
    weights = {tensor.name: torch.tensor(onnx.numpy_helper.to_array(tensor)) for tensor in graph.initializer}
    # The exporter stores equal tensors once.
    weights |= {
        node.output[0]: weights[node.input[0]]
        for node in graph.node
        if node.op_type == "Identity" and node.input[0] in weights
    }
    return {name.removeprefix("network."): values for name, values in weights.items() if name.startswith("network.")}


def traced(network: nn.Module, example: dict[str, Tensor], keep_weights: bool = False, output_axes: int = 2) -> bytes:
    """Export a network whose inputs and output have any number of steps.

    With `keep_weights`, they keep their names and shapes, and onnxruntime rearranges them as it loads the graph.
    """
    graph = io.BytesIO()
    with warnings.catch_warnings():
        # The tracing exporter is deprecated, but it is the one that keeps an LSTM's length free.
        warnings.simplefilter("ignore")
        torch.onnx.export(
            network.eval(),
            tuple(example.values()),
            graph,  # type: ignore[arg-type]
            input_names=list(example),
            output_names=["scores"],
            dynamic_axes={name: {0: "batch", 1: "steps"} for name in example}
            | {"scores": dict(enumerate(("batch", "frames")[:output_axes]))},
            opset_version=17,
            do_constant_folding=not keep_weights,
            dynamo=False,
        )
    return graph.getvalue()


class Examples(CalibrationDataReader):
    def __init__(self, features: Iterable[np.ndarray]) -> None:
        self.feeds = ({"features": clip[None]} for clip in features)

    def get_next(self) -> dict[str, np.ndarray] | None:
        return next(self.feeds, None)


def quantised(graph: bytes, features: Iterable[np.ndarray]) -> bytes:
    """Quantise a graph's convolutions to int8, which doubles its speed. `features` calibrate the activation ranges."""
    model = onnx.load_from_string(graph)
    # The first has one input channel, for which the 8-bit kernel is the slower.
    first = next(node.name for node in model.graph.node if node.op_type == "Conv")
    return with_8_bit_weights(
        quantize_static,
        model,
        calibration_data_reader=Examples(features),
        op_types_to_quantize=["Conv", "Relu", "Add"],
        nodes_to_exclude=[first, *(node.name for node in model.graph.node if "classify" in node.name)],
        activation_type=QuantType.QUInt8,
    )


def with_8_bit_weights(quantise: Callable[..., None], model: onnx.ModelProto, **options: Any) -> bytes:
    """Run one of onnxruntime's quantisers, with the settings that all our graphs need."""
    logging.disable(logging.WARNING)  # It advises a step that the exporter has already taken.
    with TemporaryDirectory() as scratch:
        # Full 8-bit weights overflow on processors without VNNI.
        quantise(model, Path(scratch, "graph"), per_channel=True, reduce_range=True, **options)
        logging.disable(logging.NOTSET)
        return Path(scratch, "graph").read_bytes()
