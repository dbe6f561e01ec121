"""Tells cheaply whether a face that was clear has changed, so that the network must see it again."""

from dataclasses import dataclass

import cv2
import numpy as np

from dmf_core.face import Face
from dmf_core.frame import Frame
from dmf_plugins.occlusion.window import window_of

CELLS, SPAN = 24, 1.5  # face widths
VALID_SECONDS = 0.4  # what creeps in too slowly to be noticed is found after this long
CHANGE = 0.55  # of the face's own contrast
CHANGED_CELLS = 4
NOISE_LEVELS = 5

_NEIGHBOURS = np.ones((3, 3), np.uint8)
_FACE = cv2.ellipse(np.zeros((CELLS, CELLS), np.uint8), ((11.5, 12), (19, 24), 0), (255,), -1)


@dataclass(frozen=True)
class ChangeDetector:
    """Holds a thumbnail of the face, as the network last saw it."""

    time: float
    cells: np.ndarray

    @classmethod
    def of(cls, frame: Frame, face: Face) -> "ChangeDetector":
        return cls(frame.time, frame.view(window_of(face, CELLS, SPAN), (CELLS, CELLS)))

    def matches(self, later: "ChangeDetector") -> bool:
        """Whether the later view is recent, and shows no colour that was not in or beside the same cell."""
        if not 0 <= later.time - self.time < VALID_SECONDS:
            return False
        brighter = cv2.subtract(later.cells, cv2.dilate(self.cells, _NEIGHBOURS))
        darker = cv2.subtract(cv2.erode(self.cells, _NEIGHBOURS), later.cells)
        contrast = cv2.meanStdDev(self.cells, mask=_FACE)[1].mean()
        new = cv2.min(cv2.cvtColor(cv2.max(brighter, darker), cv2.COLOR_RGB2GRAY), _FACE)
        return bool(np.count_nonzero(new > NOISE_LEVELS + CHANGE * contrast) < CHANGED_CELLS)
