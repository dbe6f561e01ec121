"""Follows an iris and the lids round it, with MediaPipe's eye network."""

import math
from typing import NamedTuple

import numpy as np

from dmf_core.face import Face
from dmf_core.frame import Frame
from dmf_plugins.reactions.anchors import IRIS_RADIUS
from dmf_plugins.tracker.eyes import EyeReader

STEADY_SECONDS, RADIUS_SECONDS = 0.1, 1.0
GLANCE = 0.005  # face widths; a move of this size is real, and is followed at once
RADII = 0.8 * IRIS_RADIUS, 1.25 * IRIS_RADIUS


class Eye(NamedTuple):
    iris: np.ndarray
    radius: float
    lids: np.ndarray  # in the order of the mesh's outline


class EyeTracker:
    """It smooths them about the eye's middle, which the stabilizers have steadied already."""

    def __init__(self, name: str) -> None:
        self._reader = EyeReader(name.removesuffix("-iris"))
        self._time = -math.inf
        self._eye = Eye(np.zeros(2), 0, np.zeros((len(self._reader.outline), 2)))
        self._gaze, self._lids, self._radius = self._eye.iris, self._eye.lids, IRIS_RADIUS

    def eye(self, frame: Frame, face: Face) -> Eye:
        """In the frame's pixels."""
        if not (elapsed := abs(frame.time - self._time)):
            return self._eye
        middle, width = self._reader.middle(face), face.pose.scale
        lids, iris = self._reader.read(frame, face)
        gaze, radius = iris.mean(0), float(np.clip(np.linalg.norm(iris[1:] - iris[0], axis=1).mean(), *RADII))
        self._gaze, self._lids = _steadied(self._gaze, gaze, elapsed), _steadied(self._lids, lids, elapsed)
        self._radius -= math.expm1(-elapsed / RADIUS_SECONDS) * (radius - self._radius)
        self._time = frame.time
        self._eye = Eye(middle + self._gaze * width, self._radius * width, middle + self._lids * width)
        return self._eye


def _steadied(old: np.ndarray, new: np.ndarray, elapsed: float) -> np.ndarray:
    surprise = float(np.linalg.norm(new - old, axis=-1).mean()) / GLANCE
    return old - math.expm1(-elapsed / STEADY_SECONDS - surprise**4) * (new - old)
