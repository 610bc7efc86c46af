"""The small ONNX graphs that are bundled beside the model."""

from functools import cache
from pathlib import Path

import onnxruntime


@cache
def bundled_graph(path: Path) -> onnxruntime.InferenceSession:
    options = onnxruntime.SessionOptions()
    options.intra_op_num_threads = 1
    return onnxruntime.InferenceSession(str(path), options, ["CPUExecutionProvider"])
