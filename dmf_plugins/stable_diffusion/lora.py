"""An effect's LoRA, and putting it on a network without changing that network."""

import json
from collections.abc import Mapping
from copy import deepcopy
from dataclasses import dataclass
from pathlib import Path
from typing import Any, NamedTuple

import torch
from peft import LoraConfig, inject_adapter_in_model, set_peft_model_state_dict
from safetensors.torch import save_file
from torch import Tensor, nn

from dmf_core import DmfError

PEFT_METADATA, OUR_METADATA = "lora_adapter_metadata", "dmf"


class Factors(NamedTuple):
    """A layer's change is `up @ down`: any alpha is folded in, so no reader can get the strength wrong."""

    down: Tensor
    up: Tensor


@dataclass(frozen=True)
class Lora:
    label: str  # what errors call it
    parts: Mapping[str, Mapping[str, Factors]]  # unet or text_encoder, then the layer's name
    identifier: str
    size: int  # the side of the pictures that it was trained on

    def check_fit(self, part: str, network: nn.Module) -> None:
        modules = dict(network.named_modules())
        for name, (down, up) in self._layers(part, network).items():
            layer, rank = modules.get(name), len(down)
            if not isinstance(layer, nn.Linear | nn.Conv2d):
                raise DmfError(f"{self.label} does not fit the model, whose {part} has no layer {name}.")
            outputs, inputs, *kernel = layer.weight.shape
            wanted = (rank, inputs, *kernel), (outputs, rank, *[1] * len(kernel))
            if (found := (tuple(down.shape), tuple(up.shape))) != wanted:
                raise DmfError(f"{self.label} does not fit the model: {name} is {found}, not {wanted}.")

    def put_on(self, part: str, network: nn.Module) -> Any:
        """A twin of the network that has the LoRA and shares all its other weights."""
        self.check_fit(part, network)
        if not (layers := self._layers(part, network)):
            return network
        twin = deepcopy(network, {id(weight): weight for weight in network.parameters()})
        weights = _peft_weights(layers)
        inject_adapter_in_model(LoraConfig(**_peft_config(layers)), twin, state_dict=weights)
        set_peft_model_state_dict(twin, weights)
        return twin.requires_grad_(False).eval()

    def save(self, path: Path) -> None:
        """In the form that diffusers' `load_lora_weights` reads."""
        weights: dict[str, Tensor] = {}
        config: dict[str, Any] = {}
        for part, layers in self.parts.items():
            level = "text_model." * (part == "text_encoder")  # readers with transformers 4 need it
            weights |= {
                f"{part}.{level}{key}": w.half().contiguous() for key, w in _peft_weights(layers).items()
            }
            config |= {f"{part}.{key}": value for key, value in _peft_config(layers).items()}
        if not all(map(torch.all, map(torch.isfinite, weights.values()))):
            raise DmfError(f"{self.label} has weights too large for 16 bits.")
        ours = {"identifier": self.identifier, "size": self.size}
        save_file(
            weights, path, {"format": "pt", PEFT_METADATA: json.dumps(config), OUR_METADATA: json.dumps(ours)}
        )

    def _layers(self, part: str, network: nn.Module) -> dict[str, Factors]:
        # transformers 5 dropped this level from CLIP's names.
        prefix = "text_model." * hasattr(network, "text_model")
        return {prefix + name: factors for name, factors in self.parts.get(part, {}).items()}


def _peft_weights(layers: Mapping[str, Factors]) -> dict[str, Tensor]:
    return {
        f"{name}.lora_{letter}.weight": factor
        for name, factors in layers.items()
        for letter, factor in zip("AB", factors, strict=True)
    }


def _peft_config(layers: Mapping[str, Factors]) -> dict[str, Any]:
    """Built from the tensors alone: a config that a stranger wrote can make peft import modules."""
    rank = max(len(factors.down) for factors in layers.values())
    others = {name: len(down) for name, (down, _) in layers.items() if len(down) != rank}
    patterns = {"rank_pattern": others, "alpha_pattern": others}
    return {"r": rank, "lora_alpha": rank, "target_modules": sorted(layers), **patterns}
