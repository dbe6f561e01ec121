"""Turns a few measurements a second into values that move smoothly."""

import math

import numpy as np
from numpy.typing import ArrayLike

EASING_SECONDS = 0.1  # hides the step that each measurement makes


class Schedule:
    """Ticks lie on the video's clock, so that a resumed job measures the same frames."""

    def __init__(self, rate: float) -> None:
        self._rate, self._tick = rate, math.nan

    def is_due(self, time: float) -> bool:
        last, self._tick = self._tick, math.floor(time * self._rate + 1e-3)
        return self._tick != last


class Average:
    """A weighted mean that forgets over `seconds`. The prior counts like a measurement that never ages."""

    def __init__(self, seconds: float, prior: ArrayLike, prior_weight: float = 1e-6) -> None:
        self._seconds, self._prior, self._prior_weight = seconds, np.asarray(prior, np.float32), prior_weight
        self._total: np.ndarray | float = 0.0
        self._weight, self._added_at = 0.0, -math.inf
        self.mean = self._shown = self._prior
        self._shown_at = -math.inf

    def add(self, time: float, value: ArrayLike, weight: float = 1.0) -> None:
        kept = math.exp(-abs(time - self._added_at) / self._seconds)
        self._total = kept * self._total + weight * np.asarray(value, np.float32)
        self._weight, self._added_at = kept * self._weight + weight, time
        self.mean = (self._total + self._prior_weight * self._prior) / (self._weight + self._prior_weight)

    def at(self, time: float) -> np.ndarray:
        """The mean, eased."""
        kept = math.exp(-abs(time - self._shown_at) / EASING_SECONDS)
        self._shown, self._shown_at = self.mean + kept * (self._shown - self.mean), time
        return self._shown
