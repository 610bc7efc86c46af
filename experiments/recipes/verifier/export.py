"""Exporting the trained verifier into a model's folder, beside the bundled CRNN."""

import subprocess
from copy import deepcopy
from dataclasses import asdict, replace
from pathlib import Path

import onnx
import torch
from onnxruntime.quantization import quantize_dynamic
from torch import Tensor, nn

from experiments.recipes.verifier.encoder import Encoder
from experiments.recipes.verifier.train import VerifierModule
from experiments.recipes.verifier.transcribe import RECOGNISER
from fillerdet.methods.crnn.fusion import CRNN, VERIFIER, Fusion
from fillerdet.methods.crnn.model import BUNDLED_MODEL, VerifierSettings, read_settings
from fillerdet.methods.crnn.spans import SpanRule
from fillerdet.runtime.stored import GRAPH_FILE, WEIGHTS_FILE
from fillerdet.training.common.export import traced, with_8_bit_weights
from fillerdet.training.fillers.saving import save_model, verifier_files

PROPOSAL_SCORE, CONTEXT_FRAMES = 0.02, 36


class UnfoldedConvolution(nn.Module):
    """A convolution of width three as a matrix product, for which onnxruntime has a fast 8-bit kernel."""

    def __init__(self, convolution: nn.Conv1d) -> None:
        super().__init__()
        self.stride = convolution.stride[0]
        self.product = nn.Linear(3 * convolution.in_channels, convolution.out_channels)
        self.product.load_state_dict({"weight": convolution.weight.mT.flatten(1), "bias": convolution.bias})

    def forward(self, hidden: Tensor) -> Tensor:
        padded = nn.functional.pad(hidden.transpose(1, 2), (0, 0, 1, 1))
        taps = padded[:, : -2 : self.stride], padded[:, 1 : -1 : self.stride], padded[:, 2 :: self.stride]
        return self.product(torch.cat(taps, dim=2)).transpose(1, 2)


def quantised_graph(encoder: Encoder) -> bytes:
    """Export the encoder with the weights of all but its input layers in 8 bits."""
    encoder = deepcopy(encoder)
    encoder.stem[2] = UnfoldedConvolution(encoder.stem[2])  # type: ignore[arg-type]
    model = onnx.load_from_string(traced(encoder, {"features": torch.zeros(1, 200, encoder.bands.in_features)}))
    inputs = [node.name for node in model.graph.node if "bands" in node.name]
    return with_8_bit_weights(quantize_dynamic, model, op_types_to_quantize=["MatMul"], nodes_to_exclude=inputs)


def current_commit() -> str:
    return subprocess.check_output(["git", "rev-parse", "HEAD"], cwd=Path(__file__).parent, text=True).strip()


def export(module: VerifierModule, folder: Path, commit: str) -> None:
    """Write a model whose two stages count alike, and whose thresholds are not yet chosen."""
    run, inputs = module.settings, module.encoder.width
    verifier = VerifierSettings(
        head={"inputs": inputs, "channels": run.channels, "dilations": run.dilations},
        proposal_score=PROPOSAL_SCORE,
        context_frames=CONTEXT_FRAMES,
        fusion=Fusion({CRNN: 0.5, VERIFIER: 0.5}, 0, SpanRule()),
        recipe={"commit": commit, "second_teacher": RECOGNISER, **asdict(run)},
    )
    files = {name: (BUNDLED_MODEL / name).read_bytes() for name in (GRAPH_FILE, WEIGHTS_FILE)}
    files |= verifier_files(quantised_graph(module.encoder), module.head, inputs)
    save_model(files, replace(read_settings(BUNDLED_MODEL), verifier=verifier), folder)
