"""Switches that an expression throws. Each has two thresholds and a delay, so that it cannot chatter."""

import math
from collections.abc import Callable
from typing import NamedTuple

from dmf_core.effects.manifest import Trigger
from dmf_plugins.reactions.expressions import Expression

# Eyes and brows differ more between people than they move, so they count from the person's rest.
SETTLING_SECONDS, HELD_SECONDS = 2.0, 15.0  # in which the rest follows the face, while off and while on
NARROWEST_EYES, HIGHEST_BROWS = 0.034, 0.205  # at rest, as far as one frame can tell


class Rule(NamedTuple):
    measure: Callable[[Expression], float]
    on: float  # it goes on above this
    off: float  # and off below this
    delay: float  # seconds that it must stay below; it goes on at once
    highest_rest: float | None = None  # with one, the thresholds count from the person's rest
    falling_seconds: float = SETTLING_SECONDS  # in which the rest follows a value below it


def _eye_closure(expression: Expression) -> float:
    """A logarithm, so that narrow eyes and wide ones must shut by the same share."""
    return -math.log(max(expression.eye_opening, 0.005))


RULES: dict[Trigger, Rule] = {
    "mouth-open": Rule(lambda face: face.mouth_opening, 0.09, 0.045, 0.12),
    "blink": Rule(_eye_closure, 0.28, 0.18, 0.1, -math.log(NARROWEST_EYES), 0.5),
    "smile": Rule(lambda face: face.smile, 0.6, 0.35, 0.2),
    "brows-raised": Rule(lambda face: face.brow_height, 0.024, 0.012, 0.15, HIGHEST_BROWS),
}


class Switch:
    """One trigger on one face."""

    def __init__(self, trigger: Trigger) -> None:
        self._rule = RULES[trigger]
        self._time: float | None = None
        self._rest = self._held_at = 0.0
        self._is_on = False

    def is_on(self, time: float, expression: Expression) -> bool:
        """Asked again for the same frame, it gives the same answer."""
        if time != self._time:
            value = self._from_rest(time, self._rule.measure(expression))
            if value > (self._rule.off if self._is_on else self._rule.on):
                self._is_on, self._held_at = True, time
            elif abs(time - self._held_at) > self._rule.delay:
                self._is_on = False
            self._time = time
        return self._is_on

    def _from_rest(self, time: float, value: float) -> float:
        if self._rule.highest_rest is None:
            return value
        if self._time is None:
            self._rest = min(value, self._rule.highest_rest)
        else:
            seconds = HELD_SECONDS if self._is_on else SETTLING_SECONDS
            seconds = self._rule.falling_seconds if value < self._rest else seconds
            self._rest -= math.expm1(-abs(time - self._time) / seconds) * (value - self._rest)
        return value - self._rest
