"""The model's inputs, and which of them an adapter is conditioned on. The rest are held constant."""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from typing import Any, NamedTuple

import numpy as np

from dmf_core.interfaces import MAX_ANGLES, View
from dmf_core.light import SIDE

GREY = 128


@dataclass(frozen=True)
class Condition:
    """All that the model knows besides the noisy layer and the text.

    Each is a tensor in training and an array in use, and starts with the batch.
    """

    source: Any  # 3 x height/2 x width/2, sRGB from 0 to 1
    light: Any  # see dmf_core.light
    angles: Any  # yaw, pitch and roll in radians
    phase: Any  # 1 value: how far through its loop an animation is, from 0 to 1
    has_source: Any  # 1 value: 0 hides the source and its light, for Eq. 3

    @classmethod
    def of(cls, views: Sequence[View]) -> "Condition":
        source = np.stack([view.source for view in views]).transpose(0, 3, 1, 2) / np.float32(255)
        angles = np.clip([view.angles for view in views], np.negative(MAX_ANGLES), MAX_ANGLES)
        phases = np.array([[view.phase] for view in views])
        return cls(source, np.array([view.light for view in views]), angles, phases, np.ones(phases.shape))


class ConditioningMask(NamedTuple):
    """An effect cannot flicker with what it ignores, and learns faster without it."""

    source: bool = True  # the pixels; the light that is measured on them always counts
    turn: bool = True  # yaw and pitch
    roll: bool = True
    side: bool = True  # where the light comes from

    @property
    def angles(self) -> tuple[bool, bool, bool]:
        return self.turn, self.turn, self.roll

    def apply(self, condition: Condition) -> Condition:
        light, angles = condition.light * 1, condition.angles * 1  # copies
        light[:, SIDE] *= self.side
        angles[:, :2] *= self.turn
        angles[:, 2] *= self.roll
        source = condition.source if self.source else condition.source * 0 + GREY / 255
        return replace(condition, source=source, light=light, angles=angles)
