"""Follows the grain round one face."""

import numpy as np

from dmf_core.face import Face
from dmf_core.frame import Frame, Pixels, Rect
from dmf_plugins.camera.grain import NO_GRAIN, measure_grain, strip_across, visible_part
from dmf_plugins.camera.smoothing import Average, Schedule

RATE, SECONDS = 1, 2.0  # measurements a second, and over how long they are forgotten
LONE_WEIGHT = 0.02  # of a single frame, in which fine texture passes for grain


class Sensor:
    def __init__(self) -> None:
        self._schedule, self._grain = Schedule(RATE), Average(SECONDS, NO_GRAIN)
        self._earlier: tuple[Rect, Pixels] | None = None  # waits for the next frame
        self._is_new = True

    def observe(self, frame: Frame, face: Face) -> None:
        earlier, self._earlier = self._earlier, None
        if earlier and earlier[0] == earlier[0].within(frame.width, frame.height):
            self._add(frame.time, measure_grain(frame.read(earlier[0]), earlier[1]), 1)
        if self._schedule.is_due(frame.time) and not (rect := strip_across(frame, face)).empty:
            self._earlier = rect, frame.read(rect)
            if self._is_new:
                self._add(frame.time, measure_grain(self._earlier[1]), LONE_WEIGHT)

    def grain(self, time: float) -> np.ndarray:
        return self._grain.at(time)

    def _add(self, time: float, grain: np.ndarray | None, weight: float) -> None:
        if grain is not None:
            self._grain.add(time, visible_part(grain), weight)
            self._is_new = False
