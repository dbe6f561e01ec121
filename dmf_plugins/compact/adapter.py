"""An effect's weights: a LoRA, token embeddings, and perhaps a LUT."""

from dataclasses import dataclass
from pathlib import Path

import torch
from torch import Tensor

from dmf_core import layer
from dmf_plugins.compact.conditioning import ConditioningMask
from dmf_plugins.compact.network import TOKEN_WIDTH, Denoiser
from dmf_plugins.shared.adapter_file import LoraShape, LoraWeights, check_tensors, lora_in, read_tensors

UNMASKED = ConditioningMask()


@dataclass(frozen=True)
class Adapter(LoraWeights):
    identifier: Tensor  # TOKEN_WIDTH
    variants: Tensor  # one row for each variant word, and one if there is none
    channels: Tensor  # for each of a layer's channels, 1 if the effect uses it and 0 if not
    lut: Tensor | None = None  # stored as `grade`
    mask: ConditioningMask = UNMASKED

    def save(self, path: Path) -> None:
        named = {"identifier": self.identifier, "variants": self.variants, "channels": self.channels}
        self.write(path, {**named, "senses": torch.tensor(self.mask), "grade": self.lut})

    @classmethod
    def load(cls, path: Path, base: Denoiser, variants: int) -> "Adapter":
        """Raises a DmfError unless the file holds exactly the tensors that its configuration calls for."""
        shape, tensors = _read(path)
        tokens = {"identifier": (TOKEN_WIDTH,), "variants": (variants, TOKEN_WIDTH)}
        check_tensors(
            tensors, shape, base, tokens | {"channels": (layer.CHANNELS,), "senses": (len(UNMASKED),)}
        )
        return cls._of(shape, tensors)

    @classmethod
    def read(cls, path: Path) -> "Adapter":
        """For a file that `load` has accepted before."""
        return cls._of(*_read(path))

    @classmethod
    def _of(cls, shape: LoraShape, tensors: dict[str, Tensor]) -> "Adapter":
        tokens = tensors["identifier"], tensors["variants"]
        mask = ConditioningMask(*tensors["senses"].bool().tolist())
        return cls(shape, lora_in(tensors), *tokens, tensors["channels"], tensors.get("grade"), mask)


def _read(path: Path) -> tuple[LoraShape, dict[str, Tensor]]:
    shape, tensors = read_tensors(path)
    return shape, {"senses": torch.tensor(UNMASKED)} | tensors
