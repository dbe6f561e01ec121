"""Carries masks along with a head that has hardly moved, rather than working them out for every frame."""

from collections.abc import Callable

import cv2
import numpy as np

from dmf_core.compositing import Patch
from dmf_core.face import head
from dmf_core.interfaces import Sighting
from dmf_plugins.camera.smoothing import Schedule
from dmf_plugins.mattes.mattes import WindowMattes

LEAST_RATE = 10  # times a second; hair can move by itself
FARTHEST = 0.03  # face widths that the face's outline may move
SLACK = 0.008  # and that it may stray from an affine map
UNSEEN = 0.1  # pixels


class Carrier:
    """Serves one part of one effect on one face."""

    def __init__(self) -> None:
        self._schedule = Schedule(LEAST_RATE)
        self._oval: np.ndarray | None = None
        self._conditions: tuple[object, float] = None, 0.0
        self._patches: list[Patch] = []

    def patches(self, sighting: Sighting, make: Callable[[], list[Patch]]) -> list[Patch]:
        """Their rectangles stay as they were made. The caller must not change their values."""
        face = sighting.face
        oval = face.mesh[head.OVAL, :2]
        # The encoder runs again when the hair's outline has moved.
        logits = face.mattes.all_logits if isinstance(face.mattes, WindowMattes) else None
        is_due = self._schedule.is_due(sighting.frame.time) or sighting.effect.period
        is_same = logits is self._conditions[0] and face.presence == self._conditions[1]
        if not is_due and is_same and self._oval is not None:
            carried = self._carried(self._oval, oval, face.pose.scale)
            if carried is not None:
                return carried
        self._oval, self._conditions, self._patches = oval, (logits, face.presence), make()
        return self._patches

    def _carried(self, old: np.ndarray, new: np.ndarray, face_width: float) -> list[Patch] | None:
        if (farthest := abs(new - old).max()) < UNSEEN:
            return self._patches
        if farthest > FARTHEST * face_width:
            return None
        if not self._patches:
            return []
        points = np.column_stack([old, np.ones(len(old))])
        motion = cv2.solve(points, new.astype(float), flags=cv2.DECOMP_NORMAL)[1].T
        if abs(points @ motion.T - new).max() > SLACK * face_width:
            return None
        return [_moved(patch, motion) for patch in self._patches]


def _moved(patch: Patch, motion: np.ndarray) -> Patch:
    first, in_patch = np.add(patch.rect[:2], 0.5), motion.copy()
    in_patch[:, 2] += motion[:, :2] @ first - first
    size = patch.rect.width, patch.rect.height
    return Patch(patch.rect, cv2.warpAffine(patch.values, in_patch, size, borderMode=cv2.BORDER_REPLICATE))
