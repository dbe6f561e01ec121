"""Enlarges a matte along the frame's own edges.

As in a guided filter, the matte is a linear function of the pixel's colour, and only that function's
coefficients are enlarged. They come from the mean colours on either side of the encoder's edge.
"""

import cv2
import numpy as np

from dmf_core.frame import Pixels

SLOPE = 0.2  # of the matte, for each step of the logit
PULL = 1.5  # of the colours, where they tell the two sides apart
SURE_SIDE = 1.5  # logits from which a pixel counts as a sample of its side
REACH = (5, 5)  # of the samples, in cells of 2x2 pixels
LEAST_CONTRAST = 14.0  # levels
_SUM = np.ones((1, 3), np.float32)


def coefficients(logits: np.ndarray, pixels: Pixels) -> np.ndarray:
    """For each pixel of a window, the matte's share of red, green and blue, and its constant."""
    logits = cv2.GaussianBlur(logits, (3, 3), 0.6)  # the encoder leaves a faint grid
    colours = cv2.cvtColor(pixels, cv2.COLOR_RGB2RGBA)
    inside, inner_weight, inner_variance = _samples(colours, logits > SURE_SIDE)
    outside, outer_weight, outer_variance = _samples(colours, logits < -SURE_SIDE)
    step = inside - outside
    contrast = cv2.transform(step * step, _SUM)
    support = (12 * np.minimum(inner_weight, outer_weight)).clip(max=1)
    gain = PULL * support / (contrast + inner_variance + outer_variance + 3 * LEAST_CONTRAST**2)
    constant = cv2.transform(step * (inside + outside), _SUM * -0.5)
    linear = cv2.multiply(cv2.merge([*cv2.split(step), constant]), cv2.merge([gain] * 4))
    linear = cv2.resize(linear, logits.shape[::-1])
    linear[..., 3] += 0.5 + SLOPE * logits
    return linear


def matte_of(linear: np.ndarray, pixels: Pixels) -> np.ndarray:
    """`linear` has the coefficients of each of the pixels."""
    guide = cv2.GaussianBlur(pixels, (3, 3), 0.6)  # or the sensor's noise would fray the edge
    terms = cv2.multiply(linear, cv2.cvtColor(guide, cv2.COLOR_RGB2RGBA), dtype=cv2.CV_32F)
    matte = cv2.transform(terms, np.array([[1, 1, 1, 1 / 255]], np.float32))
    return matte.clip(0, 1, out=matte)


def _samples(colours: np.ndarray, where: np.ndarray) -> tuple[np.ndarray, np.ndarray, np.ndarray]:
    """Round each cell: the mean colour of the samples, their share of the area, and their variance."""
    cells = cv2.resize(cv2.copyTo(colours, where.view(np.uint8)), None, None, 0.5, 0.5, cv2.INTER_AREA)
    sums = cells.astype(np.float32)
    squares = cv2.transform(sums * sums, np.array([[1, 1, 1, 0]], np.float32)) / (sums[..., 3] + 1e-3)
    *planes, weight = cv2.split(cv2.blur(sums, REACH))
    mean = cv2.merge([plane * (255 / (weight + 1e-2)) for plane in planes])
    variance = cv2.blur(squares, REACH) * 255**2 / (weight + 1e-2) - cv2.transform(mean * mean, _SUM)
    return mean, weight / 255, variance.clip(0)
