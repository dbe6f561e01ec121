"""Decides when the detector runs, and where: it is the dearest part of tracking, and mostly finds nothing."""

from collections.abc import Sequence

import cv2
import numpy as np

from dmf_core.frame import Frame, Pixels
from dmf_plugins.tracker.cuts import cells_of
from dmf_plugins.tracker.networks import Crop
from dmf_plugins.tracker.search import Look, look_at, part_seen, sideways_tiles, usual_looks

TURN_SECONDS = 0.12  # at most one look in this time, or in half of it while no face is in view
STIR_LEVELS = 14  # a cell of the thumbnail that changes this much may hold someone new
BODY_SIDES = 1.5  # a known person stirs this many crops across, from the head down


def _interval(look: Look, stirred: bool) -> float:
    """The seconds after which a look is due again."""
    if look == Look():
        return 0.2 if stirred else 0.6
    if not stirred:
        return 8.0
    return 0.35 if not look.quarter_turns else 1.0 if look.zoom == 1 else 4.0


class Lookout:
    """For one shot, whose first frame has been searched everywhere."""

    def __init__(self, frame: Frame, scene: Pixels, now: float) -> None:
        self._usual = usual_looks(frame)
        self._looked = dict.fromkeys(self._usual + sideways_tiles(frame), now)
        self._stirred: set[Look] = set()
        self._scene, self._turn = scene, now

    def looks(
        self, frame: Frame, scene: Pixels, now: float, seen: Sequence[Crop], missing: Sequence[Crop]
    ) -> list[Look]:
        """A look for each face that has just gone missing, and the one that is most overdue."""
        if now - self._turn < (TURN_SECONDS if seen and not missing else TURN_SECONDS / 2):
            return []
        candidates = self._usual if seen else list(self._looked)
        stir = self._stir(frame, scene, seen)
        if stir.any():
            self._stirred.update(look for look in candidates if part_seen(frame, look, stir).any())
        self._scene, self._turn = scene, now
        lateness = {k: (now - self._looked[k]) / _interval(k, k in self._stirred) for k in candidates}
        latest = max(lateness, key=lateness.__getitem__)
        looks = [look_at(frame, crop) for crop in missing]
        if lateness[latest] >= 1:
            self._looked[latest] = now
            self._stirred.discard(latest)
            looks.append(latest)
        return list(dict.fromkeys(looks))

    def _stir(self, frame: Frame, scene: Pixels, seen: Sequence[Crop]) -> np.ndarray:
        stir = cv2.cvtColor(cv2.absdiff(scene, self._scene), cv2.COLOR_RGB2GRAY) > STIR_LEVELS
        for crop in seen:
            body = cells_of(frame, scene, crop, BODY_SIDES)
            stir[body.top :, body.left : body.right] = False
        return stir
