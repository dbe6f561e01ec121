"""Changes that depend on the footage's own detail: softening it, and turning it grey to be tinted anew."""

import math

import cv2
import numpy as np

from dmf_core.frame import Pixels
from dmf_core.layer import LIFT_UNIT

FINE_RADIUS, BLOTCH_RADIUS = 0.005, 0.027  # face widths
FINE_LEVELS = 10  # the most that is taken from an edge
BLOTCH_DETAIL = 100  # samples in a face width
BLOTCH_CONTRAST, DARK = 0.28, 30  # of the channels' logarithms together; more is an edge, and stays
_LEVELS, _LIFTS = np.arange(256), np.arange(256)[:, None] * LIFT_UNIT / 255
_LIFTED = cv2.convertScaleAbs(_LEVELS * (1 + _LIFTS) / (1 + _LIFTS * _LEVELS / 255))


def retouched(pixels: np.ndarray, amounts: np.ndarray, face_width: float) -> np.ndarray:
    """`amounts` has a layer's retouching channels, from 0 to 255."""
    *shares, grey, lift = cv2.split(amounts)
    if any(map(cv2.hasNonZero, shares)):
        bands = zip(detail_of(pixels, face_width), (cv2.merge([share] * 3) for share in shares), strict=True)
        fine, blotches = (cv2.multiply(*pair, scale=1 / 255, dtype=cv2.CV_32F) for pair in bands)
        pixels = cv2.subtract(pixels, fine + blotches, dtype=cv2.CV_8U)
    keys = cv2.merge([cv2.cvtColor(pixels, cv2.COLOR_RGB2GRAY), lift]).astype(np.int16)
    return mixed(pixels, cv2.merge([cv2.remap(_LIFTED, keys, None, cv2.INTER_NEAREST)] * 3), grey)


def mixed(first: np.ndarray, second: np.ndarray, share: np.ndarray) -> np.ndarray:
    """`share` is the second's, from 0 to 255. Twice as fast as OpenCV's own blend."""
    share = np.asarray(cv2.cvtColor(share, cv2.COLOR_GRAY2RGB), np.uint8)
    return cv2.add(cv2.multiply(first, ~share, scale=1 / 255), cv2.multiply(second, share, scale=1 / 255))


def detail_of(pixels: Pixels, face_width: float) -> tuple[np.ndarray, np.ndarray]:
    """What softening takes away: fine detail, and blotches."""
    soft = cv2.GaussianBlur(sharp := pixels.astype(np.float32), (0, 0), FINE_RADIUS * face_width)
    zoom = min(1, BLOTCH_DETAIL / face_width)
    small = cv2.resize(soft, [math.ceil(side * zoom) for side in soft.shape[1::-1]]) + DARK
    radius = BLOTCH_RADIUS * face_width * zoom
    even = cv2.exp(cv2.bilateralFilter(cv2.log(small), 2 * round(1.4 * radius) + 1, BLOTCH_CONTRAST, radius))
    return (sharp - soft).clip(-FINE_LEVELS, FINE_LEVELS), cv2.resize(small - even, soft.shape[1::-1])
