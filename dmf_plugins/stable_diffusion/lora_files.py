"""Reads a LoRA that we, diffusers, peft or kohya's scripts wrote. Every tensor must find its place."""

import json
import math
import re
from collections import defaultdict
from dataclasses import replace
from pathlib import Path
from typing import Annotated

import msgspec
from diffusers.loaders import StableDiffusionLoraLoaderMixin
from diffusers.utils.state_dict_utils import (
    DIFFUSERS_OLD_TO_PEFT,
    DIFFUSERS_TO_PEFT,
    convert_state_dict,
    convert_unet_state_dict_to_peft,
)
from msgspec import Meta, Struct
from safetensors import SafetensorError, safe_open
from torch import Tensor

from dmf_core import DmfError
from dmf_core.effects.effect import MAX_ADAPTER_BYTES, Effect
from dmf_plugins.stable_diffusion.lora import OUR_METADATA, PEFT_METADATA, Factors, Lora
from dmf_plugins.stable_diffusion.names import BASE_ID, NAME

DIFFUSERS_FILE = "pytorch_lora_weights.safetensors"
PEFT_FILE, PEFT_CONFIG = "adapter_model.safetensors", "adapter_config.json"
_KEY = re.compile(
    r"(unet|text_encoder)\.(?:text_model\.)?([\w.]+)\.lora_([AB])(?:\.default)?\.weight", re.ASCII
)
# A LoRA that was saved from one network does not say which, but its layers' names do.
_LAYERS = {
    "unet": ("down_blocks.", "mid_block.", "up_blocks.", "conv_in.", "conv_out.", "time_embedding."),
    "text_encoder": ("text_model.", "encoder.layers."),
}


class Usage(Struct):
    """How a LoRA must be used. The defaults are for one that does not say."""

    identifier: Annotated[str, Meta(pattern=r"\S", max_length=80)] | None = None
    size: Annotated[int, Meta(ge=32, le=512, multiple_of=32)] = 512


class _Strength(Struct):
    """The part of peft's config that changes what the tensors mean."""

    lora_alpha: float | None = None
    alpha_pattern: dict[str, float] = {}
    use_rslora: bool = False
    init_lora_weights: bool | str = True

    def scale(self, name: str, rank: int) -> float:
        dotted = (name.split(".", cut)[-1] for cut in range(name.count(".") + 1))
        ends = {f"^{name}", f"text_model.{name}", f"^text_model.{name}", *dotted}
        alpha = next((alpha for end, alpha in self.alpha_pattern.items() if end in ends), self.lora_alpha)
        return 1 if alpha is None else alpha / (math.sqrt(rank) if self.use_rslora else rank)


def effect_lora(effect: Effect) -> Lora:
    path = effect.adapter_file(NAME, BASE_ID)
    return _read_file(path, f"The adapter of the effect {effect.name}", effect.manifest.token, None)


def read_lora(path: Path, label: str, token: str) -> Lora:
    """A file, or a folder that diffusers or peft wrote. `token` is the identifier, unless it has its own."""
    files = [path]
    if path.is_dir():
        alone = [file for name in (DIFFUSERS_FILE, PEFT_FILE) if (file := path / name).is_file()]
        files = alone[:1] or [file for part in _LAYERS if (file := path / part / PEFT_FILE).is_file()]
    if not files:
        raise DmfError(f"{label} holds neither {DIFFUSERS_FILE} nor {PEFT_FILE}. Give the file itself.")
    loras = [_read_file(file, label, token, file.with_name(PEFT_CONFIG)) for file in files]
    return replace(loras[0], parts={part: layers for lora in loras for part, layers in lora.parts.items()})


def _read_file(path: Path, label: str, token: str, config_file: Path | None) -> Lora:
    if path.stat().st_size > MAX_ADAPTER_BYTES:
        raise DmfError(f"{label} is over the limit of {MAX_ADAPTER_BYTES:,} bytes.")
    try:
        with safe_open(path, "pt") as file:
            metadata = file.metadata() or {}
            tensors = {key: file.get_tensor(key).float() for key in file.keys()}  # noqa: SIM118
    except (SafetensorError, RuntimeError) as error:
        raise DmfError(f"{label} is not a safetensors file, and no other kind is read: {error}.") from error
    try:
        usage = msgspec.json.decode(metadata.get(OUR_METADATA, "{}"), type=Usage)
        config = msgspec.json.decode(metadata.get(PEFT_METADATA, "{}"), type=dict[str, object])
        if tensors and all(key.startswith("lora_") for key in tensors):
            tensors = _from_kohya(tensors)
        elif not config and config_file and config_file.is_file():
            config = _read_config(config_file)
        parts = _parts(_with_peft_names(tensors), config)
    except (ValueError, msgspec.MsgspecError, RecursionError) as error:
        raise DmfError(f"{label} is not a plain Stable Diffusion LoRA: {error}.") from error
    return Lora(label, parts, usage.identifier or token, usage.size)


