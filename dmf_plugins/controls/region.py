"""Finds the part of a layer that takes a new colour."""

from functools import lru_cache

import cv2
import numpy as np

from dmf_core.effects.manifest import ChartSpec
from dmf_core.face import OUTLINES, head
from dmf_core.frame import Rect
from dmf_plugins.seating.depth import ramp

MARGIN = 0.03  # face widths round an outline, which make-up may overstep
NEIGHBOURHOOD = 1.5  # chart pixels; a highlight belongs to the material round it
SURE = (0.3, 0.6)  # shares of a neighbourhood
CLEAR, SOLID = 0.2, 0.5  # opacities of glass, and of what is surely not


@lru_cache(16)
def outlined(chart: ChartSpec, names: tuple[str, ...]) -> tuple[Rect, np.ndarray]:
    """The rectangle of a skin chart that holds those outlines, and their mask there. With none, all of it."""
    mask = np.full(chart.size[::-1], not names, np.uint8)
    low, high = np.reshape(chart.box, (2, 2))
    density = np.divide(chart.size, high - low)
    for name in names:
        points = [((head.FLAT[list(OUTLINES[name])] - low) * density).round().astype(np.int32)]
        cv2.fillPoly(mask, points, (1,))
        cv2.polylines(mask, points, True, (1,), max(1, round(2 * MARGIN * density.mean())))
    left, top, width, height = cv2.boundingRect(mask)
    rect = Rect(left, top, left + width, top + height)
    return rect, mask[rect.slices].astype(np.float32)


def keyed(colour: np.ndarray, alpha: np.ndarray, key: np.ndarray, tolerance: float) -> np.ndarray:
    """How far each pixel is of the solid material whose colour is `key`. `colour` is not premultiplied."""
    solid = ramp(alpha, (CLEAR, SOLID))
    alike = ramp(
        np.sqrt(cv2.transform(np.square(colour - key), np.ones((1, 3)))), (1.5 * tolerance, tolerance)
    )
    near, all_near = (cv2.GaussianBlur(each, (0, 0), NEIGHBOURHOOD) for each in (alike * solid, solid))
    return ramp(near / (all_near + 0.02), SURE) * solid
