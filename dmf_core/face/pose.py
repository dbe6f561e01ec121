"""A head's place in the frame, under a camera without perspective."""

import math
from collections.abc import Callable
from dataclasses import dataclass
from functools import cached_property

import cv2
import numpy as np
from numpy.typing import ArrayLike


def roll_matrix(angle: float) -> np.ndarray:
    """The 2x2 clockwise turn within the picture."""
    cos, sin = math.cos(angle), math.sin(angle)
    return np.array([[cos, -sin], [sin, cos]])


@dataclass(frozen=True)
class Pose:
    """Takes head space (face widths; x right, y down, z back) to frame pixels."""

    rotation: np.ndarray  # 3x3
    scale: float  # pixels in a face width
    offset: np.ndarray  # x, y, z

    @classmethod
    def fitter(cls, head_points: np.ndarray) -> Callable[[np.ndarray], "Pose"]:
        """Finds the least-squares similarity from these points to a frame's (Umeyama, 1991)."""
        centred = head_points - (mean := head_points.mean(0))
        to_moments = np.vstack([centred.T / (centred**2).sum(), np.full(len(centred), 1 / len(centred))])

        def fit(frame_points: np.ndarray) -> Pose:
            moments = to_moments @ frame_points
            singular, left, right = cv2.SVDecomp(moments[:3])  # NumPy's takes several times as long
            if cv2.determinant(left @ right) < 0:
                singular[2], right[2] = -singular[2], -right[2]
            rotation, scale = (left @ right).T, sum(singular.ravel().tolist())
            return cls(rotation, scale, moments[3] - rotation @ (scale * mean))

        return fit

    @classmethod
    def turned(cls, yaw: float, pitch: float, scale: float = 1.0) -> "Pose":
        """An unrolled head at the origin. Positive yaw looks left in the picture, positive pitch down."""
        about_y = np.array([[np.cos(yaw), 0, np.sin(yaw)], [0, 1, 0], [-np.sin(yaw), 0, np.cos(yaw)]])
        about_x = np.array([[1, 0, 0], [0, np.cos(pitch), -np.sin(pitch)], [0, np.sin(pitch), np.cos(pitch)]])
        return cls(about_x @ about_y, scale, np.zeros(3))

    def place(self, head_points: np.ndarray) -> np.ndarray:
        return head_points @ (self.scale * self.rotation.T) + self.offset

    def square(self, centre: ArrayLike, span: float, side: int) -> np.ndarray:
        """The 2x3 map to the frame from a levelled view, `span` face widths and `side` pixels wide."""
        (a, b), (c, d) = (self.screen_axes * (span / side)).tolist()
        x, y, _ = self.place(np.asarray(centre)).tolist()
        return np.array([[a, b, x - (a + b) * side / 2], [c, d, y - (c + d) * side / 2]])

    @property
    def yaw(self) -> float:
        return self.angles[0]

    @property
    def pitch(self) -> float:
        return self.angles[1]

    @cached_property
    def screen_axes(self) -> np.ndarray:
        """2x2; its columns are one face width to the head's right and down, within the picture's plane."""
        return self.scale * roll_matrix(self.angles[2])

    @cached_property
    def angles(self) -> tuple[float, float, float]:
        """Yaw, pitch and roll; positive roll is clockwise in the picture."""
        (_, across, _), (_, down, _), (x, y, z) = self.rotation.tolist()
        return math.atan2(-x, z), math.asin(min(max(y, -1), 1)), math.atan2(-across, down)
