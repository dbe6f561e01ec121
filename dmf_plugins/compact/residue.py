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
    strengths = np.abs(planes)
    strengths[np.logical_not(used)] = 0
    planes *= strengths > FAINTEST
    _clear_specks(planes[PAINT], strengths[ALPHA.start])
    _clear_specks(planes[TINT], strengths[TINT].max(0))
    return np.asarray(cv2.merge(list(planes)), np.float32)


def _clear_specks(planes: np.ndarray, strength: np.ndarray) -> None:
    _, islands, boxes, _ = cv2.connectedComponentsWithStats((strength > FAINTEST).view(np.uint8))
    for island, (left, top, width, height, pixels) in enumerate(boxes[1:].tolist(), 1):
        if pixels < SPECK_PIXELS:
            rows, columns = slice(top, top + height), slice(left, left + width)
            inside = islands[rows, columns] == island
            if strength[rows, columns][inside].max() < SPECK_LEVEL:
                planes[:, rows, columns][:, inside] = 0
