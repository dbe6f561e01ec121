"""Follows the blur on one face: the lens's, and that of its motion while the shutter is open."""

import math

import numpy as np

from dmf_core.face import Face, Pose
from dmf_core.frame import Frame
from dmf_plugins.camera.edges import FEWEST_EDGES, Edges, measure_edges
from dmf_plugins.camera.smoothing import Average, Schedule

RATE = 3  # measurements a second
FOCUS_SECONDS, SHUTTER_SECONDS = 0.7, 8.0  # over which they are forgotten
USUAL_SHUTTER, LONGEST_SHUTTER = 1 / 100, 1 / 15  # seconds
LONGEST_GAP = 0.25  # seconds; frames further apart say nothing of speed
TELLING_SPEED = 150  # pixels a second, from which the shutter shows
FASTEST = 12  # face widths a second; more is a slip of the tracker
WIDEST_BLUR = 0.06  # face widths
BOX_VARIANCE = 1 / 12  # of a streak of length 1


class Optics:
    def __init__(self) -> None:
        self._schedule = Schedule(RATE)
        self._variance = Average(FOCUS_SECONDS, 0)
        self._shutter = Average(SHUTTER_SECONDS, USUAL_SHUTTER, prior_weight=0.3)
        self._poses: list[tuple[float, Pose]] = []  # of the last two frames

    def observe(self, frame: Frame, face: Face) -> None:
        self._poses = [*self._poses[-1:], (frame.time, face.pose)]
        if self._schedule.is_due(frame.time) and (edges := measure_edges(frame, face)):
            self._learn(frame.time, edges, self._velocity(*face.pose.offset[:2]))

    @property
    def variance(self) -> float:
        """Of the blur at rest, in square pixels."""
        time, pose = self._poses[-1]
        return min(float(self._variance.at(time)) ** 2, (WIDEST_BLUR * pose.scale) ** 2)

    @property
    def shutter(self) -> float:
        return float(self._shutter.at(self._poses[-1][0]))

    def streak(self, x: float, y: float) -> tuple[float, float]:
        """How far a point of the frame moves with the head while the shutter is open."""
        across, down = (self._velocity(x, y) * min(self.shutter, self._interval)).tolist()
        return across, down

    @property
    def _interval(self) -> float:
        return abs(self._poses[-1][0] - self._poses[0][0])

    def _velocity(self, x: float, y: float) -> np.ndarray:
        if not 0 < self._interval <= LONGEST_GAP:
            return np.zeros(2)
        (_, before), (_, now) = self._poses
        point = np.array([x, y, now.offset[2]])
        on_head = (point - now.offset) @ now.rotation / now.scale
        velocity = (point - before.place(on_head))[:2] / self._interval
        return velocity * min(1, FASTEST * now.scale / (math.hypot(*velocity) + 1e-6))

    def _learn(self, time: float, edges: Edges, velocity: np.ndarray) -> None:
        """Motion widens the edges that lie across its path, and leaves those along it."""
        speed = math.hypot(*velocity)
        spread = BOX_VARIANCE * (edges.normals @ velocity) ** 2  # for each square second of shutter
        crossed = spread > BOX_VARIANCE * speed**2 / 2
        if speed > TELLING_SPEED and FEWEST_EDGES <= crossed.sum() <= len(crossed) - FEWEST_EDGES:
            widening = max(edges.variance(crossed) - edges.variance(~crossed), 0)
            shutter = math.sqrt(widening / (np.median(spread[crossed]) - np.median(spread[~crossed])))
            self._shutter.add(time, min(shutter, LONGEST_SHUTTER), (speed / TELLING_SPEED / 2) ** 2)
        at_rest = edges._replace(variances=edges.variances - spread * self.shutter**2)
        self._variance.add(time, math.sqrt(at_rest.variance()), 1 / (1 + (speed / TELLING_SPEED) ** 2))
