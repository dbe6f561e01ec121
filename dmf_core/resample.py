"""Resampling without aliasing.

Coordinates are continuous everywhere in dmf: pixel (i, j) covers i to i + 1 and j to j + 1. OpenCV puts
pixel centres on whole numbers, so the half-pixel shift between the two is made here alone.
"""

import cv2
import numpy as np

from dmf_core.frame import Frame, Pixels, Rect
from dmf_core.resizing import halved


def shrink(image: np.ndarray, factor: float) -> tuple[np.ndarray, float]:
    """Low-pass an image that is about to be sampled `factor` pixels apart; also gives its new scale."""
    scale = 1.0
    while factor >= 2 and min(image.shape[:2]) >= 2:
        image = halved(image)
        factor, scale = factor / 2, scale / 2
    if factor > 1.2:
        image = cv2.GaussianBlur(image, (3, 3), 0.4 * factor)
    return image, scale


def sample(
    image: np.ndarray, points: np.ndarray, border: int = cv2.BORDER_REPLICATE, cubic: bool = False
) -> np.ndarray:
    """The image's values at a grid of points, height x width x 2."""
    centres = np.asarray(points, np.float32) - np.float32(0.5)
    return cv2.remap(image, centres, None, cv2.INTER_CUBIC if cubic else cv2.INTER_LINEAR, borderMode=border)


def warp(image: np.ndarray, to_image: np.ndarray, size: tuple[int, int]) -> np.ndarray:
    """The image seen through a 2x3 map from a view of `size` (width, height) to the image."""
    image, scale = shrink(image, float(np.sqrt(abs(np.linalg.det(to_image[:, :2])))))
    centred = to_image * scale
    centred[:, 2] += centred[:, :2].sum(1) / 2 - 0.5
    flags = cv2.INTER_LINEAR | cv2.WARP_INVERSE_MAP
    return cv2.warpAffine(image, centred, size, flags=flags, borderMode=cv2.BORDER_REPLICATE)


def read_around(frame: Frame, points: np.ndarray) -> tuple[Pixels, np.ndarray]:
    """The part of the frame nearest to the points, never empty, and its top left corner."""
    inside = np.clip(points, 0, (frame.width - 1, frame.height - 1))
    rect = Rect.around(inside, margin=2).within(frame.width, frame.height)
    return frame.read(rect), np.array([rect.left, rect.top], np.float32)


def view_of(frame: Frame, to_frame: np.ndarray, size: tuple[int, int]) -> Pixels:
    """Like `warp`, converting only the part of the frame that the view covers."""
    corners = np.array([[0, 0, 1], [size[0], 0, 1], [0, size[1], 1], [*size, 1]]) @ to_frame.T
    pixels, origin = read_around(frame, corners)
    return warp(pixels, np.column_stack([to_frame[:, :2], to_frame[:, 2] - origin]), size)


def pixel_centres(rect: Rect) -> np.ndarray:
    """The centre of every pixel of a rectangle, height x width x 2."""
    centres = np.empty((rect.height, rect.width, 2), np.float32)
    centres[..., 0] = np.arange(rect.left, rect.right) + 0.5
    centres[..., 1] = np.arange(rect.top, rect.bottom)[:, None] + 0.5
    return centres
