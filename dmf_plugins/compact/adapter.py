"""An effect's weights: a LoRA, token embeddings, and perhaps a LUT."""

from dataclasses import dataclass
from pathlib import Path

import numpy as np

from dmf_core import layer
from dmf_plugins.compact.conditioning import ConditioningMask
from dmf_plugins.compact.names import PATCH, POSITION_PLANES, POSITION_WIDTH, TOKEN_WIDTH
from dmf_plugins.shared.adapter_file import LoraWeights, check_tensors, lora_in, read_tensors
from dmf_plugins.shared.networks import Weights

UNMASKED = ConditioningMask()


@dataclass(frozen=True)
class Adapter(LoraWeights):
    identifier: np.ndarray  # TOKEN_WIDTH
    variants: np.ndarray  # one row for each variant word, and one if there is none
    channels: np.ndarray  # for each of a layer's channels, 1 if the effect uses it and 0 if not
    lut: np.ndarray | None = None  # stored as `grade`
    mask: ConditioningMask = UNMASKED
    # For the shallow model: planes x rows x columns x width. It mixes the planes by pose and light.
    positions: np.ndarray | None = None

    def save(self, path: Path) -> None:
        named = {"identifier": self.identifier, "variants": self.variants, "channels": self.channels}
        self.write(
            path, {**named, "senses": np.array(self.mask), "grade": self.lut, "positions": self.positions}
        )

    @classmethod
    def load(cls, path: Path, base: Weights, variants: int, size: tuple[int, int]) -> "Adapter":
        """Raises a DmfError unless the file holds exactly the tensors that its configuration calls for."""
        shape, tensors = read_tensors(path)
        tensors.setdefault("senses", np.array(UNMASKED))
        shapes: dict[str, tuple[int, ...]] = {
            "identifier": (TOKEN_WIDTH,),
            "variants": (variants, TOKEN_WIDTH),
        }
        if "positions" in tensors:
            shapes["positions"] = POSITION_PLANES, size[1] // PATCH, size[0] // PATCH, POSITION_WIDTH
        check_tensors(
            tensors, shape, base, shapes | {"channels": (layer.CHANNELS,), "senses": (len(UNMASKED),)}
        )
        embeddings = tensors["identifier"], tensors["variants"]
        mask = ConditioningMask(*tensors["senses"].astype(bool).tolist())
        return cls(
            shape,
            lora_in(tensors),
            *embeddings,
            tensors["channels"],
            tensors.get("grade"),
            mask,
            tensors.get("positions"),
        )
