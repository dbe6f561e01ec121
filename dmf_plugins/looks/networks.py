"""The looks' networks, ready to run. `modules` has their inputs."""

from __future__ import annotations

from functools import cache
from pathlib import Path
from typing import TYPE_CHECKING

from safetensors.numpy import load_file

from dmf_core.effects.manifest import ChartSpec
from dmf_plugins.image_control.inputs import CELL, cells_of
from dmf_plugins.image_control.latent import WEIGHTS
from dmf_plugins.shared.networks import Network, Weights, onnx_network, torch_network

if TYPE_CHECKING:
    import torch

DENOISER_GRAPH, LIMITS_GRAPH = (Path(__file__).with_name(f"{name}.onnx") for name in ("denoiser", "limits"))


@cache
def shared_weights() -> Weights:
    return load_file(WEIGHTS)


def denoiser_network(weights: Weights, chart: ChartSpec, device: torch.device | None) -> Network:
    if not device:
        return onnx_network(DENOISER_GRAPH, weights, _sizes(chart))
    import torch

    from dmf_plugins.image_control.denoiser import load_denoiser
    from dmf_plugins.looks.modules import Conditioned

    model = load_denoiser()
    model.load_state_dict({name: torch.tensor(values) for name, values in weights.items()})
    return torch_network(Conditioned(model).to(device), device)


def limits_network(chart: ChartSpec) -> Network:
    return onnx_network(LIMITS_GRAPH, {}, _sizes(chart))


def _sizes(chart: ChartSpec) -> dict[str, int]:
    rows, columns = cells_of(chart)
    return {"height": CELL * rows, "width": CELL * columns, "rows": rows, "columns": columns}
