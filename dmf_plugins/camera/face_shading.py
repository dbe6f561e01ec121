"""Parts the shading of a face from its own colours: brows, freckles, stubble and the skin's tone."""

from typing import NamedTuple

import cv2
import numpy as np
from numpy.typing import ArrayLike

from dmf_plugins.camera.skin import Skin, beard_zone, spread
from dmf_plugins.camera.tone import DARKEST_TONE, LIGHTEST_TONE

LIT_SHARE = 0.2  # of the skin counts as its lit side
SHEEN = 0.2  # as a logarithm; how far that is above the median on dark skin in even light
STUBBLE_DEPTH = 0.08  # as a logarithm; deeper darkness on both sides of the mouth is taken for hair
_SPECK = cv2.getStructuringElement(cv2.MORPH_ELLIPSE, (3, 3))


class LitSide(NamedTuple):
    brightest: float  # the skin's level there
    level: float  # the same, less what the key does not explain: a sunbeam or a rim does not light a hat
    shading: float  # the key's, there


def lit_side(skin: Skin, expected: np.ndarray) -> LitSide:
    upper, shares = skin.seen * (1 - beard_zone()), (0.5, 1 - LIT_SHARE)
    (median, brightest), (usual, lit) = (_quantile(each, upper, shares) for each in (skin.levels, expected))
    return LitSide(brightest, min(brightest, median * np.exp(lit - usual + SHEEN)), lit)


def face_shading(skin: Skin, expected: np.ndarray) -> np.ndarray:
    """The logarithm of each cell's light over the lit side's. `expected` is the key's, and fills the gaps."""
    zone, seen = beard_zone(), skin.seen
    levels = np.log(cv2.medianBlur(cv2.morphologyEx(skin.levels, cv2.MORPH_CLOSE, _SPECK), 3))
    upper = seen * (1 - zone)
    offset = float(_quantile(levels - expected, upper, 0.5))
    rest = levels - expected - offset
    # A beard is the same on both sides, and a cast shadow seldom is.
    mirrored = rest + seen[:, ::-1] * (rest[:, ::-1] - rest)
    rest -= zone * np.minimum(np.maximum(rest, mirrored) + STUBBLE_DEPTH, 0)
    broad = spread(rest, seen, 3.5, 0.03)
    found = expected + broad + spread(rest - broad, seen, 0.9, 0.1)
    return found - float(_quantile(found, upper, 1 - LIT_SHARE))


def headroom(level: float, exposure: float) -> float:
    """How far below its lit side, at that level, skin is still in full light; as a logarithm.

    The lit side of dark skin is mostly sheen, and paint would otherwise be greyer on it than on light skin.
    """
    sheen = np.interp(level / exposure, (DARKEST_TONE, LIGHTEST_TONE), (SHEEN, 0))
    return float(sheen + np.log(max(level / LIGHTEST_TONE, 1)))


def _quantile(values: np.ndarray, weights: np.ndarray, shares: ArrayLike) -> np.ndarray:
    values, weights = values[::2, ::2].ravel(), weights[::2, ::2].ravel() + 1e-6
    order = np.argsort(values)
    return np.interp(np.multiply(shares, weights.sum()), np.cumsum(weights[order]), values[order])
