"""Reads a LoRA that we, diffusers or kohya's scripts wrote. Every tensor must find its place."""

import math
import re
from collections import defaultdict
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

from dmf_core.effects.effect import MAX_ADAPTER_BYTES, Effect
from dmf_core.errors import DmfError
from dmf_plugins.stable_diffusion import BASE_ID, NAME
from dmf_plugins.stable_diffusion.lora import OUR_METADATA, PEFT_METADATA, Factors, Lora

_KEY = re.compile(r"(unet|text_encoder)\.(?:text_model\.)?([\w.]+)\.lora_([AB])\.weight", re.ASCII)


class Usage(Struct):
    """How a LoRA must be used. The defaults are for one that does not say."""

    identifier: Annotated[str, Meta(pattern=r"\S", max_length=80)] | None = None
    size: Annotated[int, Meta(ge=32, le=512, multiple_of=32)] = 512


class _Strength(Struct):
    """The part of peft's config that changes what the tensors mean."""

    lora_alpha: float | None = None
    alpha_pattern: dict[str, float] = {}
    use_rslora: bool = False

    def scale(self, name: str, rank: int) -> float:
        dotted = (name.split(".", cut)[-1] for cut in range(name.count(".") + 1))
        ends = [f"^{name}", f"text_model.{name}", *dotted]
        alpha = next((self.alpha_pattern[end] for end in ends if end in self.alpha_pattern), self.lora_alpha)
        return 1 if alpha is None else alpha / (math.sqrt(rank) if self.use_rslora else rank)


def effect_lora(effect: Effect) -> Lora:
    path = effect.adapter_file(NAME, BASE_ID)
    return read_lora(path, f"The adapter of the effect {effect.name}", effect.manifest.token)


def read_lora(path: Path, label: str, token: str) -> Lora:
    """`token` is the identifier, unless the file has its own."""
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
        parts = _parts(_with_peft_names(tensors), config)
    except (ValueError, msgspec.MsgspecError, RecursionError) as error:
        raise DmfError(f"{label} is not a plain Stable Diffusion LoRA: {error}.") from error
    return Lora(label, parts, usage.identifier or token, usage.size)


def _with_peft_names(tensors: dict[str, Tensor]) -> dict[str, Tensor]:
    if tensors and all(key.startswith("lora_") for key in tensors):
        tensors = _from_kohya(tensors)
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
    if odd := [key for key in strength.alpha_pattern if not re.fullmatch(r"\^?[\w.]+", key)]:
        raise ValueError(f"its alpha_pattern has the expression {odd[0]!r}, and only layers' names are read")
    return strength
