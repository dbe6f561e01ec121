"""A head's place in the frame, under a camera without perspective."""

from dataclasses import dataclass

import numpy as np
from numpy.typing import ArrayLike


def roll_matrix(angle: float) -> np.ndarray:
    """The 2x2 clockwise turn within the picture."""
    return np.array([[np.cos(angle), -np.sin(angle)], [np.sin(angle), np.cos(angle)]])


@dataclass(frozen=True)
class Pose:
    """Takes head space (face widths; x right, y down, z back) to frame pixels."""

    rotation: np.ndarray  # 3x3
    scale: float  # pixels in a face width
    offset: np.ndarray  # x, y, z

    @classmethod
    def fit(cls, head_points: np.ndarray, frame_points: np.ndarray) -> "Pose":
        """The least-squares similarity between two sets of points (Umeyama, 1991)."""
        head_mean, frame_mean = head_points.mean(0), frame_points.mean(0)
        centred = head_points - head_mean
        left, singular, right = np.linalg.svd((frame_points - frame_mean).T @ centred)
        signs = np.array([1, 1, np.sign(np.linalg.det(left @ right))])
        rotation = (left * signs) @ right
        scale = float(singular @ signs / (centred**2).sum())
        return cls(rotation, scale, frame_mean - scale * rotation @ head_mean)

    @classmethod
    def turned(cls, yaw: float, pitch: float, scale: float = 1.0) -> "Pose":
        """An unrolled head at the origin. Positive yaw looks left in the picture, positive pitch down."""
        about_y = np.array([[np.cos(yaw), 0, np.sin(yaw)], [0, 1, 0], [-np.sin(yaw), 0, np.cos(yaw)]])
        about_x = np.array([[1, 0, 0], [0, np.cos(pitch), -np.sin(pitch)], [0, np.sin(pitch), np.cos(pitch)]])
        return cls(about_x @ about_y, scale, np.zeros(3))

    def place(self, head_points: np.ndarray) -> np.ndarray:
        return self.scale * head_points @ self.rotation.T + self.offset

    def square(self, centre: ArrayLike, span: float, side: int) -> np.ndarray:
        """The 2x3 map to the frame from a levelled view, `span` face widths and `side` pixels wide."""
        axes = self.screen_axes * span / side
        return np.column_stack([axes, self.place(np.asarray(centre))[:2] - axes.sum(1) * side / 2])

    @property
    def yaw(self) -> float:
        return float(np.arctan2(-self.rotation[2, 0], self.rotation[2, 2]))

    @property
    def pitch(self) -> float:
        return float(np.arcsin(np.clip(self.rotation[2, 1], -1, 1)))

    @property
    def screen_axes(self) -> np.ndarray:
        """2x2; its columns are one face width to the head's right and down, within the picture's plane."""
        down = self.rotation[:2, 1] / max(float(np.linalg.norm(self.rotation[:2, 1])), 1e-9)
        return self.scale * np.array([[down[1], down[0]], [-down[0], down[1]]])

    @property
    def angles(self) -> tuple[float, float, float]:
        """Yaw, pitch and roll; positive roll is clockwise in the picture."""
        return self.yaw, self.pitch, float(np.arctan2(-self.rotation[0, 1], self.rotation[1, 1]))
