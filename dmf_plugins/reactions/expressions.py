"""Measures expressions on the mesh, with the head's pose taken out. Lengths are in face widths."""

import math
from collections.abc import Callable, Sequence

import numpy as np

from dmf_core.face import Face

RESTING_MOUTH = 0.38  # its width
GRIN = 0.5  # the lips part by this much of what a smile widens them, with the jaw still shut


class Expression:
    def __init__(self, face: Face, lids: Callable[[], Sequence[np.ndarray]]) -> None:
        """`lids` gives both eyes' outlines from the eye network, which runs only if they are asked for."""
        self._pose, self._lids = face.pose, lids
        self._points = (face.mesh - face.pose.offset) @ face.pose.rotation / face.pose.scale

    @property
    def mouth_opening(self) -> float:
        gap = self._y(14, 87, 317) - self._y(13, 82, 312)
        return gap - GRIN * max(self._mouth_width - RESTING_MOUTH, 0)

    @property
    def eye_opening(self) -> float:
        """The mesh misses quick blinks."""
        gaps = [math.dist(lids[3:6].mean(0), lids[11:14].mean(0)) for lids in self._lids()]
        return sum(gaps) / len(gaps) / self._pose.scale

    @property
    def smile(self) -> float:
        """From about 0 to 1. The weights are a least-squares fit to MediaPipe's blendshapes on photos."""
        nose, upper_lip, lower_lip = (self._y(point) - self._y(61, 291) for point in (2, 0, 17))
        return 1.9 * self._mouth_width + 4.9 * nose + 1.65 * upper_lip + 3.55 * lower_lip

    @property
    def brow_height(self) -> float:
        """The mesh drops the eyes' corners as they shut, and lifts the brows as the head bows."""
        height = self._y(33, 133, 263, 362) - self._y(105, 66, 107, 52, 65, 334, 296, 336, 282, 295)
        eyes = self._y(145, 153, 144, 374, 380, 373) - self._y(159, 158, 160, 386, 385, 387)
        return height + 0.5 * eyes - 0.04 * self._pose.pitch

    @property
    def _mouth_width(self) -> float:
        return math.dist(self._points[61], self._points[291])

    def _y(self, *points: int) -> float:
        return float(self._points[list(points), 1].sum()) / len(points)
