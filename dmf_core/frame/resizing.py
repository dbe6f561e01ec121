"""Quick resizing, the same for every kind of frame."""

import cv2
import numpy as np


def evened(plane: np.ndarray) -> np.ndarray:
    """The plane with its last row and column repeated where their number is odd."""
    rows, columns = plane.shape[0] % 2, plane.shape[1] % 2
    return cv2.copyMakeBorder(plane, 0, rows, 0, columns, cv2.BORDER_REPLICATE) if rows or columns else plane


def halved(plane: np.ndarray) -> np.ndarray:
    return cv2.resize(evened(plane), None, fx=0.5, fy=0.5, interpolation=cv2.INTER_AREA)


def enlarged(values: np.ndarray, step: int, width: int, height: int) -> np.ndarray:
    """From a value for each block of `step` x `step` pixels, of which the last may be missing."""
    if step == 1:
        return values
    padded = cv2.copyMakeBorder(values, 0, 1, 0, 1, cv2.BORDER_REPLICATE)
    return cv2.resize(padded, None, fx=step, fy=step)[:height, :width]


def resized(plane: np.ndarray, width: int, height: int) -> np.ndarray:
    """Nearly an area average, but by halvings, which OpenCV does several times faster."""
    while (
        plane.shape[0] % 2 == plane.shape[1] % 2 == 0
        and min(plane.shape[1] // width, plane.shape[0] // height) >= 2
    ):
        plane = halved(plane)
    across, down = plane.shape[1] // width, plane.shape[0] // height
    if max(across, down) > 2 * min(across, down):
        return cv2.resize(plane, (width, height), interpolation=cv2.INTER_AREA)
    halvings = max(min(across, down).bit_length() - 1, 0)
    plane = cv2.resize(plane, (width << halvings, height << halvings), interpolation=cv2.INTER_LINEAR)
    for _ in range(halvings):
        plane = halved(plane)
    return plane
