"""Quantising a pretrained model's linear layers to int8 with onnxruntime, for less memory and more speed."""

from contextlib import suppress

import torch
from onnx import TensorProto, helper, numpy_helper
from safetensors import SafetensorError, safe_open
from torch import Tensor, nn
from transformers.utils import cached_file

from fillerdet.runtime.onnx_sessions import open_graph
from fillerdet.runtime.pretrained import REVISIONS

# Each block of a row is scaled by itself, as a few channels are far larger than the rest.
BLOCK = 128
DOMAIN = "com.microsoft"


def product_graph(weight: Tensor) -> bytes:
    rows, columns = weight.shape
    blocks = weight.float().reshape(rows, -1, BLOCK)
    scales = blocks.abs().amax(dim=2).clamp(min=1e-12) / 127
    rounded = (blocks / scales[..., None]).add_(128.5).to(torch.uint8)
    node = helper.make_node(
        "MatMulNBits",
        ["x", "rounded", "scales"],
        ["y"],
        domain=DOMAIN,
        K=columns,
        N=rows,
        bits=8,
        block_size=BLOCK,
        accuracy_level=4,
    )
    x, y = (
        helper.make_tensor_value_info(name, TensorProto.FLOAT, ["rows", size])
        for name, size in (("x", columns), ("y", rows))
    )
    constants = [
        numpy_helper.from_array(values.numpy(), name) for name, values in (("rounded", rounded), ("scales", scales))
    ]
    opsets = [helper.make_opsetid("", 17), helper.make_opsetid(DOMAIN, 1)]
    return helper.make_model(
        helper.make_graph([node], "product", [x], [y], constants), opset_imports=opsets, ir_version=9
    ).SerializeToString()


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


def with_8_bit_products(model: nn.Module, name: str, prefix: str = "") -> nn.Module:
    """Quantise the model's linear layers in place. `prefix` precedes its weights' names in the checkpoint."""
    checkpoint = cached_file(
        name,
        "model.safetensors",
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

    for path, layer in list(model.named_modules()):
        # A subclass may lay its input out otherwise.
        is_pointwise = type(layer) is nn.Conv1d and {*layer.kernel_size, *layer.stride, layer.groups} == {1}
        if (type(layer) is nn.Linear or is_pointwise) and layer.weight.shape[1] % BLOCK == 0:
            model.set_submodule(path, QuantisedLinear(weight_of(path, layer), layer.bias))
    return model
