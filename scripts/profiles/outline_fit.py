"""Labels a studio photo in profile: the person's own mesh, from another view, is laid along the outline."""

import itertools

import cv2
import numpy as np
from scipy.optimize import least_squares

from dmf_core.face import Face, head
from dmf_core.frame import Pixels, remap
from dmf_plugins.authoring.faces import posed

YAW = np.radians(85)  # the sitters turned a quarter; the mesh understates their other views' turns too
# From the brow to the chin, down the middle of the face.
RIDGE = [9, 8, 168, 6, 197, 195, 5, 4, 1, 19, 94, 2, 164, 0, 11, 16, 17, 18, 200, 199, 175]
BACKDROP_CHROMA, BACKDROP_LEVEL = 14, 130
SCALE_SPREAD, TILT_SPREAD = 0.003, 0.12  # that cost as much as one pixel's miss


def profile_face(pixels: Pixels, front: Face, side: int, near: np.ndarray) -> tuple[Face, float]:
    """The canonical head in its place, and the mean miss in face widths. `side` is the sign of the yaw."""
    pose, distances = front.pose, _distances_from_outline(pixels)
    own = (front.mesh[RIDGE] - pose.offset) @ pose.rotation / pose.scale
    own[:, 0] = 0

    def placed(points: np.ndarray, place: np.ndarray) -> Face:
        x, y, tilt, growth = place
        return posed(points, np.array([side * YAW, 0, tilt]), pose.scale * (1 + growth), (x, y))

    def misses(place: np.ndarray) -> np.ndarray:
        on_outline = remap(distances, placed(own, place).mesh[None, :, :2])[0]
        return np.append(on_outline, place[2:] / (TILT_SPREAD, SCALE_SPREAD))

    steps = np.arange(-0.4, 0.21, 0.04) * pose.scale
    starts = [np.array([near[0] + side * x, near[1] + y, 0, 0]) for x, y in itertools.product(steps, steps)]
    start = min(starts, key=lambda place: np.abs(misses(place)).sum())
    # OpenCV interpolates in steps of 1/32 pixel, so the differences must be wide.
    unit = np.array([1, 1, 0.01, 0.01])
    best = least_squares(
        lambda u: misses(start + (u - 50) * unit), np.full(4, 50), loss="soft_l1", diff_step=0.01
    )
    return placed(head.POINTS, start + (best.x - 50) * unit), float(np.abs(best.fun[:-2]).mean() / pose.scale)


def _distances_from_outline(pixels: Pixels) -> np.ndarray:
    """Positive inside the person, who is darker or more colourful than the grey backdrop."""
    smooth = cv2.GaussianBlur(pixels, (0, 0), 1).astype(np.int16)
    person = (smooth[..., 0] - smooth[..., 2] > BACKDROP_CHROMA) | (smooth.max(2) < BACKDROP_LEVEL)
    person = cv2.morphologyEx(person.view(np.uint8), cv2.MORPH_CLOSE, np.ones((5, 5), np.uint8))
    return cv2.distanceTransform(person, cv2.DIST_L2, 5) - cv2.distanceTransform(1 - person, cv2.DIST_L2, 5)
