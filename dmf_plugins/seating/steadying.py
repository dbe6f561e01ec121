"""A prop on top of the head lies far from the mesh, and magnifies the last tremor of its pose."""

import math
from dataclasses import replace

import numpy as np

from dmf_core.face import Face, Pose, head

SETTLING_SECONDS = 0.4
PLAIN_TURN = 0.012  # radians, or a share of the size; a larger change is followed at once


class SteadyTurn:
    """Smooths the turn and the size of one head. Its place in the frame is left as it is."""

    def __init__(self) -> None:
        self._last: tuple[float, Pose] | None = None

    def pose(self, time: float, pose: Pose) -> Pose:
        if self._last:
            then, last = self._last
            turn, growth = last.rotation - pose.rotation, last.scale - pose.scale
            change = np.vdot(turn, turn) / 2 + (growth / pose.scale) ** 2
            kept = math.exp(-abs(time - then) / SETTLING_SECONDS - change / PLAIN_TURN**2)
            pose = Pose(pose.rotation + kept * turn, pose.scale + kept * growth, pose.offset)
        self._last = time, pose
        return pose


def posed(face: Face, pose: Pose) -> Face:
    """A prop's chart reads only the pose, which need not be fitted to the mesh again."""
    moved = replace(face, mesh=pose.place(head.POINTS))
    vars(moved)["pose"] = pose
    return moved
