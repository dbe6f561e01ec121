"""Changes that depend on the footage's own detail: softening it, and turning it grey to be tinted anew."""

import math

import cv2
import numpy as np

from dmf_core.frame import Pixels
from dmf_core.layer import LIFT_UNIT

FINE_RADIUS, BLOTCH_RADIUS = 0.005, 0.027  # face widths
BLOTCH_DETAIL = 100  # samples in a face width
BLOTCH_CONTRAST, DARK = 0.28, 30  # of the channels' logarithms together; more is an edge, and stays


def retouched(pixels: Pixels, amounts: np.ndarray, face_width: float) -> np.ndarray:
    """`amounts` has a layer's retouching channels, from 0 to 255."""
    fine, blotches, grey, lift = (np.multiply(plane, np.float32(1 / 255)) for plane in cv2.split(amounts))
    if fine.any() or blotches.any():
        bands = zip(detail_of(pixels, face_width), (fine, blotches), strict=True)
        removed = cv2.add(*(cv2.multiply(band, cv2.merge([share] * 3)) for band, share in bands))
        pixels = np.asarray(cv2.subtract(pixels, removed, dtype=cv2.CV_8U), np.uint8)
    if not grey.any():
        return pixels
    luma, lift = cv2.cvtColor(pixels, cv2.COLOR_RGB2GRAY).astype(np.float32), lift * LIFT_UNIT
    lifted = cv2.convertScaleAbs(luma * (1 + lift) / (1 + lift * luma / 255))
    return cv2.blendLinear(pixels, cv2.cvtColor(lifted, cv2.COLOR_GRAY2RGB), 1 - grey, grey)


def detail_of(pixels: Pixels, face_width: float) -> tuple[np.ndarray, np.ndarray]:
    """What softening takes away: fine detail, and blotches."""
    soft = cv2.GaussianBlur(sharp := pixels.astype(np.float32), (0, 0), FINE_RADIUS * face_width)
    zoom = min(1, BLOTCH_DETAIL / face_width)
    small = cv2.resize(soft, [math.ceil(side * zoom) for side in soft.shape[1::-1]]) + DARK
    radius = BLOTCH_RADIUS * face_width * zoom
    even = cv2.exp(cv2.bilateralFilter(cv2.log(small), 2 * round(1.4 * radius) + 1, BLOTCH_CONTRAST, radius))
    return cv2.subtract(sharp, soft), cv2.resize(small - even, soft.shape[1::-1])
