"""Softens the footage, by taking away shares of its own detail."""

import math

import cv2
import numpy as np

from dmf_core.frame import HALF, PEAK, ZERO, Pixels, kernel

FINE_RADIUS, BLOTCH_RADIUS = 0.005, 0.027  # face widths
FINE_LEVELS = 10  # the most that is taken from an edge
BLOTCH_DETAIL = 100  # samples in a face width
BLOTCH_CONTRAST, DARK = 0.28, 30  # of the channels' logarithms together; more is an edge, and stays


def soften(pixels: Pixels, amounts: np.ndarray, face_width: float, matte: np.ndarray | None) -> None:
    """In place. `amounts` has a layer's retouching channels, from 0 to 255, as the matte is."""
    if any(cv2.sumElems(amounts)[:2]):
        if matte is not None:
            amounts = cv2.multiply(amounts, cv2.merge([matte] * 4), scale=1 / 255)
        _subtract(pixels, amounts, *detail_of(pixels, face_width), pixels.shape[1])


def detail_of(pixels: Pixels, face_width: float) -> tuple[np.ndarray, np.ndarray]:
    """What softening takes away: fine detail, and blotches."""
    sigma, zoom = FINE_RADIUS * face_width, min(1, BLOTCH_DETAIL / face_width)
    bell = cv2.getGaussianKernel(2 * math.ceil(2.5 * sigma) + 1, sigma, cv2.CV_32F)
    soft = cv2.sepFilter2D(pixels, cv2.CV_32F, bell, bell)
    small = cv2.resize(soft, [math.ceil(side * zoom) for side in soft.shape[1::-1]]) + DARK
    radius = BLOTCH_RADIUS * face_width * zoom
    even = cv2.exp(cv2.bilateralFilter(cv2.log(small), 2 * round(1.4 * radius) + 1, BLOTCH_CONTRAST, radius))
    fine = np.subtract(pixels, soft, out=soft).clip(-FINE_LEVELS, FINE_LEVELS, out=soft)
    return fine, cv2.resize(small - even, soft.shape[1::-1])


@kernel
def _subtract(
    pixels: np.ndarray, amounts: np.ndarray, fine: np.ndarray, blotches: np.ndarray, width: int
) -> None:
    for y in range(len(pixels)):
        for x in range(width):
            of_fine, of_blotches = amounts[y, 4 * x] / PEAK, amounts[y, 4 * x + 1] / PEAK
            for channel in range(3):
                at = 3 * x + channel
                value = pixels[y, at] - of_fine * fine[y, at] - of_blotches * blotches[y, at]
                value = value if value > ZERO else ZERO
                pixels[y, at] = np.int32((value if value < PEAK else PEAK) + HALF)
