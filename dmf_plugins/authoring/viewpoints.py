"""The poses, lights and phases from which an effect is rendered for training."""

from typing import NamedTuple

import numpy as np
from scipy.special import ndtri

from dmf_core.interfaces import MAX_ANGLES

# Multiples of irrational strides leave smaller gaps than random draws, wherever the series is cut off.
STRIDES = np.array([0.7548776662, 0.5698402910, 3**0.5, 2**0.5, 1.25**0.5 + 0.5, 7**0.5])
USUAL_SHARE = 0.75  # near the front, where footage is; the rest cover the whole range
ANGLE_SPREAD, SIDE_SPREAD = 0.26, 0.55  # of their ranges


class Viewpoint(NamedTuple):
    angles: np.ndarray  # yaw, pitch and roll
    side: float  # where the light comes from
    phase: float  # from 0 to 1


def viewpoint(index: int, steepest_yaw: float = MAX_ANGLES[0]) -> Viewpoint:
    *turn, side, phase, kind = ((0.5 + index * STRIDES) % 1).tolist()
    if kind < USUAL_SHARE:
        angles = (ANGLE_SPREAD * ndtri(turn)).clip(-1, 1) * MAX_ANGLES
    else:
        angles = (2 * np.array(turn) - 1) * (steepest_yaw, *MAX_ANGLES[1:])
    return Viewpoint(angles, float(np.clip(SIDE_SPREAD * ndtri(side), -1, 1)), phase)
