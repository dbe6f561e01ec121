"""Blurs a patch as the lens and the shutter would."""

import math

import cv2
import numpy as np

from dmf_core.compositing import Patch
from dmf_core.frame import Rect
from dmf_plugins.camera.optics import BOX_VARIANCE

LONGEST_SMUDGE = 4  # pixels; a shorter streak passes for a Gaussian
WIDEST_KERNEL = 9  # a variance; beyond it, box filters do most of the work, at a cost that does not grow


def blurred(patch: Patch, variance: float, streak: tuple[float, float], bounds: Rect) -> Patch:
    """By a Gaussian, and along a streak. The patch grows by the blur's reach, within `bounds`."""
    shifts, rest = _shifts_for(*streak)
    box = int(math.sqrt(3 * variance + 1) - 1) // 2 * 2 + 1 if variance > WIDEST_KERNEL else 1
    variance -= 3 * BOX_VARIANCE * (box**2 - 1)
    kernels = [_kernel(variance + BOX_VARIANCE * length**2) for length in rest]
    x, y = (
        len(kernel) // 2 + 3 * (box // 2) + sum(abs(shift[axis]) for shift in shifts)
        for axis, kernel in enumerate(kernels)
    )
    rect, values = _padded(patch, x, y, bounds)
    for shift in shifts:
        _add_shifted_copies(values, *shift)
    for _ in range(3 if box > 1 else 0):
        cv2.blur(values, (box, box), values, borderType=cv2.BORDER_REPLICATE)
    cv2.sepFilter2D(values, -1, kernels[0], kernels[1], values, borderType=cv2.BORDER_REPLICATE)
    return patch._replace(rect=rect, values=values)


def _padded(patch: Patch, x: int, y: int, bounds: Rect) -> tuple[Rect, np.ndarray]:
    rect = patch.rect
    left, right = min(x, rect.left - bounds.left), min(x, bounds.right - rect.right)
    top, bottom = min(y, rect.top - bounds.top), min(y, bounds.bottom - rect.bottom)
    blank = (patch.blank,) * 4
    values = cv2.copyMakeBorder(patch.values, top, bottom, left, right, cv2.BORDER_CONSTANT, value=blank)
    return Rect(rect.left - left, rect.top - top, rect.right + right, rect.bottom + bottom), values


def _kernel(variance: float) -> np.ndarray:
    if variance <= 0.5:  # a sampled Gaussian this narrow would have too little
        return np.array([variance / 2, 1 - variance, variance / 2], np.float32)
    sigma = math.sqrt(variance)
    return cv2.getGaussianKernel(2 * round(2.5 * sigma) + 1, sigma, cv2.CV_32F)


def _shifts_for(x: float, y: float) -> tuple[list[tuple[int, int]], tuple[float, float]]:
    """A streak is three of a third of its length, end to end; so a long one takes few passes."""
    shifts = []
    while math.hypot(x, y) > LONGEST_SMUDGE:
        x, y = x / 3, y / 3
        shifts.append((round(x), round(y)))
    return shifts, (x, y)


def _add_shifted_copies(values: np.ndarray, x: int, y: int) -> None:
    (height, width), left, top = values.shape[:2], abs(x), abs(y)
    padded = cv2.copyMakeBorder(values, top, top, left, left, cv2.BORDER_REPLICATE)
    ahead, behind = (padded[top + way * y :, left + way * x :][:height, :width] for way in (1, -1))
    cv2.addWeighted(values, 1 / 2, ahead, 1 / 2, 0, values)
    cv2.addWeighted(values, 2 / 3, behind, 1 / 3, 0, values)
