"""Rewrite Silero VAD's graph so that it gives the same result sooner.

    python -m experiments.recipes.voice_activity silero_vad_16k_sequence.onnx

Silero computes its spectra as a convolution, and convolves each step's four frames by themselves, which makes many tiny
matrix products. The new graph takes the spectra from an FFT, and has one product over all steps for each output frame.
"""

import argparse
from pathlib import Path

import numpy as np
import onnx
from onnx import TensorProto, helper, numpy_helper

from fillerdet.audio.voice_activity import BINS, FRAMES, GRAPH

STRIDES = (1, 2, 2, 1)


def rewritten(original: onnx.ModelProto) -> onnx.ModelProto:
    weights = {tensor.name: numpy_helper.to_array(tensor) for tensor in original.graph.initializer}
    nodes: list[onnx.NodeProto] = []
    constants: list[TensorProto] = []

    def constant(value: np.ndarray) -> str:
        constants.append(numpy_helper.from_array(value, f"constant{len(constants)}"))
        return constants[-1].name

    def node(kind: str, *inputs: str | np.ndarray, **attributes: object) -> str:
        names = [constant(value) if isinstance(value, np.ndarray) else value for value in inputs]
        nodes.append(helper.make_node(kind, names, [f"value{len(nodes)}"], **attributes))  # type: ignore[arg-type]
        return nodes[-1].output[0]

    steps = node("Reshape", "magnitudes", np.array([-1, FRAMES, BINS]))
    shape = node("Shape", "magnitudes", end=2)
    frames = [node("Gather", steps, np.array(at), axis=1) for at in range(FRAMES)]
    for layer, stride in enumerate(STRIDES):
        kernel, bias, outputs = weights[f"encoder.{layer}.weight"], weights[f"encoder.{layer}.bias"], []
        # Each tap is stored once. onnxruntime joins them when it opens the graph.
        kernels = [constant(kernel[..., tap].T) for tap in range(3)]
        for middle in range(0, len(frames), stride):
            # A tap that would read the zero padding is left out.
            taps = [tap for tap in range(3) if 0 <= middle + tap - 1 < len(frames)]
            joined = node("Concat", *(frames[middle + tap - 1] for tap in taps), axis=1)
            matrix = node("Concat", *(kernels[tap] for tap in taps), axis=0)
            outputs.append(node("Relu", node("Gemm", joined, matrix, bias)))
        frames = outputs
    (lstm,) = (own for own in original.graph.node if own.op_type == "LSTM")
    sequence = node("Reshape", frames[0], node("Concat", shape, np.array([128]), axis=0))
    states = node("LSTM", sequence, *(weights[name] for name in lstm.input[1:4]), "", "h", "c", hidden_size=128)
    nodes[-1].output.extend(["next_h", "next_c"])
    hidden = node("Relu", node("Reshape", states, np.array([-1, 128])))
    log_odds = node("Gemm", hidden, weights["output.weight"][..., 0].T, weights["output.bias"])
    speech = node("Reshape", node("Sigmoid", log_odds), shape)

    def described(shapes: dict[str, list[int | str]]) -> list[onnx.ValueInfoProto]:
        return [helper.make_tensor_value_info(name, TensorProto.FLOAT, shape) for name, shape in shapes.items()]

    state: list[int | str] = [1, "batch", 128]
    inputs = described({"magnitudes": ["steps", "batch", FRAMES, BINS], "h": state, "c": state})
    results = described({speech: ["steps", "batch"], "next_h": state, "next_c": state})
    used = [tensor for tensor in constants if any(tensor.name in own.input for own in nodes)]
    graph = helper.make_graph(nodes, "silero", inputs, results, used)
    return helper.make_model(graph, opset_imports=[helper.make_opsetid("", 17)], ir_version=8)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("original", type=Path, help="the graph in Silero VAD 6.3")
    onnx.save(rewritten(onnx.load(parser.parse_args().original)), GRAPH)


if __name__ == "__main__":
    main()
