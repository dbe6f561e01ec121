"""An effect's weights: a LoRA under peft's key names, token embeddings, and perhaps a LUT."""

import copy
from dataclasses import dataclass
from pathlib import Path

import msgspec
import torch
from safetensors import SafetensorError, safe_open
from safetensors.torch import save
from torch import Tensor, nn

from dmf_core import DmfError, layer
from dmf_core.frame import LUT_SIDE
from dmf_plugins.compact.conditioning import ConditioningMask
from dmf_plugins.compact.network import TOKEN_WIDTH, Denoiser

PREFIX = "base_model.model."
UNMASKED = ConditioningMask()


class LoraShape(msgspec.Struct):
    """The arguments of peft's `LoraConfig`, stored with the weights, whose strength they set."""

    r: int
    lora_alpha: float
    target_modules: list[str]
    rank_pattern: dict[str, int] = {}
    alpha_pattern: dict[str, float] = {}


@dataclass(frozen=True)
class Adapter:
    shape: LoraShape
    lora: dict[str, Tensor]
    identifier: Tensor  # TOKEN_WIDTH
    variants: Tensor  # one row for each variant word, and one if there is none
    channels: Tensor  # for each of a layer's channels, 1 if the effect uses it and 0 if not
    lut: Tensor | None = None  # stored as `grade`
    mask: ConditioningMask = UNMASKED

    def save(self, path: Path) -> None:
        named = {"identifier": self.identifier, "variants": self.variants, "channels": self.channels}
        named["senses"] = torch.tensor(self.mask)
        tensors = self.lora | named | ({} if self.lut is None else {"grade": self.lut})
        halves = {name: tensor.detach().half().contiguous().cpu() for name, tensor in tensors.items()}
        path.write_bytes(save(halves, {"lora_config": msgspec.json.encode(self.shape).decode()}))

    @classmethod
    def load(cls, path: Path, base: Denoiser, variants: int) -> "Adapter":
        """Raises a DmfError unless the file holds exactly the tensors that its configuration calls for."""
        shape, tensors = _read(path)
        _check(tensors, _expected_shapes(shape, base, variants, "grade" in tensors))
        return cls._of(shape, tensors)

    @classmethod
    def read(cls, path: Path) -> "Adapter":
        """For a file that `load` has accepted before."""
        return cls._of(*_read(path))

    @classmethod
    def _of(cls, shape: LoraShape, tensors: dict[str, Tensor]) -> "Adapter":
        lora = {name: tensor for name, tensor in tensors.items() if name.startswith(PREFIX)}
        tokens = tensors["identifier"], tensors["variants"]
        mask = ConditioningMask(*tensors["senses"].bool().tolist())
        return cls(shape, lora, *tokens, tensors["channels"], tensors.get("grade"), mask)

    def factors(self, name: str) -> tuple[Tensor, Tensor]:
        """A layer's two factors, down and up, with the LoRA's strength in the second."""
        down, up = (self.lora[key] for key in lora_keys(name))
        return down, up * (self.shape.alpha_pattern.get(name, self.shape.lora_alpha) / len(down))

    def merged_into(self, base: Denoiser) -> Denoiser:
        """The text-control model. It is a copy, so one effect never leaves a trace in the next."""
        model = copy.deepcopy(base)
        for name in self.shape.target_modules:
            down, up = (factor.flatten(1) for factor in self.factors(name))
            weight = model.get_parameter(f"{name}.weight")
            weight.data += (up @ down).view(weight.shape).to(weight.device)
        return model


def adaptable_layers(model: Denoiser) -> dict[str, Tensor]:
    return {
        name: part.weight for name, part in model.named_modules() if isinstance(part, nn.Conv2d | nn.Linear)
    }


def lora_keys(layer_name: str) -> tuple[str, str]:
    return f"{PREFIX}{layer_name}.lora_A.weight", f"{PREFIX}{layer_name}.lora_B.weight"


def _read(path: Path) -> tuple[LoraShape, dict[str, Tensor]]:
    try:
        with safe_open(path, "pt") as file:
            shape = msgspec.json.decode((file.metadata() or {}).get("lora_config", "{}"), type=LoraShape)
            tensors = {name: file.get_tensor(name).float() for name in file.keys()}  # noqa: SIM118
    except (SafetensorError, msgspec.DecodeError) as error:
        raise DmfError(f"it is not an adapter for this backbone ({error})") from error
    return shape, {"senses": torch.tensor(UNMASKED)} | tensors


def _expected_shapes(
    shape: LoraShape, base: Denoiser, variants: int, has_lut: bool
) -> dict[str, tuple[int, ...]]:
    weights = adaptable_layers(base)
    if unknown := sorted(set(shape.target_modules) - set(weights)):
        raise DmfError(f"it adapts {unknown[0]}, which the model does not have")
    if not shape.target_modules or min(shape.r, *shape.rank_pattern.values(), 1) < 1:
        raise DmfError("its LoRA adapts nothing")
    expected = {
        "identifier": (TOKEN_WIDTH,),
        "variants": (variants, TOKEN_WIDTH),
        "channels": (layer.CHANNELS,),
        "senses": (len(UNMASKED),),
    }
    for name in shape.target_modules:
        (outputs, *inputs), rank = weights[name].shape, shape.rank_pattern.get(name, shape.r)
        down, up = lora_keys(name)
        expected |= {down: (rank, *inputs), up: (outputs, rank, *[1] * (len(inputs) - 1))}
    return expected | ({"grade": (LUT_SIDE,) * 3 + (3,)} if has_lut else {})


def _check(tensors: dict[str, Tensor], expected: dict[str, tuple[int, ...]]) -> None:
    for kind, names in (("missing", expected.keys() - tensors), ("unexpected", tensors.keys() - expected)):
        if names:
            raise DmfError(f"{len(names)} keys are {kind}, such as {min(names)}")
    for name, tensor in tensors.items():
        if tensor.shape != expected[name]:
            raise DmfError(f"{name} should have the shape {expected[name]}, not {tuple(tensor.shape)}")
        if not torch.isfinite(tensor).all():
            raise DmfError(f"{name} holds values that are not numbers")
