"""Reads a model's parts from a folder or the Hugging Face hub: safetensors only, and never its code."""

import os
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import Any

import torch
from safetensors import SafetensorError

from dmf_core import DmfError
from dmf_plugins.stable_diffusion.names import MODEL_VARIABLES

DEFAULT_MODEL = "stable-diffusion-v1-5/stable-diffusion-v1-5"
DEFAULT_IMAGE_MODEL = "timbrooks/instruct-pix2pix"


def model_name(given: str | Path | None = None) -> str:
    return _expanded(given or os.environ.get(MODEL_VARIABLES["model"]) or DEFAULT_MODEL)


def image_model_name(given: str | Path | None = None) -> str:
    return _expanded(given or os.environ.get(MODEL_VARIABLES["image_model"]) or DEFAULT_IMAGE_MODEL)


@contextmanager
def reading(name: str, part: str) -> Iterator[None]:
    """Turns the libraries' many ways of failing into one line."""
    layout = "Give a hub name, or a folder in the diffusers layout with safetensors weights."
    if Path(name).is_file():
        raise DmfError(f"The model {name} is a single file. {layout}")
    if not Path(name).exists() and (Path(name).is_absolute() or name.startswith(".")):
        raise DmfError(f"There is no folder {name}. {layout}")
    if Path(name).is_dir() and not Path(name, part).is_dir():
        raise DmfError(f"The model {name} has no {part}/. {layout}")
    try:
        yield
    except (OSError, ValueError, RuntimeError, SafetensorError) as error:
        reason = str(error).strip().partition("\n")[0].rstrip(".")
        raise DmfError(f"Cannot load {part}/ of the model {name}: {reason}. {layout}") from error


def load_network(kind: Any, name: str, part: str, dtype: torch.dtype) -> Any:
    """A frozen network of the class `kind`, whatever class the model's own files ask for."""
    with reading(name, part):
        network, report = kind.from_pretrained(
            name, subfolder=part, use_safetensors=True, torch_dtype=dtype, output_loading_info=True
        )
    # The libraries only warn, and go on with random weights.
    if missing := sorted(report["missing_keys"]):
        raise DmfError(f"The {part}/ of the model {name} lacks {len(missing)} weights, such as {missing[0]}.")
    return network.requires_grad_(False).eval()


def _expanded(name: str | Path) -> str:
    return os.path.expanduser(name)  # noqa: PTH111  Path would turn a hub name's slash round on Windows
