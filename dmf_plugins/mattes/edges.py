"""Enlarges a matte along the frame's own edges.

As in a guided filter, the matte is a linear function of the pixel's colour, and only that function's
coefficients are enlarged. They come from the mean colours on either side of the encoder's edge.
"""

import math

import cv2
import numpy as np

from dmf_core.frame import ONE, ZERO, Pixels, kernel

SLOPE = 0.2  # of the matte, for each step of the logit
PULL = 1.5  # of the colours, where they tell the two sides apart
SURE_SIDE = 1.5  # logits from which a pixel counts as a sample of its side
REACH = (5, 5)  # of the samples, in cells of 2x2 pixels
LEAST_CONTRAST = 14.0  # levels
ROW_SHARE = 0.75  # of a window's pixel
_SAME = np.eye(2, 3)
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


def matte_of(
    linear: np.ndarray, pixels: Pixels, to_window: np.ndarray = _SAME, out: np.ndarray | None = None
) -> np.ndarray:
    """`to_window` is the 2x3 map from the pixels to the coefficients, beyond which the matte is 0."""
    guide = cv2.GaussianBlur(pixels, (3, 3), 0)  # or the sensor's noise would fray the edge
    matte = np.empty(pixels.shape[:2], np.float32) if out is None else out
    # Enlarged at every `step`th row only, since they hardly bend within a window's pixel.
    step = max(1, int(ROW_SHARE / math.hypot(*to_window[:, 1])))
    to_linear = np.column_stack([to_window[:, :2] * (1, step), to_window @ (0.5, 0.5, 1) - 0.5])
    size = pixels.shape[1], (len(pixels) - 1) // step + 2
    _weigh(
        matte,
        guide,
        cv2.warpAffine(linear, to_linear, size, flags=cv2.INTER_LINEAR | cv2.WARP_INVERSE_MAP),
        size[0],
        step,
    )
    return matte


@kernel
def _weigh(matte: np.ndarray, guide: np.ndarray, linear: np.ndarray, width: int, step: int) -> None:
    def weighed(terms: np.ndarray, colours: np.ndarray, x: int) -> np.float32:
        red, green, blue = colours[3 * x], colours[3 * x + 1], colours[3 * x + 2]
        return terms[4 * x] * red + terms[4 * x + 1] * green + terms[4 * x + 2] * blue + terms[4 * x + 3]

    for y in range(len(matte)):
        above, below, share = linear[y // step], linear[y // step + 1], np.float32(y % step / step)
        values, colours = matte[y], guide[y]
        for x in range(width):
            value = (ONE - share) * weighed(above, colours, x) + share * weighed(below, colours, x)
            value = value if value > ZERO else ZERO
            values[x] = value if value < ONE else ONE


def _samples(colours: np.ndarray, where: np.ndarray) -> tuple[np.ndarray, np.ndarray, np.ndarray]:
    """Round each cell: the mean colour of the samples, their share of the area, and their variance."""
    cells = cv2.resize(cv2.copyTo(colours, where.view(np.uint8)), None, None, 0.5, 0.5, cv2.INTER_AREA)
    sums = cells.astype(np.float32)
    squares = cv2.transform(sums * sums, np.array([[1, 1, 1, 0]], np.float32)) / (sums[..., 3] + 1e-3)
    *planes, weight = cv2.split(cv2.blur(sums, REACH))
    mean = cv2.merge([plane * (255 / (weight + 1e-2)) for plane in planes])
    variance = cv2.blur(squares, REACH) * 255**2 / (weight + 1e-2) - cv2.transform(mean * mean, _SUM)
    return mean, weight / 255, variance.clip(0)
