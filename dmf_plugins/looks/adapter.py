"""A look's weights: a LoRA on the denoiser, token embeddings, and how it is sampled."""

from dataclasses import dataclass
from pathlib import Path

import torch
from torch import Tensor

from dmf_core import DmfError
from dmf_core.effects.effect import DEFAULT_BACKBONE, Effect
from dmf_plugins.image_control.condition import cells_of
from dmf_plugins.image_control.denoiser import CHANNELS, TOKEN_WIDTH, Denoiser
from dmf_plugins.shared.adapter_file import (
    LoraWeights,
    blaming,
    chart_of,
    check_tensors,
    lora_in,
    read_tensors,
)
from dmf_plugins.shared.look_base import LOOK_BASE_ID

MOST_STEPS = 50  # that an adapter may ask for unprompted
_NAMED = ("identifier", "variants", "channels", "senses", "footprint")


@dataclass(frozen=True)
class LookAdapter(LoraWeights):
    identifier: Tensor  # TOKEN_WIDTH
    variants: Tensor  # one row for each variant word, and one if there is none; added to the identifier
    channels: Tensor  # for each of a latent's channels, its factor; 0 if the look does not use it
    senses: Tensor  # 1 or 0: whether it sees the person's colours, and their pixels
    footprint: Tensor  # how much it draws in each cell
    steps: int = 1
    lut: Tensor | None = None  # stored as `grade`

    @property
    def reads_pixels(self) -> bool:
        return bool(self.senses[1])

    def save(self, path: Path) -> None:
        named = {name: vars(self)[name] for name in _NAMED}
        self.write(path, {**named, "steps": torch.tensor([self.steps]), "grade": self.lut})

    @classmethod
    def of(cls, effect: Effect, base: Denoiser) -> "LookAdapter":
        """Raises a DmfError unless the file holds exactly the tensors that the manifest calls for."""
        path, variants = (
            effect.adapter_file(DEFAULT_BACKBONE, LOOK_BASE_ID),
            max(1, len(effect.manifest.variants)),
        )
        shapes = (TOKEN_WIDTH,), (variants, TOKEN_WIDTH), (CHANNELS,), (2,), cells_of(chart_of(effect))
        with blaming(effect):
            shape, tensors = read_tensors(path)
            check_tensors(tensors, shape, base, {**dict(zip(_NAMED, shapes, strict=True)), "steps": (1,)})
            if not 1 <= (steps := int(tensors["steps"])) <= MOST_STEPS:
                raise DmfError(f"its steps should be from 1 to {MOST_STEPS}, not {steps}")
        named = {name: tensors[name] for name in _NAMED}
        return cls(shape, lora_in(tensors), **named, steps=steps, lut=tensors.get("grade"))
