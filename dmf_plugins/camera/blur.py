"""Blurs a patch as the lens and the shutter would."""

import math

import cv2
import numpy as np

from dmf_core.compositing import Patch
from dmf_core.frame import Rect
from dmf_plugins.camera.optics import BOX_VARIANCE

FAINTEST = 0.08  # a variance below this does not show
LONGEST_SMUDGE = 4  # pixels; a shorter streak passes for a Gaussian


def blurred(patch: Patch, variance: float, streak: np.ndarray, bounds: Rect) -> Patch:
    """The patch grows by the blur's reach, within `bounds`. `variance` is negative if it is too soft already."""
    shifts, rest = _shifts_for(streak)
    variances = np.maximum(variance + BOX_VARIANCE * rest**2, 0)
    if not shifts and variances.max() < FAINTEST:
        return patch
    across, down = (_kernel(each) for each in variances.tolist())
    reach = np.array([len(across), len(down)]) // 2 + sum(map(np.abs, shifts))
    wanted = Rect.around(np.reshape(patch.rect, (2, 2)) + [-reach, reach])
    rect = Rect(*map(max, wanted[:2], bounds[:2]), *map(min, wanted[2:], bounds[2:]))
    left, top, right, bottom = np.abs(np.subtract(rect, patch.rect)).tolist()
    values = cv2.copyMakeBorder(
        patch.values, top, bottom, left, right, cv2.BORDER_CONSTANT, value=(patch.blank,) * 4
    )
    for shift in shifts:
        values = _with_shifted_copies(values, *shift.tolist())
    values = cv2.sepFilter2D(values, -1, across, down, borderType=cv2.BORDER_REPLICATE)
    return patch._replace(rect=rect, values=values)


def _kernel(variance: float) -> np.ndarray:
    """A sampled Gaussian has too little variance when it is narrow."""
    if variance <= 0.5:
        return np.array([variance / 2, 1 - variance, variance / 2], np.float32)
    sigma = math.sqrt(variance)
    return cv2.getGaussianKernel(2 * math.ceil(2.5 * sigma) + 1, sigma, cv2.CV_32F)


def _shifts_for(streak: np.ndarray) -> tuple[list[np.ndarray], np.ndarray]:
    """A streak is three of a third of its length, end to end; so a long one takes few passes."""
    shifts = []
    while math.hypot(*streak) > LONGEST_SMUDGE:
        streak = streak / 3
        shifts.append(np.rint(streak).astype(int))
    return shifts, streak


def _with_shifted_copies(values: np.ndarray, x: int, y: int) -> np.ndarray:
    (height, width), left, top = values.shape[:2], abs(x), abs(y)
    padded = cv2.copyMakeBorder(values, top, top, left, left, cv2.BORDER_REPLICATE)
    ahead, behind = (padded[top + way * y :, left + way * x :][:height, :width] for way in (1, -1))
    return cv2.addWeighted(cv2.addWeighted(ahead, 0.5, behind, 0.5, 0), 2 / 3, values, 1 / 3, 0)
