"""Decides when the detector runs, and where: it is the dearest part of tracking, and mostly finds nothing."""

import math
from collections.abc import Sequence

import cv2
import numpy as np

from dmf_core.frame import Frame, Pixels
from dmf_plugins.tracker.cuts import cells_of
from dmf_plugins.tracker.networks import Crop
from dmf_plugins.tracker.search import Scan, part_seen, scan_at, sideways_scans, usual_scans

SCAN_SECONDS = 0.12  # at most one scan in this time, or in half of it while no face is in view
CROWD_SECONDS = 1.0  # between two searches of a crowd
MOTION_LEVELS = 14  # a cell of the thumbnail that changes this much may hold someone new
BODY_SIDES = 1.5  # a known person moves over this many crops across, from the head down


def _interval(scan: Scan, moved: bool) -> float:
    """The seconds after which a scan is due again."""
    if scan == Scan():
        return 0.2 if moved else 0.6
    if not moved:
        return 8.0
    return 0.35 if not scan.quarter_turns else 1.0 if scan.zoom == 1 else 4.0


class DetectionSchedule:
    """For one shot, whose first frame has been searched everywhere."""

    def __init__(self, frame: Frame, scene: Pixels, now: float) -> None:
        self._usual = usual_scans(frame)
        self._scanned = dict.fromkeys(self._usual + sideways_scans(frame), now)
        self._moved: set[Scan] = set()
        self._scene, self._last_scan = scene, now
        self._crowd_searched = -math.inf

    def take_crowd_search(self, now: float) -> bool:
        """Whether a crowd that has just grown may be searched in full."""
        if due := now - self._crowd_searched >= CROWD_SECONDS:
            self._crowd_searched = now
        return due

    def scans(
        self, frame: Frame, scene: Pixels, now: float, seen: Sequence[Crop], missing: Sequence[Crop]
    ) -> list[Scan]:
        """A scan for each face that has just gone missing, and the one that is most overdue."""
        if now - self._last_scan < (SCAN_SECONDS if seen and not missing else SCAN_SECONDS / 2):
            return []
        candidates = self._usual if seen else list(self._scanned)
        motion = self._motion(frame, scene, seen)
        if motion.any():
            self._moved.update(scan for scan in candidates if part_seen(frame, scan, motion).any())
        self._scene, self._last_scan = scene, now
        lateness = {k: (now - self._scanned[k]) / _interval(k, k in self._moved) for k in candidates}
        latest = max(lateness, key=lateness.__getitem__)
        scans = [scan_at(frame, crop) for crop in missing]
        if lateness[latest] >= 1:
            self._scanned[latest] = now
            self._moved.discard(latest)
            scans.append(latest)
        return list(dict.fromkeys(scans))

    def _motion(self, frame: Frame, scene: Pixels, seen: Sequence[Crop]) -> np.ndarray:
        motion = cv2.cvtColor(cv2.absdiff(scene, self._scene), cv2.COLOR_RGB2GRAY) > MOTION_LEVELS
        for crop in seen:
            body = cells_of(frame, scene, crop, BODY_SIDES)
            motion[body.top :, body.left : body.right] = False
        return motion
