"""Runs our own networks on NumPy arrays: by ONNX Runtime on a CPU, and by torch on a GPU.

Each network is written once, in torch. scripts/export_graphs.py turns it into a graph without weights.
"""

from __future__ import annotations

import os
import shutil
import sys
from collections.abc import Callable, Mapping
from functools import cache, partial
from importlib.util import find_spec
from pathlib import Path
from tempfile import TemporaryDirectory
from threading import Lock
from typing import TYPE_CHECKING

import llvmlite.binding as llvm
import numpy as np
import onnxruntime

from dmf_core.cache import cached_file
from dmf_core.sampler import in_background
from dmf_plugins.shared.extras import need_extra

if TYPE_CHECKING:
    import torch

Network = Callable[..., np.ndarray]
Weights = Mapping[str, np.ndarray]

MOST_THREADS = 4
_ON_CPU = ["CPUExecutionProvider"]
_ONE_PASS = Lock()  # a pass has threads of its own, and a second one at once would only double the memory
_GPU_TOOLS = ("nvidia-smi", "rocm-smi", "xpu-smi")


def torch_device(name: str) -> torch.device | None:
    """None for the CPU. torch takes a second or more to import, so `auto` first looks for a GPU's driver."""
    may_have_gpu = sys.platform == "darwin" or any(map(shutil.which, _GPU_TOOLS))
    if name == "cpu" or (
        name == "auto" and not (may_have_gpu and find_spec("torch") and find_spec("diffusers"))
    ):
        return None
    need_extra("gpu", f"The device {name}", "torch", "diffusers")
    from dmf_plugins.shared.torch_devices import pick_device

    return None if (device := pick_device(name)).type == "cpu" else device


def as_floats(values: np.ndarray) -> np.ndarray:
    return np.asarray(values, np.float32)


def onnx_network(graph: Path, weights: Weights, sizes: Mapping[str, int]) -> Network:
    """`sizes` fixes the graph's free dimensions, so that all that follows from them is worked out once."""
    return _network(partial(_optimized, graph, weights, sizes))


def cached_network(
    key: object, graph: Path, weights: Callable[[], Weights], sizes: Mapping[str, int]
) -> Network:
    """The same, from a ready graph in the user's cache. `key` names the weights."""

    def ready() -> bytes:
        with TemporaryDirectory() as scratch:
            options = _options()
            options.optimized_model_filepath = str(path := Path(scratch, "ready.onnx"))
            _optimized(graph, weights(), sizes, options)
            return path.read_bytes()

    machine = onnxruntime.__version__, llvm.get_host_cpu_features().flatten()  # which decide its layout
    kept = cached_file("graphs", (key, graph.read_bytes(), sizes, machine), ready)

    def session(options: onnxruntime.SessionOptions) -> onnxruntime.InferenceSession:
        options.graph_optimization_level = onnxruntime.GraphOptimizationLevel.ORT_DISABLE_ALL
        return onnxruntime.InferenceSession(kept, options, _ON_CPU)

    return _network(session)


def location_of(weight: str) -> str:
    """What a graph holds in the place of that weight."""
    return f"({weight})"


def torch_network(module: torch.nn.Module, device: torch.device) -> Network:
    import torch

    @torch.inference_mode()
    def run(*arrays: np.ndarray) -> np.ndarray:
        return module(*(torch.tensor(as_floats(array), device=device) for array in arrays)).cpu().numpy()

    return run


def _options(background: bool = False) -> onnxruntime.SessionOptions:
    options = onnxruntime.SessionOptions()
    cores = (os.cpu_count() or 1) // (2 if background else 1)
    options.intra_op_num_threads = min(max(cores, 1), MOST_THREADS)
    options.add_session_config_entry("session.intra_op.allow_spinning", "0")
    options.enable_cpu_mem_arena = options.enable_mem_pattern = False  # each would hold a pass's memory
    options.log_severity_level = 3
    return options


def _optimized(
    graph: Path, weights: Weights, sizes: Mapping[str, int], options: onnxruntime.SessionOptions
) -> onnxruntime.InferenceSession:
    for name, size in sizes.items():
        options.add_free_dimension_override_by_name(name, size)
    content = graph.read_bytes()
    used = {
        name: as_floats(values) for name, values in weights.items() if location_of(name).encode() in content
    }
    values = [onnxruntime.OrtValue.ortvalue_from_numpy(array) for array in used.values()]
    if used:
        options.add_external_initializers(list(used), values)  # the session copies them
    return onnxruntime.InferenceSession(content, options, _ON_CPU)


def _network(load: Callable[[onnxruntime.SessionOptions], onnxruntime.InferenceSession]) -> Network:
    """A session's threads are fixed, so passes in the background get one of their own."""
    session = cache(lambda background: load(_options(background)))
    inputs = {given.name: int(given.name.removeprefix("input_")) for given in session(False).get_inputs()}

    def run(*arrays: np.ndarray) -> np.ndarray:
        with _ONE_PASS:
            return session(in_background()).run(None, {n: as_floats(arrays[i]) for n, i in inputs.items()})[0]

    return run
