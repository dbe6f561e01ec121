"""Washed-out footage has no black, and a prop that has would stand out from it."""

import math

import numpy as np

from dmf_core.face import Face
from dmf_core.frame import Frame
from dmf_core.layer import ALPHA, COLOUR, Layer
from dmf_core.light import LUMA
from dmf_core.resample import view_of
from dmf_core.stabilizers.blending import gain

VIEW_SPAN, VIEW_SIDE = 2.4, 96  # face widths and pixels
DARKEST_PIXELS = 6
OWN_BLACK = 0.07  # black art is about this bright already
MOST_HAZE = 0.22
PIVOT = 0.75  # the level that haze leaves as it is
SETTLING_SECONDS = 0.25


def measure_haze(frame: Frame, face: Face) -> np.ndarray:
    """How far black is lifted in red, green and blue, going by the darkest pixels on and round the head."""
    to_frame = face.pose.square((0, 0.3, 0.3), VIEW_SPAN, VIEW_SIDE)
    pixels = view_of(frame, to_frame, (VIEW_SIDE, VIEW_SIDE)).reshape(-1, 3)
    darkest = pixels[np.argpartition(pixels @ LUMA, DARKEST_PIXELS)[:DARKEST_PIXELS]].mean(0) / 255
    level = float(darkest @ LUMA)
    half_its_colour = (darkest + level) / (2 * level + 1e-6)
    return np.float32(np.clip(0.9 * level - OWN_BLACK, 0, MOST_HAZE)) * half_its_colour.astype(np.float32)


class SteadyHaze:
    """One face's haze through a video. Measured afresh, it would jump when a hand covers dark hair."""

    def __init__(self) -> None:
        self._haze, self._time = np.zeros(3, np.float32), -math.inf

    def measure(self, frame: Frame, face: Face) -> np.ndarray:
        if frame.time != self._time:
            share = float(gain(abs(frame.time - self._time), SETTLING_SECONDS))
            self._haze, self._time = self._haze + share * (measure_haze(frame, face) - self._haze), frame.time
        return self._haze


def hazed(layer: Layer, haze: np.ndarray) -> Layer:
    if not haze.any():
        return layer
    mixing = np.eye(layer.shape[2], dtype=np.float32)
    mixing[COLOUR, COLOUR], mixing[COLOUR, ALPHA] = np.diag(1 - haze / PIVOT), haze[:, None]
    return (layer.reshape(-1, len(mixing)) @ mixing.T).reshape(layer.shape)
