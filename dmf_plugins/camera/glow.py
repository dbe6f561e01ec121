"""Finds which of an effect's paint glows. No adapter says so, but each has learnt not to dim it."""

from weakref import WeakKeyDictionary

import cv2
import numpy as np

from dmf_core.layer import ALPHA, COLOUR
from dmf_core.pipeline import LoadedEffect
from dmf_plugins.camera.frontal import frontal_paint, paint_under
from dmf_plugins.camera.skin import spread

DIM = 0.4
SIZE = 32, 32
BLACK = 0.05  # black paint can't be seen to dim
UNSURE = 0.25, 0.75  # shares of its brightness that paint may keep, or lose, by the model's error

_known: WeakKeyDictionary[LoadedEffect, np.ndarray] = WeakKeyDictionary()


def glow_of(effect: LoadedEffect) -> np.ndarray:
    """From 0 to 1, on a small grid that fills the chart."""
    if effect not in _known:
        _known[effect] = _measure(effect)
    return _known[effect]


def _measure(effect: LoadedEffect) -> np.ndarray:
    (bright, alpha), (dim, _) = _reduced(frontal_paint(effect)), _reduced(paint_under(effect, DIM))
    kept, at_stake = dim - DIM * bright, (1 - DIM) * bright + BLACK * alpha + np.float32(1e-6)
    whole = kept.sum() / at_stake.sum()
    # An animation's paint is elsewhere at other times.
    local = np.zeros_like(kept) if effect.period else spread(kept / at_stake - whole, at_stake, 1.0, 0.02)
    return np.interp(whole + local, UNSURE, (0, 1)).astype(np.float32)


def _reduced(paint: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    colour, alpha = (
        cv2.resize(np.maximum.reduce(cv2.split(paint)[part]), SIZE, interpolation=cv2.INTER_AREA)
        for part in (COLOUR, ALPHA)
    )
    return colour, alpha
