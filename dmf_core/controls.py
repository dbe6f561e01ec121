"""How one use of an effect is adjusted."""

import math
from dataclasses import dataclass

FADE_SECONDS = 0.2


@dataclass(frozen=True)
class Controls:
    colour: str | None = None  # `#rrggbb`, or `hair` for the person's own
    size: float = 1.0
    x: float = 0.0  # face widths
    y: float = 0.0
    rotate: float = 0.0  # degrees clockwise
    strength: float = 1.0
    start: float = 0.0  # seconds
    end: float = math.inf

    def strength_at(self, time: float) -> float:
        """The fades lie within the range, so that frames outside it stay as they are."""
        inside = min(time - self.start if self.start else math.inf, self.end - time)
        return self.strength * min(max(inside / min(FADE_SECONDS, (self.end - self.start) / 4), 0), 1)
