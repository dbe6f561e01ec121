"""Runs our own networks on NumPy arrays: by ONNX Runtime on a CPU, and by torch on a GPU.

Each network is written once, in torch. scripts/export_graphs.py turns it into a graph without weights.
"""

from __future__ import annotations

import os
import shutil
import sys
from collections.abc import Callable, Mapping
from importlib.util import find_spec
from pathlib import Path
from typing import TYPE_CHECKING

import numpy as np
import onnxruntime
from safetensors.numpy import load_file

from dmf_plugins.shared.extras import need_extra

if TYPE_CHECKING:
    import torch

Network = Callable[..., np.ndarray]
Weights = Mapping[str, np.ndarray]

MOST_THREADS = 4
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


def read_weights(path: Path) -> dict[str, np.ndarray]:
    return {name: as_floats(values) for name, values in load_file(path).items()}


def as_floats(values: np.ndarray) -> np.ndarray:
    return np.asarray(values, np.float32)


def onnx_network(graph: Path, weights: Weights, sizes: Mapping[str, int]) -> Network:
    """`sizes` fixes the graph's free dimensions, so that all that follows from them is worked out once."""
    options = onnxruntime.SessionOptions()
    options.intra_op_num_threads = min(os.cpu_count() or 1, MOST_THREADS)
    options.add_session_config_entry("session.intra_op.allow_spinning", "0")
    options.enable_cpu_mem_arena = options.enable_mem_pattern = False  # each would hold a pass's memory
    options.log_severity_level = 3
    for name, size in sizes.items():
        options.add_free_dimension_override_by_name(name, size)
    content = graph.read_bytes()
    names = [name for name in weights if location_of(name).encode() in content]
    values = [onnxruntime.OrtValue.ortvalue_from_numpy(weights[name]) for name in names]
    if names:
        options.add_external_initializers(names, values)
    session = onnxruntime.InferenceSession(content, options, ["CPUExecutionProvider"])
    inputs = {given.name: int(given.name.removeprefix("input_")) for given in session.get_inputs()}
    return lambda *arrays: session.run(None, {name: as_floats(arrays[i]) for name, i in inputs.items()})[0]


def location_of(weight: str) -> str:
    """What a graph holds in the place of that weight."""
    return f"({weight})"


def torch_network(module: torch.nn.Module, device: torch.device) -> Network:
    import torch

    @torch.inference_mode()
    def run(*arrays: np.ndarray) -> np.ndarray:
        return module(*(torch.tensor(as_floats(array), device=device) for array in arrays)).cpu().numpy()

    return run
