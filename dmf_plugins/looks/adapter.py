"""A look's weights: a LoRA on the denoiser, token embeddings, and how it is sampled."""

from dataclasses import dataclass
from pathlib import Path

import numpy as np

from dmf_core import DmfError
from dmf_core.effects.effect import DEFAULT_BACKBONE, Effect
from dmf_plugins.image_control.inputs import cells_of
from dmf_plugins.image_control.latent import CHANNELS, TOKEN_WIDTH
from dmf_plugins.looks.networks import shared_weights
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
    identifier: np.ndarray  # TOKEN_WIDTH
    variants: np.ndarray  # one row for each variant word, and one if there is none; added to the identifier
    channels: np.ndarray  # for each of a latent's channels, its factor; 0 if the look does not use it
    senses: np.ndarray  # 1 or 0: whether it sees the person's colours, and their pixels
    footprint: np.ndarray  # how much it draws in each cell
    steps: int = 1
    lut: np.ndarray | None = None  # stored as `grade`

    @property
    def reads_pixels(self) -> bool:
        return bool(self.senses[1])

    def save(self, path: Path) -> None:
        named = {name: vars(self)[name] for name in _NAMED}
        self.write(path, {**named, "steps": np.array([self.steps]), "grade": self.lut})

    @classmethod
    def of(cls, effect: Effect) -> "LookAdapter":
        """Raises a DmfError unless the file holds exactly the tensors that the manifest calls for."""
        path, variants = (
            effect.adapter_file(DEFAULT_BACKBONE, LOOK_BASE_ID),
            max(1, len(effect.manifest.variants)),
        )
        shapes = (TOKEN_WIDTH,), (variants, TOKEN_WIDTH), (CHANNELS,), (2,), cells_of(chart_of(effect))
        with blaming(effect):
            shape, tensors = read_tensors(path)
            check_tensors(
                tensors, shape, shared_weights(), {**dict(zip(_NAMED, shapes, strict=True)), "steps": (1,)}
            )
            if not 1 <= (steps := int(tensors["steps"][0])) <= MOST_STEPS:
                raise DmfError(f"its steps should be from 1 to {MOST_STEPS}, not {steps}")
        named = {name: tensors[name] for name in _NAMED}
        return cls(shape, lora_in(tensors), **named, steps=steps, lut=tensors.get("grade"))
