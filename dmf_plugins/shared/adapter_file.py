"""What the adapters of our own models have in common: a LoRA under peft's key names, in a checked file."""

from collections.abc import Iterator, Mapping
from contextlib import contextmanager
from dataclasses import dataclass
from pathlib import Path
from typing import Any, TypeVar

import msgspec
import numpy as np
from safetensors import SafetensorError, safe_open
from safetensors.numpy import save

from dmf_core import DmfError
from dmf_core.effects.effect import Effect
from dmf_core.effects.manifest import ChartSpec
from dmf_core.frame import LUT_SIDE
from dmf_plugins.shared.networks import Weights, as_floats

PREFIX = "base_model.model."
LUT_SHAPE = (LUT_SIDE,) * 3 + (3,)

Values = TypeVar("Values", bound=Any)


class LoraShape(msgspec.Struct):
    """The arguments of peft's `LoraConfig`, stored with the weights, whose strength they set."""

    r: int
    lora_alpha: float
    target_modules: list[str]
    rank_pattern: dict[str, int] = {}
    alpha_pattern: dict[str, float] = {}


@dataclass(frozen=True)
class LoraWeights:
    shape: LoraShape
    lora: dict[str, np.ndarray]

    def write(self, path: Path, others: Mapping[str, np.ndarray | None]) -> None:
        tensors = self.lora | {name: tensor for name, tensor in others.items() if tensor is not None}
        halves = {name: np.ascontiguousarray(tensor, np.float16) for name, tensor in tensors.items()}
        path.write_bytes(save(halves, {"lora_config": msgspec.json.encode(self.shape).decode()}))

    def factors(self, name: str) -> tuple[np.ndarray, np.ndarray]:
        """A layer's two factors, down and up, with the LoRA's strength in the second."""
        down, up = (self.lora[key] for key in lora_keys(name))
        return down, up * (self.shape.alpha_pattern.get(name, self.shape.lora_alpha) / len(down))

    def merged_into(self, base: Weights) -> Weights:
        """The weights of the text-control model."""
        merged = dict(base)
        for name in self.shape.target_modules:
            down, up = (factor.reshape(len(factor), -1) for factor in self.factors(name))
            weight = base[f"{name}.weight"]
            merged[f"{name}.weight"] = weight + (up @ down).reshape(weight.shape)
        return merged


def adaptable_layers(weights: Mapping[str, Values]) -> dict[str, Values]:
    """The weights of convolutions and linear layers, by the layers' names."""
    layers = {
        name: values for name, values in weights.items() if name.endswith(".weight") and values.ndim > 1
    }
    return {name.removesuffix(".weight"): values for name, values in layers.items()}


def lora_keys(layer_name: str) -> tuple[str, str]:
    return f"{PREFIX}{layer_name}.lora_A.weight", f"{PREFIX}{layer_name}.lora_B.weight"


def lora_in(tensors: Mapping[str, np.ndarray]) -> dict[str, np.ndarray]:
    return {name: tensor for name, tensor in tensors.items() if name.startswith(PREFIX)}


def read_tensors(path: Path) -> tuple[LoraShape, dict[str, np.ndarray]]:
    try:
        with safe_open(path, "np") as file:
            shape = msgspec.json.decode((file.metadata() or {}).get("lora_config", "{}"), type=LoraShape)
            return shape, {name: as_floats(file.get_tensor(name)) for name in file.keys()}  # noqa: SIM118
    except (SafetensorError, TypeError, msgspec.DecodeError) as error:
        raise DmfError(f"it is not an adapter for this backbone ({error})") from error


def check_tensors(
    tensors: Mapping[str, np.ndarray], shape: LoraShape, base: Weights, others: Mapping[str, tuple[int, ...]]
) -> None:
    """Raises a DmfError unless these are exactly the LoRA's tensors, the `others`, and perhaps a LUT."""
    expected = {**others, **_lora_shapes(shape, base)} | ({"grade": LUT_SHAPE} if "grade" in tensors else {})
    for kind, names in (("missing", expected.keys() - tensors), ("unexpected", tensors.keys() - expected)):
        if names:
            raise DmfError(f"{len(names)} keys are {kind}, such as {min(names)}")
    for name, tensor in tensors.items():
        if tensor.shape != expected[name]:
            raise DmfError(f"{name} should have the shape {expected[name]}, not {tuple(tensor.shape)}")
        if not np.isfinite(tensor).all():
            raise DmfError(f"{name} holds values that are not numbers")


@contextmanager
def blaming(effect: Effect) -> Iterator[None]:
    try:
        yield
    except DmfError as error:
        raise DmfError(f"The adapter of the effect {effect.name} does not fit: {error}.") from error


def chart_of(effect: Effect) -> ChartSpec:
    if effect.manifest.chart is None:
        raise DmfError(f"The effect {effect.name} has an adapter but no [chart]. Train it again.")
    return effect.manifest.chart


def variant_row(effect: Effect, variant: str | None) -> int:
    if variant is not None and variant not in effect.manifest.variants:
        raise DmfError(f"The effect {effect.name} has no variant {variant!r}.")
    return effect.manifest.variants.index(variant) if variant else 0


def _lora_shapes(shape: LoraShape, base: Weights) -> dict[str, tuple[int, ...]]:
    weights, expected = adaptable_layers(base), {}
    if unknown := sorted(set(shape.target_modules) - set(weights)):
        raise DmfError(f"it adapts {unknown[0]}, which the model does not have")
    if not shape.target_modules or min(shape.r, *shape.rank_pattern.values(), 1) < 1:
        raise DmfError("its LoRA adapts nothing")
    for name in shape.target_modules:
        (outputs, *inputs), rank = weights[name].shape, shape.rank_pattern.get(name, shape.r)
        down, up = lora_keys(name)
        expected[down], expected[up] = (rank, *inputs), (outputs, rank, *[1] * (len(inputs) - 1))
    return expected
