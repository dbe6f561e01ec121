"""Which inputs an adapter is conditioned on. The rest are held constant, in training and in use alike."""

from dataclasses import replace
from typing import NamedTuple

import torch

from dmf_core.light import SIDE
from dmf_plugins.compact.network import Condition

GREY = 128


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
        light, angles = condition.light.clone(), condition.angles.clone()
        light[:, SIDE] *= self.side
        angles[:, :2] *= self.turn
        angles[:, 2] *= self.roll
        source = condition.source if self.source else torch.full_like(condition.source, GREY / 255)
        return replace(condition, source=source, light=light, angles=angles)
