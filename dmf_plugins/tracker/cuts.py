"""Tells a cut from motion: the picture changes at once, and far more than it has lately."""

import math
from collections.abc import Iterable
from enum import Enum, auto

import cv2
import numpy as np

from dmf_core.frame import Frame, Pixels, Rect
from dmf_plugins.tracker.networks import Crop

# Mean changes of a thumbnail, in levels. A hand can change a whole face at once, but little around it.
CUT_LEVELS, SURROUNDINGS_LEVELS, JOLT_LEVELS = 24, 4, 2
TIMES_RECENT = 2.5
RECENT_SECONDS = 0.2
BACKDROP_SHARE, BACKDROP_LEVELS, BAR_LEVEL = 0.3, 6, 20


class Change(Enum):
    MOTION = auto()
    JOLT = auto()  # sudden, but only at the faces: they must tell whether it is a cut
    CUT = auto()


class _Spikes:
    def __init__(self, least: float) -> None:
        self._least, self._recent = least, 0.0

    def excess(self, change: float, elapsed: float) -> float:
        """How far a change is above what recent ones allow."""
        allowed = self._least + TIMES_RECENT * self._recent
        # Capped, so that a cut hardly hides the next one, while a pan soon stops counting as cuts.
        self._recent = max(min(change, allowed), self._recent * math.exp(-elapsed / RECENT_SECONDS))
        return change - allowed


class CutDetector:
    def __init__(self) -> None:
        self._scene: Pixels | None = None
        self._size = (0, 0)
        self._before: Pixels | None = None
        self._whole, self._around = _Spikes(JOLT_LEVELS), _Spikes(SURROUNDINGS_LEVELS)

    def change(self, frame: Frame, scene: Pixels, faces: Iterable[Crop], elapsed: float) -> Change:
        self._before = before = self._scene if self._size == (frame.width, frame.height) else None
        self._scene, self._size = scene, (frame.width, frame.height)
        if before is None:
            return Change.CUT
        change = cv2.absdiff(before, scene)
        whole = self._whole.excess(sum(cv2.mean(change)) / 3, elapsed)
        for crop in faces:
            change[cells_of(frame, scene, crop).slices] = 0
        if self._around.excess(sum(cv2.mean(change)) / 3, elapsed) > 0 or whole > CUT_LEVELS:
            return Change.CUT
        return Change.JOLT if whole > 0 else Change.MOTION

    @property
    def kept_backdrop(self) -> bool:
        """Whether a good part of the last picture, black bars apart, is as in the one before."""
        if self._before is None or self._scene is None:
            return False
        lit = np.maximum(self._before, self._scene).max(2) > BAR_LEVEL
        kept = cv2.absdiff(self._before, self._scene).max(2) <= BACKDROP_LEVELS
        return bool((kept & lit).sum() >= BACKDROP_SHARE * lit.sum())


def cells_of(frame: Frame, scene: np.ndarray, crop: Crop, sides: float = 1.0) -> Rect:
    """Where a square of `sides` times the crop lies in a thumbnail."""
    rows, columns = scene.shape[:2]
    (x, y), reach = crop.centre, sides * crop.side / 2
    across = [min(max(round(edge * columns / frame.width), 0), columns) for edge in (x - reach, x + reach)]
    down = [min(max(round(edge * rows / frame.height), 0), rows) for edge in (y - reach, y + reach)]
    return Rect(across[0], down[0], across[1], down[1])
