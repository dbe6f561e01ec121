"""The shared model in torch, and its file."""

from pathlib import Path

import torch
from safetensors.numpy import load_file
from safetensors.torch import save

from dmf_core.files import atomic_write
from dmf_plugins.compact.names import BASE_FILE
from dmf_plugins.compact.network import Denoiser
from dmf_plugins.shared.networks import Weights


def save_base(model: Denoiser, path: Path) -> None:
    # The waves multiply large numbers, so they keep their precision.
    weights = {name: value if name == "waves" else value.half() for name, value in model.state_dict().items()}
    with atomic_write(path) as draft:
        draft.write_bytes(save({name: value.contiguous().cpu() for name, value in weights.items()}))


def load_base(path: Path = BASE_FILE) -> Denoiser:
    return model_of(load_file(path))


def model_of(weights: Weights) -> Denoiser:
    with torch.device("meta"):
        model = Denoiser()
    model.load_state_dict(
        {name: torch.tensor(values).float() for name, values in weights.items()}, assign=True
    )
    return model.requires_grad_(False).eval()
