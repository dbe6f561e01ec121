"""Measures how far an effect's view may change before the model must draw it again."""

from collections.abc import Callable

import numpy as np

from dmf_core.interfaces import Tolerance, View
from dmf_core.layer import ALPHA, COLOUR, SHIFT, TINT, Layer
from dmf_plugins.compact.senses import GREY, Senses

HOLD_LEVELS, BLEND_LEVELS = 1.8, 3.0  # the error allowed inside the effect, as a root mean square
SOURCE_SECONDS = 0.07, 0.35  # to hold and to blend, if the model reads the pixels, which are not compared
USUAL = np.array([0.15, 0.05, 0, 0.8, 0.8, 0.8, 0.8, 0])  # angles and light
NUDGES = np.array([0.025, 0.025, 0.025, 0.15, 0.15, 0.15, 0.2, 0.3])
FURTHEST = 4  # nudges; a curve is not trusted beyond
SHIFT_LEVELS = 300  # what a shift of one unit does to a picture with the usual detail, roughly
SKIN_LEVEL = 170


def measure_tolerance(draw: Callable[[View], Layer], blank: View, senses: Senses) -> Tolerance:
    """Nudges each input both ways. The slope limits holding a layer, and the curve limits blending two."""
    source = np.full_like(blank.source, GREY)

    def look(place: np.ndarray) -> np.ndarray:
        yaw, pitch, roll = place[:3].tolist()
        return _as_levels(draw(View(source, place[3:].astype(np.float32), (yaw, pitch, roll), 0.0)))

    middle = look(USUAL)
    inside = np.abs(middle).max(2) > 10
    hold, blend = np.full((2, len(USUAL) + 1), np.inf)
    for axis in np.flatnonzero([*senses.angles, True, True, True, True, senses.side]):
        nudge = np.eye(len(USUAL))[axis] * NUDGES
        less, more = look(USUAL - nudge) - middle, look(USUAL + nudge) - middle
        slope = max(_size(less, inside), _size(more, inside))
        curve = _size(less + more, inside) / 2
        hold[axis] = NUDGES[axis] * min(HOLD_LEVELS / slope, FURTHEST)
        blend[axis] = 2 * NUDGES[axis] * min(np.sqrt(BLEND_LEVELS / curve), FURTHEST)
    if senses.source:
        hold[-1], blend[-1] = SOURCE_SECONDS
    return Tolerance(hold, blend)


def _as_levels(layer: Layer) -> np.ndarray:
    """How far the layer changes plain skin."""
    change = SKIN_LEVEL * ((1 + layer[..., TINT]) * (1 - layer[..., ALPHA]) - 1) + 255 * layer[..., COLOUR]
    return np.dstack([change, SHIFT_LEVELS * layer[..., SHIFT]])


def _size(error: np.ndarray, inside: np.ndarray) -> float:
    return float(np.sqrt(np.vdot(error, error) / (3 * max(inside.sum(), 1)))) + 1e-6
