"""The clock that all frames are on."""

import math
from dataclasses import dataclass
from fractions import Fraction

from dmf_core import OutputOptions

TICKS_PER_SECOND = 120_000  # every common frame rate, 24000/1001 included, is a whole number of ticks
TICK = Fraction(1, TICKS_PER_SECOND)
MILLISECOND = TICKS_PER_SECOND // 1000
USUAL_RATE = Fraction(30)  # for a video that states none


def to_ticks(seconds: Fraction | float) -> int:
    return round(seconds * TICKS_PER_SECOND)


@dataclass(frozen=True)
class Span:
    """The part of an input to keep, in seconds from its start; `end` is excluded."""

    start: float = 0.0
    end: float = math.inf

    @classmethod
    def of(cls, options: OutputOptions) -> "Span":
        return cls(options.start or 0.0, math.inf if options.end is None else options.end)

    @property
    def whole(self) -> bool:
        return self == WHOLE

    def clip(self, begin: int, finish: int) -> tuple[int, int] | None:
        """The part of an interval of ticks that lies inside, if that is a millisecond or more."""
        begin = max(begin, to_ticks(self.start))
        finish = round(min(finish, self.end * TICKS_PER_SECOND))
        return (begin, finish) if finish - begin >= MILLISECOND else None


WHOLE = Span()
