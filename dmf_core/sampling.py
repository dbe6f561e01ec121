"""The sampler's settings, under the paper's letters."""

import math
from dataclasses import dataclass, replace

from dmf_core.errors import DmfError

MAX_STEPS = 1000


class _OwnSteps(int):
    def __repr__(self) -> str:
        return "own"

    __str__ = int.__repr__


@dataclass(frozen=True)
class Sampling:
    steps: int = _OwnSteps(1)  # T; left out, it is one, or as many as the effect asks for
    image_steps: int = 0  # K: the last steps, which the image-control model takes alone
    text_weight: float = 1.0  # v
    image_guidance: float = 1.0  # s
    seed: int = 0

    def __post_init__(self) -> None:
        rules = [
            ("steps", 1 <= self.steps <= MAX_STEPS, f"from 1 to {MAX_STEPS}"),
            (
                "image_steps",
                0 <= self.image_steps < self.steps,
                f"from 0 to {self.steps - 1} (the steps less one)",
            ),
            ("text_weight", 0 <= self.text_weight <= 1, "from 0 to 1"),
            ("image_guidance", 1 <= self.image_guidance < math.inf, "1 or more"),
            ("seed", 0 <= self.seed < 2**63, "from 0 to 2**63 - 1"),
        ]
        for name, holds, wanted in rules:
            if not holds:
                raise DmfError(f"The {name.replace('_', ' ')} must be {wanted}, not {vars(self)[name]}.")

    @property
    def uses_image_model(self) -> bool:
        return self.text_weight < 1 or self.image_steps > 0

    def with_default_steps(self, steps: int) -> "Sampling":
        return replace(self, steps=steps) if isinstance(self.steps, _OwnSteps) else self

    @classmethod
    def preset(cls, name: str, **changes: float | None) -> "Sampling":
        """A preset with some fields changed. Other `steps` alone keep the share of image steps."""
        if name not in PRESETS:
            raise DmfError(f"There is no preset {name!r}. Choose from: {', '.join(PRESETS)}.")
        preset = PRESETS[name]
        given: dict = {field: value for field, value in changes.items() if value is not None}
        given.setdefault("image_steps", given.get("steps", preset.steps) * preset.image_steps // preset.steps)
        return replace(preset, **given)


PRESETS = {"fast": Sampling(), "paper": Sampling(steps=50, image_steps=20, text_weight=0.9)}
