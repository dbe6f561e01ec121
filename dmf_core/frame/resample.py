"""Resampling without aliasing.

Coordinates are continuous everywhere in dmf: pixel (i, j) covers i to i + 1 and j to j + 1. OpenCV puts
pixel centres on whole numbers, so the half-pixel shift between the two is made here alone.
"""

import math
from collections.abc import Callable

import cv2
import numpy as np

from dmf_core.frame.rect import Rect
from dmf_core.frame.resizing import halved


def shrink(image: np.ndarray, factor: float) -> tuple[np.ndarray, float]:
    """Low-pass an image that is about to be sampled `factor` pixels apart; also gives its new scale."""
    scale = 1.0
    while factor >= 2 and min(image.shape[:2]) >= 2:
        image = halved(image)
        factor, scale = factor / 2, scale / 2
    if factor > 1.2:
        image = cv2.GaussianBlur(image, (3, 3), 0.4 * factor)
    return image, scale


def remap(
    image: np.ndarray,
    points: np.ndarray,
    outside: float | None = None,
    cubic: bool = False,
    scale: float = 1.0,
) -> np.ndarray:
    """The image's values at `scale` times a grid of points, height x width x 2.

    Beyond the image lies the value `outside`, or else its edge.
    """
    points = np.asarray(points, np.float32)
    if points.strides[1] > 8 and points.strides[2] == 4:  # NumPy packs whole points five times as fast
        points = points.view(np.complex64).copy().view(np.float32)
    centres = cv2.addWeighted(points, scale, points, 0, -0.5)
    border = cv2.BORDER_REPLICATE if outside is None else cv2.BORDER_CONSTANT
    interpolation = cv2.INTER_CUBIC if cubic else cv2.INTER_LINEAR
    return cv2.remap(image, centres, None, interpolation, borderMode=border, borderValue=(outside or 0,) * 4)


def warp(image: np.ndarray, to_image: np.ndarray, size: tuple[int, int]) -> np.ndarray:
    """The image seen through a 2x3 map from a view of `size` (width, height) to the image."""
    rows = (a, b, _), (c, d, _) = to_image.tolist()
    image, scale = shrink(image, math.sqrt(abs(a * d - b * c)))
    centred = np.array([[scale * x, scale * y, scale * (start + (x + y) / 2) - 0.5] for x, y, start in rows])
    flags = cv2.INTER_LINEAR | cv2.WARP_INVERSE_MAP
    return cv2.warpAffine(image, centred, size, flags=flags, borderMode=cv2.BORDER_REPLICATE)


def warp_part(
    read: Callable[[Rect], np.ndarray], bounds: tuple[int, int], to_image: np.ndarray, size: tuple[int, int]
) -> np.ndarray:
    """Like `warp`, reading only the rectangle of an image that the view covers."""
    spans = []
    for (across, down, start), length in zip(to_image.tolist(), bounds, strict=True):
        ends = [start + across * x + down * y for x in (0, size[0]) for y in (0, size[1])]
        low = min(max(math.floor(min(ends)) - 2, 0), length - 1)
        spans.append((low, min(max(math.ceil(max(ends)) + 2, low + 1), length)))
    (left, right), (top, bottom) = spans
    return warp(read(Rect(left, top, right, bottom)), to_image - ((0, 0, left), (0, 0, top)), size)


def pixel_centres(rect: Rect, through: np.ndarray | None = None) -> np.ndarray:
    """The centre of every pixel of a rectangle, height x width x 2, or where a 2x3 map takes it."""
    across, down, start = (1, 1j, 0) if through is None else through[0] + 1j * through[1]
    x, y = (
        np.arange(rect.left + 0.5, rect.right) * across,
        np.arange(rect.top + 0.5, rect.bottom) * down + start,
    )
    return (x.astype(np.complex64) + y.astype(np.complex64)[:, None])[..., None].view(np.float32)
