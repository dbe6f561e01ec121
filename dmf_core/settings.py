"""How effects are applied."""

from dataclasses import dataclass, field
from typing import Literal

from dmf_core.errors import DmfError
from dmf_core.sampling import Sampling


@dataclass(frozen=True)
class Settings:
    sampling: Sampling = field(default_factory=Sampling)
    stabilizers: tuple[str, ...] = ("flow", "lowpass")
    faces: Literal["all", "largest"] | tuple[int, ...] = "all"
    strength: float = 1.0
    backbone: str = "compact"
    tracker: str = "mesh"
    device: str = "auto"
    occluder: str = "none"

    def __post_init__(self) -> None:
        if not 0 <= self.strength <= 1:
            raise DmfError(f"The strength must be from 0 to 1, not {self.strength}.")
        numbered = isinstance(self.faces, tuple) and self.faces and min(self.faces) >= 1
        if not numbered and self.faces not in ("all", "largest"):
            raise DmfError(
                f"The faces must be all, largest, or numbers from 1 such as 1,3; not {self.faces!r}."
            )
