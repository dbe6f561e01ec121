"""Turns a redrawn face into a layer, which leaves alone what the model did not change."""

import cv2
import numpy as np

from dmf_core.layer import ALPHA, COLOUR, Layer, empty_layer

SAME, DIFFERENT = 0.08, 0.18  # changes of colour, of 1, between which alpha rises
BLUR = 0.004  # this and the next two are shares of the crop's side
GAP = 0.02
FEATHER = 0.04
CAST_SPREAD = 0.03
MAX_GAIN = 1.5


def layer_between(before: np.ndarray, after: np.ndarray, size: tuple[int, int]) -> Layer:
    """Both are square RGB from 0 to 1. The layer, of `size`, shows `after` where the two differ."""
    side = len(before)
    after = _without_cast(before, after)
    change = np.abs(cv2.GaussianBlur(after - before, (0, 0), BLUR * side)).max(2)
    # Closing keeps a prop whole where a streak of it happens to match what is behind.
    disc = cv2.getStructuringElement(cv2.MORPH_ELLIPSE, (2 * round(GAP * side / 2) + 1,) * 2)
    change = cv2.resize(cv2.morphologyEx(change, cv2.MORPH_CLOSE, disc), size)
    alpha = _ramp((change - SAME) / (DIFFERENT - SAME)) * np.outer(_fade(size[1]), _fade(size[0]))
    layer = empty_layer(*size)
    layer[..., ALPHA] = alpha[..., None]
    layer[..., COLOUR] = cv2.resize(after, size, interpolation=cv2.INTER_CUBIC).clip(0, 1) * layer[..., ALPHA]
    return layer


def _without_cast(before: np.ndarray, after: np.ndarray) -> np.ndarray:
    """Undo a change of gain and offset that most of the crop shares, or the crop would show as a square."""
    step = max(1, len(before) // 64)
    old, new = (picture[::step, ::step].reshape(-1, 3) for picture in (before, after))
    gain, offset = np.ones(3), np.median(new - old, 0)
    for _ in range(8):
        miss = np.abs(new - (gain * old + offset)).max(1) / CAST_SPREAD
        weights = (1 + miss**2) ** -2
        old_mean, new_mean = (np.average(values, 0, weights) for values in (old, new))
        # The added constant holds the gain at 1 where the crop is too flat to tell it.
        shared, own = (
            np.average((old - old_mean) * values, 0, weights) + 1e-4
            for values in (new - new_mean, old - old_mean)
        )
        gain = np.clip(shared / own, 1 / MAX_GAIN, MAX_GAIN)
        offset = new_mean - gain * old_mean
    return ((after - offset) / gain).astype(np.float32)


def _fade(length: int) -> np.ndarray:
    places = np.arange(length)
    return _ramp(np.minimum(places, places[::-1]) / (FEATHER * length))


def _ramp(values: np.ndarray) -> np.ndarray:
    values = values.clip(0, 1)
    return values * values * (3 - 2 * values)
