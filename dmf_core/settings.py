"""How effects are applied."""

import os
from collections.abc import Mapping
from dataclasses import dataclass, field
from typing import Literal

from dmf_core.errors import DmfError
from dmf_core.plugins import backbone_named
from dmf_core.sampling import Sampling

_THE_BACKBONES_OWN = Sampling()


@dataclass(frozen=True)
class Settings:
    sampling: Sampling = _THE_BACKBONES_OWN
    stabilizers: tuple[str, ...] = ("flow", "lowpass")
    faces: Literal["all", "largest"] | tuple[int, ...] = "all"
    strength: float = 1.0
    backbone: str = "compact"
    tracker: str = "mesh"
    device: str = "auto"
    occluder: str = "front"
    strengths: Mapping[str, float] = field(default_factory=dict, hash=False)  # of single effects, by name
    every_frame: bool = False  # run the model on every frame, even where its answer cannot have changed
    model: str | None = None  # weights, for a backbone that takes them
    image_model: str | None = None
    finishers: tuple[str, ...] = ("fit", "camera", "holdout")

    def __post_init__(self) -> None:
        for strength in (self.strength, *self.strengths.values()):
            if not 0 <= strength <= 1:
                raise DmfError(f"The strength must be from 0 to 1, not {strength}.")
        numbered = isinstance(self.faces, tuple) and self.faces and min(self.faces) >= 1
        if not numbered and self.faces not in ("all", "largest"):
            raise DmfError(
                f"The faces must be all, largest, or numbers from 1 such as 1,3; not {self.faces!r}."
            )
        if self.backbone != Settings.backbone:  # the default needs no plugin to be loaded
            self._take_backbone_defaults()

    def _take_backbone_defaults(self) -> None:
        """Here, so that a job's fingerprint and a cluster's workers have the same weights as the job."""
        backbone = backbone_named(self.backbone)
        if self.sampling is _THE_BACKBONES_OWN:
            object.__setattr__(self, "sampling", Sampling.preset(backbone.preset))
        for name, variable in backbone.model_variables.items():
            object.__setattr__(self, name, vars(self)[name] or os.environ.get(variable) or None)

    def strength_of(self, effect: str) -> float:
        return self.strengths.get(effect, self.strength)
