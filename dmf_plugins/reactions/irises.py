"""Follows an iris and the lids round it, with MediaPipe's eye network."""

import math
from typing import NamedTuple

import numpy as np

from dmf_core.face import OUTLINES, Face
from dmf_core.frame import Frame
from dmf_plugins.reactions.anchors import IRIS_RADIUS
from dmf_plugins.tracker.closing import eye_points

STEADY_SECONDS, RADIUS_SECONDS = 0.1, 1.0
GLANCE = 0.005  # face widths; a move of this size is real, and is followed at once
RADII = 0.8, 1.25  # of the usual one


class Eye(NamedTuple):
    """In the frame's pixels."""

    iris: np.ndarray
    radius: float
    lids: np.ndarray  # in the order of the mesh's outline


class EyeTracker:
    """It smooths what the network adds to the mesh, which the stabilizers have steadied already."""

    def __init__(self, name: str) -> None:
        side = name.removesuffix("-iris")
        self._outline, self._mirror = list(OUTLINES[f"{side}-eye"]), 1 if side == "left" else -1
        self._time = -math.inf
        self._eye = Eye(np.zeros(2), 0, np.zeros((len(self._outline), 2)))
        self._gaze, self._lids, self._radius = self._eye.iris, self._eye.lids, IRIS_RADIUS

    def eye(self, frame: Frame, face: Face) -> Eye:
        if not (elapsed := abs(frame.time - self._time)):
            return self._eye
        outline, width = face.mesh[self._outline, :2], face.pose.scale
        lids, iris = eye_points(frame, outline, self._mirror)
        middle = (outline[0] + outline[8]) / 2
        self._gaze = _steadied(self._gaze, (iris.mean(0) - middle) / width, elapsed)
        self._lids = _steadied(self._lids, (lids - outline) / width, elapsed)
        radius = np.linalg.norm(iris[1:] - iris[0], axis=1).mean() / width
        radius = np.clip(radius, *np.multiply(RADII, IRIS_RADIUS))
        self._radius -= math.expm1(-elapsed / RADIUS_SECONDS) * (radius - self._radius)
        self._time = frame.time
        self._eye = Eye(middle + self._gaze * width, self._radius * width, outline + self._lids * width)
        return self._eye


def _steadied(old: np.ndarray, new: np.ndarray, elapsed: float) -> np.ndarray:
    surprise = float(np.linalg.norm(new - old, axis=-1).mean()) / GLANCE
    return old - math.expm1(-elapsed / STEADY_SECONDS - surprise**4) * (new - old)