def _read_config(path: Path) -> dict[str, object]:
    try:
        return msgspec.convert(json.loads(path.read_bytes()), dict[str, object])
    except (ValueError, msgspec.MsgspecError) as error:
        raise ValueError(f"{path.name} beside it is not a JSON object ({error})") from error


def _with_part(key: str) -> str:
    key = key.replace("base_model.model.", "", 1)
    return next((f"{part}.{key}" for part, starts in _LAYERS.items() if key.startswith(starts)), key)


def _with_peft_names(tensors: dict[str, Tensor]) -> dict[str, Tensor]:
    tensors = {_with_part(key): tensor for key, tensor in tensors.items()}
    text = {key: tensor for key, tensor in tensors.items() if key.startswith("text_encoder.")}
    unet = {key: tensor for key, tensor in tensors.items() if key not in text}
    text = convert_state_dict(text, DIFFUSERS_TO_PEFT | DIFFUSERS_OLD_TO_PEFT)
    return convert_unet_state_dict_to_peft(unet) | text


def _from_kohya(tensors: dict[str, Tensor]) -> dict[str, Tensor]:
    scaled: dict[str, Tensor] = {}
    for layer in {key.partition(".")[0] for key in tensors}:
        down, up = f"{layer}.lora_down.weight", f"{layer}.lora_up.weight"
        if down not in tensors or up not in tensors:
            raise ValueError(f"{layer} lacks lora_down or lora_up")
        alpha, rank = tensors.pop(f"{layer}.alpha", None), _rank(layer, tensors[down])
        if alpha is not None and alpha.numel() != 1:
            raise ValueError(f"the alpha of {layer} is not one number")
        scaled |= {
            down: tensors.pop(down),
            up: tensors.pop(up) * (1 if alpha is None else alpha.item() / rank),
        }
    if tensors:
        raise ValueError(f"it holds {min(tensors)}")
    return StableDiffusionLoraLoaderMixin.lora_state_dict(scaled)[0]


def _parts(tensors: dict[str, Tensor], config: dict[str, object]) -> dict[str, dict[str, Factors]]:
    found: dict[tuple[str, str], dict[str, Tensor]] = defaultdict(dict)
    for key, tensor in tensors.items():
        if not (match := _KEY.fullmatch(key)):
            raise ValueError(f"it holds {key}, where unet.LAYER.lora_A.weight or the like was expected")
        found[match[1], match[2]][match[3]] = tensor
    parts: dict[str, dict[str, Factors]] = defaultdict(dict)
    strengths = {part: _strength(config, part) for part in {part for part, _ in found}}
    for (part, name), pair in found.items():
        if len(pair) < 2:
            raise ValueError(f"{name} lacks lora_A or lora_B")
        factors = Factors(pair["A"], pair["B"] * strengths[part].scale(name, _rank(name, pair["A"])))
        if not all(factor.isfinite().all() for factor in factors):
            raise ValueError(f"{name} holds values that are not numbers")
        parts[part][name] = factors
    if not any(factors.up.any() for layers in parts.values() for factors in layers.values()):
        raise ValueError("it changes nothing")
    return dict(parts)


def _rank(name: str, down: Tensor) -> int:
    if down.ndim < 2 or not down.numel():
        raise ValueError(f"{name} has the shape {tuple(down.shape)}")
    return len(down)


def _strength(config: dict[str, object], part: str) -> _Strength:
    own = {key.removeprefix(f"{part}."): value for key, value in config.items() if value is not None}
    strength = msgspec.convert(own, _Strength)
    if str(strength.init_lora_weights).lower().startswith(("pissa", "olora", "corda", "loftq")):
        raise ValueError(f"it was trained on a base that {strength.init_lora_weights!r} had changed")
    if odd := [key for key in strength.alpha_pattern if not re.fullmatch(r"\^?[\w.]+", key)]:
        raise ValueError(f"its alpha_pattern has the expression {odd[0]!r}, and only layers' names are read")
    return strength
