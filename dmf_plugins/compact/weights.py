"""The shared model's file."""

from pathlib import Path

import torch
from safetensors.torch import load_file, save

from dmf_core.files import atomic_write
from dmf_plugins.compact.network import Denoiser

BASE_FILE = Path(__file__).with_name("compact-1.safetensors")


def save_base(model: Denoiser, path: Path) -> None:
    # The waves multiply large numbers, so they keep their precision.
    weights = {name: value if name == "waves" else value.half() for name, value in model.state_dict().items()}
    with atomic_write(path) as draft:
        draft.write_bytes(save({name: value.contiguous().cpu() for name, value in weights.items()}))


def load_base(path: Path = BASE_FILE) -> Denoiser:
    with torch.device("meta"):
        model = Denoiser()
    model.load_state_dict({name: value.float() for name, value in load_file(path).items()}, assign=True)
    return model.requires_grad_(False).eval()
