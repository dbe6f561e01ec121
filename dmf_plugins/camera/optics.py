"""Follows the blur on one face: the lens's, and that of its motion while the shutter is open."""

import math

import numpy as np

from dmf_core.face import Face, Pose
from dmf_core.frame import Frame
from dmf_plugins.camera.edges import FEWEST_EDGES, Edges, measure_edges
from dmf_plugins.camera.smoothing import Average, Schedule

RATE = 2  # measurements a second, at rest and in motion each
FOCUS_SECONDS, SHUTTER_SECONDS = 0.8, 8.0  # over which they are forgotten
USUAL_SHUTTER, LONGEST_SHUTTER = 1 / 100, 1 / 15  # seconds
LONGEST_GAP = 0.25  # seconds; frames further apart say nothing of speed
TELLING_SPEED, CLEAR_SPEED = 70, 300  # pixels a second at which the shutter begins to show, and is plain
FASTEST = 12  # face widths a second; more is a slip of the tracker
WIDEST_BLUR = 0.06  # face widths
LONE_WEIGHT = 0.01  # of a first frame, in which the head may be moving unseen
BOX_VARIANCE = 1 / 12  # of a streak of length 1


class Optics:
    def __init__(self) -> None:
        self._at_rest, self._in_motion = Schedule(RATE), Schedule(RATE)
        self._sigma = Average(FOCUS_SECONDS, 0, prior_weight=1e-9)
        self._shutter = Average(SHUTTER_SECONDS, USUAL_SHUTTER, prior_weight=0.3)
        self._poses: list[tuple[float, Pose]] = []  # of the last three frames

    def observe(self, frame: Frame, face: Face) -> None:
        recent = [(then, pose) for then, pose in self._poses[-2:] if 0 < frame.time - then <= LONGEST_GAP]
        self._poses = [*recent, (frame.time, face.pose)]
        if not recent:
            if edges := measure_edges(frame, face):
                self._sigma.add(frame.time, math.sqrt(edges.variance()), LONE_WEIGHT)
            return
        then, before = recent[-1]
        moves = math.dist(before.offset[:2], face.pose.offset[:2]) > TELLING_SPEED * (frame.time - then)
        schedule = self._in_motion if moves else self._at_rest
        if schedule.is_due(frame.time) and (edges := measure_edges(frame, face)):
            self._learn(frame.time, edges, self._velocity(*face.pose.offset[:2]))

    @property
    def variance(self) -> float:
        """Of the blur at rest, in square pixels."""
        time, pose = self._poses[-1]
        return min(float(self._sigma.at(time)) ** 2, (WIDEST_BLUR * pose.scale) ** 2)

    @property
    def shutter(self) -> float:
        return float(self._shutter.at(self._poses[-1][0]))

    def streak(self, x: float, y: float) -> tuple[float, float]:
        """How far a point of the frame moves with the head while the shutter is open."""
        interval = self._poses[-1][0] - self._poses[-2:][0][0]
        across, down = (self._velocity(x, y) * min(self.shutter, interval)).tolist()
        return across, down

    def _velocity(self, x: float, y: float) -> np.ndarray:
        if len(self._poses) < 2:
            return np.zeros(2)
        (time, now), point = self._poses[-1], np.array([x, y, self._poses[-1][1].offset[2]])
        on_head = (point - now.offset) @ now.rotation / now.scale
        means = [(point - pose.place(on_head))[:2] / (time - then) for then, pose in self._poses[:-1]]
        velocity = 2 * means[-1] - means[0]  # a mean is the speed of half its span ago
        return velocity * min(1, FASTEST * now.scale / (math.hypot(*velocity) + 1e-6))

    def _learn(self, time: float, edges: Edges, velocity: np.ndarray) -> None:
        """Motion widens the edges that lie across its path, and leaves those along it."""
        speed = math.hypot(*velocity)
        spread = BOX_VARIANCE * (edges.normals @ velocity) ** 2  # for each square second of shutter
        crossed = spread > BOX_VARIANCE * speed**2 / 2
        if speed > TELLING_SPEED and FEWEST_EDGES <= crossed.sum() <= len(crossed) - FEWEST_EDGES:
            widening = max(edges.variance(crossed) - edges.variance(~crossed), 0)
            shutter = math.sqrt(widening / (np.median(spread[crossed]) - np.median(spread[~crossed])))
            self._shutter.add(time, min(shutter, LONGEST_SHUTTER), (speed / CLEAR_SPEED) ** 2)
        at_rest = edges._replace(variances=edges.variances - spread * self.shutter**2)
        # Motion, blinks and codecs only ever soften, so still and sharp frames count most.
        variance = at_rest.variance()
        self._sigma.add(time, math.sqrt(variance), 1 / (1 + (speed / TELLING_SPEED) ** 2) / (variance + 0.3))
