"""Changes that depend on the footage's own detail: softening it, and turning it grey to be tinted anew."""

import cv2
import numpy as np

from dmf_core.frame import Pixels
from dmf_core.layer import LIFT_UNIT

FINE_RADIUS, BLOTCH_RADIUS = 0.007, 0.035  # face widths
FINE_EDGE, BLOTCH_EDGE = 0.08, 0.09  # detail of more contrast than this is an edge, and stays
BLOTCH_DETAIL = 100  # samples in a face width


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
    soft, fine = _band(pixels.astype(np.float32), FINE_RADIUS * face_width, FINE_EDGE)
    step = max(1, round(face_width / BLOTCH_DETAIL))
    small = cv2.resize(soft, (-(-soft.shape[1] // step), -(-len(soft) // step)))
    return fine, cv2.resize(
        _band(small, BLOTCH_RADIUS * face_width / step, BLOTCH_EDGE)[1], soft.shape[1::-1]
    )


def _band(picture: np.ndarray, radius: float, edge: float) -> tuple[np.ndarray, np.ndarray]:
    soft = cv2.GaussianBlur(picture, (2 * int(2.5 * radius + 0.7) + 1,) * 2, radius)
    band = cv2.subtract(picture, soft)
    contrast = cv2.cvtColor(band, cv2.COLOR_RGB2GRAY) / (cv2.cvtColor(soft, cv2.COLOR_RGB2GRAY) + 30) / edge
    nearby = cv2.blur(contrast * contrast, (2 * round(1.5 * radius) + 1,) * 2)
    return soft, cv2.multiply(band, cv2.merge([1 / (1 + nearby * nearby)] * 3))
