"""Opening small ONNX graphs, which run on the calling thread."""

from functools import cache
from pathlib import Path

import onnxruntime


def open_graph(graph: Path | bytes, thrifty: bool = False) -> onnxruntime.InferenceSession:
    """Open a single-threaded session. With `thrifty` it keeps no buffers between runs, for when there are hundreds."""
    options = onnxruntime.SessionOptions()
    options.intra_op_num_threads, options.enable_cpu_mem_arena = 1, not thrifty
    options.enable_mem_pattern = not thrifty
    session = onnxruntime.InferenceSession(graph, options, ["CPUExecutionProvider"])
    session._model_bytes = None  # It keeps them only to start again on another provider.
    return session


bundled_graph = cache(open_graph)
