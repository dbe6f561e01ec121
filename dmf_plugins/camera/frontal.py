"""An effect's paint on plain skin that faces the camera, from which finishers learn what kind it is."""

from weakref import WeakKeyDictionary

import cv2
import numpy as np

from dmf_core.cache import cached
from dmf_core.charts import blank_source
from dmf_core.interfaces import View
from dmf_core.layer import PAINT
from dmf_core.light import NEUTRAL, WHITE
from dmf_core.pipeline import LoadedEffect

SKIN = (200, 150, 130)

_known: WeakKeyDictionary[LoadedEffect, np.ndarray] = WeakKeyDictionary()


def frontal_paint(effect: LoadedEffect) -> np.ndarray:
    """In full light. The model runs once for each effect."""
    if effect not in _known:
        _known[effect] = paint_under(effect, 1)
    return _known[effect]


def paint_under(effect: LoadedEffect, level: float) -> np.ndarray:
    """Kept in the user's cache where the painter names its weights, or a photo would take three passes."""

    def draw() -> bytes:
        light, source = NEUTRAL.copy(), blank_source(effect.painter.chart)
        light[WHITE], source[:] = level, np.multiply(SKIN, level)
        layer = effect.draw(View(source, light, (0, 0, 0), 0, effect.choice.prompt))
        return cv2.convertScaleAbs(layer[..., PAINT].clip(0, 1), alpha=255).tobytes()

    identity = effect.painter.identity
    stored = cached("paint", (identity, effect.sampling, level), draw) if identity else draw()
    return np.frombuffer(stored, np.uint8).reshape(*effect.painter.chart.size[::-1], 4) / np.float32(255)
