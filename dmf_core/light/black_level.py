"""Washed-out footage has no black, and paint that has would stand out from it."""

import numpy as np

from dmf_core.face import Face
from dmf_core.frame import Frame
from dmf_core.light.estimate import LUMA

TRUE_BLACK = np.zeros(3, np.float32)
VIEW_SPAN, VIEW_SIDE = 2.4, 96  # face widths and pixels
DARKEST_PIXELS = 6
OWN_BLACK = 0.07  # black art is about this bright already
HIGHEST_BLACK = 0.22
PIVOT = 0.75  # the level that lifting leaves as it is


def measure_black_level(frame: Frame, face: Face) -> np.ndarray:
    """How far black is lifted in red, green and blue, going by the darkest pixels on and round the head."""
    to_frame = face.pose.square((0, 0.3, 0.3), VIEW_SPAN, VIEW_SIDE)
    pixels = frame.view(to_frame, (VIEW_SIDE, VIEW_SIDE)).reshape(-1, 3)
    darkest = pixels[np.argpartition(pixels @ LUMA, DARKEST_PIXELS)[:DARKEST_PIXELS]].mean(0) / 255
    level = float(darkest @ LUMA)
    half_its_colour = (darkest + level) / (2 * level + 1e-6)
    return (np.clip(0.9 * level - OWN_BLACK, 0, HIGHEST_BLACK) * half_its_colour).astype(np.float32)
