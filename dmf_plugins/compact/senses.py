"""What an adapter takes notice of. The rest is held constant, in training and in use alike."""

from dataclasses import replace
from typing import NamedTuple

import numpy as np

from dmf_core.interfaces import View
from dmf_core.light import SIDE

GREY = 128


class Senses(NamedTuple):
    """An effect cannot flicker with what it ignores, and learns faster without it."""

    source: bool = True  # the pixels; the light that is measured on them always counts
    turn: bool = True  # yaw and pitch
    roll: bool = True
    side: bool = True  # where the light comes from

    @property
    def angles(self) -> tuple[bool, bool, bool]:
        return self.turn, self.turn, self.roll

    def noticed(self, view: View) -> View:
        light = view.light.copy()
        light[SIDE] *= self.side
        yaw, pitch, roll = np.multiply(view.angles, self.angles).tolist()
        source = view.source if self.source else np.full_like(view.source, GREY)
        return replace(view, source=source, light=light, angles=(yaw, pitch, roll))
