"""A part that hangs: a damped pendulum within the picture, swung by the point that it hangs from."""

import math

import numpy as np

GRAVITY = 65.0  # face widths a second squared
LENGTH = 0.7  # face widths; longer than an earring, so that the eye can follow its swing
DAMPING = 7.0  # a second
WIDEST = 1.0  # radians
SUBSTEP = 1 / 240
LONGEST_GAP = 0.5  # seconds, after which it has come to rest


class Pendulum:
    def __init__(self) -> None:
        self._time = -math.inf
        self._across = self._speed = self._angle = self._spin = 0.0

    def roll(self, time: float, pivot: np.ndarray, face_width: float) -> float:
        """Clockwise from straight down, as a head's roll is."""
        elapsed, across = time - self._time, float(pivot[0])
        if 0 < elapsed < LONGEST_GAP:
            speed = (across - self._across) / face_width / elapsed
            self._spin += (speed - self._speed) / LENGTH  # the weight lags behind
            self._speed = speed
            self._swing(elapsed)
        elif elapsed:
            self._speed = self._angle = self._spin = 0.0
        self._time, self._across = time, across
        return self._angle

    def _swing(self, seconds: float) -> None:
        steps = math.ceil(seconds / SUBSTEP)
        for _ in range(steps):
            self._spin -= (GRAVITY / LENGTH * math.sin(self._angle) + DAMPING * self._spin) * seconds / steps
            self._angle += self._spin * seconds / steps
            if abs(self._angle) > WIDEST:
                self._angle, self._spin = math.copysign(WIDEST, self._angle), 0.0
