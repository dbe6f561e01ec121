"""Follows an iris and the lids round it, with MediaPipe's eye network."""

import math
from typing import NamedTuple

import cv2
import numpy as np

from dmf_core.face import OUTLINES, Face
from dmf_core.frame import Frame
from dmf_plugins.reactions.anchors import IRIS_RADIUS
from dmf_plugins.tracker.closing import eye_points

STEADY_SECONDS, RADIUS_SECONDS = 0.1, 1.0
GLANCE = 0.005  # face widths; a move of this size is real, and is followed at once
GLIMPSE, GLIMPSE_WIDTH = (16, 10), 0.24  # a small view of the eye, in pixels and in face widths
UNCHANGED = 12  # levels by which a pixel of it may differ
RADII = 0.8 * IRIS_RADIUS, 1.25 * IRIS_RADIUS


class Eye(NamedTuple):
    iris: np.ndarray
    radius: float
    lids: np.ndarray  # in the order of the mesh's outline


class EyeTracker:
    """It smooths them about the eye's middle, which the stabilizers have steadied already."""

    def __init__(self, name: str) -> None:
        side = name.removesuffix("-iris")
        self._outline, self._mirror = list(OUTLINES[f"{side}-eye"]), 1 if side == "left" else -1
        self._time = -math.inf
        self._eye = Eye(np.zeros(2), 0, np.zeros((len(self._outline), 2)))
        self._gaze, self._lids, self._radius = self._eye.iris, self._eye.lids, IRIS_RADIUS
        self._seen: tuple[np.ndarray, Eye] | None = None  # the network's last glimpse and answer

    def eye(self, frame: Frame, face: Face) -> Eye:
        """In the frame's pixels."""
        if not (elapsed := abs(frame.time - self._time)):
            return self._eye
        outline, width = face.mesh[self._outline, :2], face.pose.scale
        middle = (outline[0] + outline[8]) / 2
        gaze, radius, lids = self._measure(frame, outline, middle, width)
        self._gaze, self._lids = _steadied(self._gaze, gaze, elapsed), _steadied(self._lids, lids, elapsed)
        self._radius -= math.expm1(-elapsed / RADIUS_SECONDS) * (radius - self._radius)
        self._time = frame.time
        self._eye = Eye(middle + self._gaze * width, self._radius * width, middle + self._lids * width)
        return self._eye

    def _measure(self, frame: Frame, outline: np.ndarray, middle: np.ndarray, width: float) -> Eye:
        """In face widths from the eye's middle. The network runs only if the eye looks different."""
        axes = np.eye(2) * GLIMPSE_WIDTH * width / GLIMPSE[0]
        glimpse = frame.view(np.column_stack([axes, middle - axes @ GLIMPSE / 2]), GLIMPSE)
        if not self._seen or cv2.norm(glimpse, self._seen[0], cv2.NORM_INF) > UNCHANGED:
            lids, iris = ((points - middle) / width for points in eye_points(frame, outline, self._mirror))
            radius = np.linalg.norm(iris[1:] - iris[0], axis=1).mean()
            self._seen = glimpse, Eye(iris.mean(0), float(np.clip(radius, *RADII)), lids)
        return self._seen[1]


def _steadied(old: np.ndarray, new: np.ndarray, elapsed: float) -> np.ndarray:
    surprise = float(np.linalg.norm(new - old, axis=-1).mean()) / GLANCE
    return old - math.expm1(-elapsed / STEADY_SECONDS - surprise**4) * (new - old)
