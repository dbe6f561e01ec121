"""Tells a cut from motion: the picture changes at once, and far more than it has lately."""

import math
from collections.abc import Iterable

import cv2
import numpy as np

from dmf_core.frame import Frame, Pixels, Rect
from dmf_plugins.tracker.networks import Crop

# Mean changes of a thumbnail, in levels. A hand can change a whole face at once, but little around it.
WHOLE_LEVELS, SURROUNDINGS_LEVELS = 24, 4
TIMES_RECENT = 3
RECENT_SECONDS = 0.25


class CutFinder:
    def __init__(self) -> None:
        self._scene: Pixels | None = None
        self._size = (0, 0)
        self._recent = 0.0

    def is_cut(self, frame: Frame, scene: Pixels, faces: Iterable[Crop], elapsed: float) -> bool:
        before, size = self._scene, self._size
        self._scene, self._size = scene, (frame.width, frame.height)
        if before is None or size != self._size:
            return True
        change = cv2.absdiff(before, scene)
        whole, motion = sum(cv2.mean(change)) / 3, TIMES_RECENT * self._recent
        for crop in faces:
            change[cells_of(frame, scene, crop).slices] = 0
        around = sum(cv2.mean(change)) / 3
        # Capped, so that a cut hardly hides the next one, while a pan soon stops counting as cuts.
        capped = min(around, SURROUNDINGS_LEVELS + motion)
        self._recent = max(capped, self._recent * math.exp(-elapsed / RECENT_SECONDS))
        return around > capped or whole > WHOLE_LEVELS + motion


def cells_of(frame: Frame, scene: np.ndarray, crop: Crop, sides: float = 1.0) -> Rect:
    """Where a square of `sides` times the crop lies in a thumbnail."""
    rows, columns = scene.shape[:2]
    (x, y), reach = crop.centre, sides * crop.side / 2
    across = [min(max(round(edge * columns / frame.width), 0), columns) for edge in (x - reach, x + reach)]
    down = [min(max(round(edge * rows / frame.height), 0), rows) for edge in (y - reach, y + reach)]
    return Rect(across[0], down[0], across[1], down[1])
