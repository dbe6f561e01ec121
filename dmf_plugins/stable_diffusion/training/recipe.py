"""Training settings. The steps, batches and rates are the paper's."""

import math
from dataclasses import dataclass, replace
from typing import Any

from dmf_core import DmfError

PRECISIONS = (None, "no", "fp16", "bf16")


@dataclass(frozen=True)
class Recipe:
    steps: int
    batch_size: int  # over all processes together
    checkpoint_steps: int
    learning_rate: float = 5e-5
    decay: bool = False  # lower the rate linearly to zero
    mixed_precision: str | None = None  # None: what `accelerate launch` was told, or the device's fastest
    seed: int = 0

    def __post_init__(self) -> None:
        if min(self.steps, self.batch_size, self.checkpoint_steps) < 1 or not 0 <= self.seed < 2**63:
            raise DmfError(
                "The steps and the batch size must be 1 or more, and the seed from 0 to 2**63 - 1."
            )
        if not 0 < self.learning_rate < math.inf:
            raise DmfError(f"The learning rate must be above 0, not {self.learning_rate}.")
        if self.mixed_precision not in PRECISIONS:
            raise DmfError(f"The mixed precision must be no, fp16 or bf16, not {self.mixed_precision!r}.")

    def but(self, **changes: Any) -> "Recipe":
        """With the changes that are not None."""
        return replace(self, **{key: value for key, value in changes.items() if value is not None})

    @property
    def identity(self) -> tuple[object, ...]:
        """What must stay the same for a run to go on. Without decay it can be made longer."""
        return self.batch_size, self.learning_rate, self.decay and self.steps, self.seed


IMAGE_CONTROL = Recipe(steps=30_000, batch_size=4, checkpoint_steps=1000)
TEXT_CONTROL = Recipe(steps=400, batch_size=1, checkpoint_steps=100)
