"""Clears what the model leaves where it meant to draw nothing, so that the frame stays exact there."""

from collections.abc import Sequence

import cv2
import numpy as np

from dmf_core.layer import ALPHA, PAINT, TINT, Layer

FAINTEST = 0.006  # what is weaker than this is the model's rounding
# An island that is both fainter and smaller than this is a speck; a freckle is darker, and a blush wider.
SPECK_LEVEL, SPECK_PIXELS = 0.03, 256


def without_residue(planes: np.ndarray, used: Sequence[bool]) -> Layer:
    """Takes channels x height x width, and changes it in place."""
    for plane, is_used in zip(planes, used, strict=True):
        plane *= is_used and np.abs(plane) > FAINTEST
    _clear_specks(planes[PAINT], planes[ALPHA.start])
    _clear_specks(planes[TINT], np.abs(planes[TINT]).max(0))
    return np.asarray(cv2.merge(list(planes)), np.float32)


def _clear_specks(planes: np.ndarray, strength: np.ndarray) -> None:
    drawn, strong = strength != 0, np.abs(strength) >= SPECK_LEVEL
    if not (faint := np.flatnonzero(drawn & ~strong)).size:
        return
    count, islands = cv2.connectedComponents(drawn.view(np.uint8))
    is_speck = np.bincount(islands.flat[faint], minlength=count) < SPECK_PIXELS
    is_speck[islands[strong]] = False
    planes[:, *np.unravel_index(faint[is_speck[islands.flat[faint]]], strength.shape)] = 0
