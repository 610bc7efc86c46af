"""Quantising a pretrained model's linear layers to int8 with onnxruntime, for less memory and more speed."""

from contextlib import suppress
from typing import TypeGuard

import numpy as np
import torch
from onnx import numpy_helper, parser
from safetensors import SafetensorError, safe_open
from torch import Tensor, nn
from transformers.utils import cached_file

from fillerdet.runtime.downloads import REVISIONS, WEIGHTS_FILE
from fillerdet.runtime.onnx_sessions import open_graph
from fillerdet.runtime.parallel import core_count, threaded_map

# Narrower layers gain nothing from int8.
LEAST_COLUMNS = 512
ROWS_AT_ONCE = 64
# Each frame is scaled by its own peak, so that one loud frame does not coarsen the others.
PRODUCT = """
<ir_version: 9, opset_import: ["" : 17]>
product (float[frames, columns] x) => (float[frames, rows] y) <float one = {1}, float top = {127}, uint8 zero = {128}> {
    highest = ReduceMax <axes = [1]> (x)
    lowest = ReduceMin <axes = [1]> (x)
    deepest = Neg (lowest)
    tiny = Constant <value_float = 1e-12> ()
    peaks = Max (highest, deepest, tiny)
    gains = Div (top, peaks)
    scaled = Mul (x, gains)
    rounded = QuantizeLinear (scaled, one, zero)
    products = com.microsoft.MatMulIntegerToFloat (rounded, weights, one, scales, zero)
    y = Div (products, gains)
}
"""


def product_graph(weight: Tensor) -> bytes:
    """Return an ONNX graph that multiplies frames by `weight`, of (rows, columns), with a scale for each row."""
    rows = weight.float().numpy()
    scales = np.maximum(rows.max(axis=1), -rows.min(axis=1)).clip(min=1e-12) / 127
    rounded = np.empty(rows.shape[::-1], np.int8)
    # Temporary copies of whole layers would fragment the heap, and triple the memory.
    for part in (slice(first, first + ROWS_AT_ONCE) for first in range(0, len(rows), ROWS_AT_ONCE)):
        rounded[:, part] = np.rint(rows[part] / scales[part, None]).astype(np.int8).T
    model = parser.parse_model(PRODUCT)
    model.opset_import.add(domain="com.microsoft", version=1)
    constants = {"weights": rounded, "scales": scales}
    model.graph.initializer.extend(numpy_helper.from_array(values, name) for name, values in constants.items())
    return model.SerializeToString()


class QuantisedLinear(nn.Module):
    """An int8 replacement for a linear layer, or for a 1-D convolution of width one."""

    def __init__(self, weight: Tensor, bias: Tensor | None) -> None:
        super().__init__()
        self.graph = open_graph(product_graph(weight.flatten(1)), thrifty=True)
        self.bias = bias
        self.axis = 1 if weight.ndim == 3 else -1

    def forward(self, hidden: Tensor) -> Tensor:
        rows = hidden.movedim(self.axis, -1)
        product = torch.from_numpy(
            self.graph.run(None, {"x": rows.reshape(-1, rows.shape[-1]).contiguous().numpy()})[0]
        )
        return (
            (product if self.bias is None else product.add_(self.bias))
            .reshape(*rows.shape[:-1], -1)
            .movedim(-1, self.axis)
        )


def is_wide_product(layer: nn.Module) -> TypeGuard[nn.Linear | nn.Conv1d]:
    # A subclass may lay its input out otherwise.
    if type(layer) is nn.Conv1d:
        return {*layer.kernel_size, *layer.stride, layer.groups} == {1} and layer.in_channels >= LEAST_COLUMNS
    return type(layer) is nn.Linear and layer.in_features >= LEAST_COLUMNS


def with_8_bit_products(model: nn.Module, name: str, prefix: str = "") -> nn.Module:
    """Quantise the model's linear layers in place. `prefix` precedes its weights' names in the checkpoint."""
    checkpoint = cached_file(
        name,
        WEIGHTS_FILE,
        revision=REVISIONS.get(name),
        local_files_only=True,
        _raise_exceptions_for_missing_entries=False,
        _raise_exceptions_for_connection_errors=False,
    )

    def weight_of(path: str, layer: nn.Linear | nn.Conv1d) -> Tensor:
        # The model's own weights are one mapping of the whole file, which would stay in memory once it is read.
        with suppress(SafetensorError, TypeError), safe_open(checkpoint, "pt") as file:
            return file.get_tensor(f"{prefix}{path}.weight")
        return layer.weight.detach()

    def quantised(path: str) -> QuantisedLinear:
        return QuantisedLinear(weight_of(path, wide[path]), wide[path].bias)

    wide = {path: layer for path, layer in model.named_modules() if is_wide_product(layer)}
    for path, layer in zip(wide, threaded_map(quantised, wide, core_count()), strict=True):
        model.set_submodule(path, layer)
    return model
