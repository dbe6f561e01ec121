"""Faces to train and preview on when the creator brings none."""

from functools import cache

import cv2
import numpy as np
from scipy.linalg import block_diag

from dmf_core.charts import SkinChart
from dmf_core.effects.manifest import ChartSpec
from dmf_core.face import Face, Pose, head, roll_matrix
from dmf_core.frame import Rect, remap
from dmf_plugins.collection import read_portrait
from dmf_plugins.shared.bundled import PORTRAIT
from dmf_plugins.shared.portraits import Portrait

EDGE_ROWS = 8
_WHOLE_HEAD = ChartSpec("skin", (-2.4, -2.4, 2.4, 2.4), (960, 960))


@cache
def bundled_portrait() -> Portrait:
    return read_portrait(PORTRAIT)


def posed(points: np.ndarray, angles: np.ndarray, scale: float, centre: tuple[float, float] = (0, 0)) -> Face:
    """Points of head space as a face at those angles."""
    yaw, pitch, roll = angles
    about_z = block_diag(roll_matrix(roll), 1)
    return Face(Pose(about_z @ Pose.turned(yaw, pitch).rotation, scale, np.array([*centre, 0])).place(points))


def turned(portrait: Portrait, angles: np.ndarray, side: int = 512) -> Portrait:
    """The same person at other angles, by turning the mesh; the hair and background only stretch along."""
    pose = portrait.face.pose
    own_shape = (portrait.face.mesh - pose.offset) @ pose.rotation / pose.scale
    face = posed(own_shape - head.POINTS[head.OVAL].mean(0), angles, side / 2.9, (side / 2, side * 0.66))
    in_photo = SkinChart(_WHOLE_HEAD, portrait.face).frame_points()
    points = remap(in_photo, SkinChart(_WHOLE_HEAD, face).chart_points(Rect(0, 0, side, side)))
    sharp, soft = remap(portrait.pixels, points, cubic=True), remap(_top_edge(portrait), points)
    above = np.clip(1 - points[..., 1] / EDGE_ROWS, 0, 1)
    return Portrait(
        portrait.person, np.asarray(cv2.blendLinear(sharp, soft, 1 - above, above), np.uint8), face
    )


def _top_edge(portrait: Portrait) -> np.ndarray:
    """Smoothed, or it would run upwards in streaks where a hat or a fire needs room."""
    return cv2.GaussianBlur(portrait.pixels[:1], (0, 0), 12)


def varied_portraits(count: int, seed: int) -> list[Portrait]:
    """The bundled portrait at many angles, in many colours, lit from either side."""
    rng, portraits = np.random.default_rng(seed), []
    for _ in range(count):
        portrait = turned(bundled_portrait(), rng.uniform(-1, 1, 3) * (0.6, 0.25, 0.25))
        ramp = np.linspace(-1, 1, portrait.pixels.shape[1])[:, None] * rng.uniform(-0.6, 0.6)
        pixels = (portrait.pixels / 255) ** rng.uniform(0.8, 2) * np.exp(ramp + rng.uniform(-0.15, 0.05, 3))
        portraits.append(
            Portrait(portrait.person, np.clip(pixels * 255, 0, 255).astype(np.uint8), portrait.face)
        )
    return portraits
