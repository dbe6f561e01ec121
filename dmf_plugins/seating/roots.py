"""Roots flames on the hair's own outline, keeps them upright, and lets them trail a moving head."""

import math
from collections import deque

import cv2
import numpy as np

from dmf_core.charts import Atlas, PanelChart, lean_of
from dmf_core.effects.manifest import ChartSpec
from dmf_core.face import KEY_POINTS, Face, Mattes, Pose, head, roll_matrix
from dmf_core.frame import Rect, pixel_centres
from dmf_core.interfaces import Sighting
from dmf_core.pipeline import LoadedEffect
from dmf_plugins.camera.flames import is_flame
from dmf_plugins.camera.smoothing import Average, Schedule
from dmf_plugins.seating.depth import STEP, Shares, ramp
from dmf_plugins.seating.hairdo import BALD, MIDDLE, USUAL, reaches
from dmf_plugins.seating.steadying import posed

RATE, SECONDS = 10, 0.25  # the outline changes as the head turns
BEARINGS = np.radians(np.arange(-105, 106, 15))
WIDEST = 1.1  # face widths
GROWTH = 0.6  # flames grow with the hair's radius, to this power
UPRIGHT = 0.8  # of the head's roll is undone
# At these heights above the hair, in face widths, a flame is where the head was so many seconds ago.
HEIGHTS = np.linspace(0, 1.2, 9)
AGES = 0.22 * HEIGHTS**1.2
LONGEST_TRAIL = np.array([0.7, 0.25])  # face widths across and down
SAMPLES = 16  # of the bend, in a face width
# Below the hairline, and below the head's middle: where flames begin to go behind, and where they are behind.
BEHIND_FACE, BEHIND_HEAD = (-0.2, 0.0), (-0.05, 0.25)

_HAIRLINE = head.POINTS[list(KEY_POINTS["hairline"])].mean(0)


def is_rooted(effect: LoadedEffect) -> bool:
    """Whether it is a flame that is drawn round the middle of the head."""
    spec = effect.painter.chart
    is_round_head = spec.anchor == "billboard" and not spec.shell and math.dist(spec.centre, MIDDLE) < 0.05
    return is_round_head and is_flame(effect)


class RootedChart(PanelChart):
    """A billboard, bent so that a circle of the usual hair's radius lands on `radii`."""

    def __init__(self, spec: ChartSpec, face: Face, radii: np.ndarray, trail: np.ndarray) -> None:
        """`radii` has one for each of `BEARINGS`, and `trail` an x and a y for each of `HEIGHTS`."""
        super().__init__(spec, face)
        self._radii, self._trail, self._axes = radii, trail, face.pose.screen_axes
        self._middle = face.pose.place(MIDDLE)[:2]

    @property
    def stretch(self) -> float:
        return 2

    def frame_points(self, step: int = 1) -> np.ndarray:
        points = straight = super().frame_points(step)
        for _ in range(3):
            points = straight + self._moves(points)
        return points

    def chart_points(self, rect: Rect) -> np.ndarray:
        step = max(round(self.face.pose.scale / SAMPLES), 1)
        coarse = Rect(-1, -1, rect.width // step + 2, rect.height // step + 2)
        points = pixel_centres(coarse, np.column_stack([step * np.eye(2), rect[:2]]))
        in_chart = cv2.transform(points - self._moves(points), cv2.invertAffineTransform(self._panels[1][0]))
        return cv2.resize(in_chart, None, fx=step, fy=step)[step:, step:][: rect.height, : rect.width]

    def shares(self, face: Face) -> Shares:
        """Flames lie in front of the crown, and behind the face and the sides of the head."""
        _, top, _, bottom = self.spec.box
        down = pixel_centres(self._blocks(STEP))[..., 1] * (STEP * (bottom - top) / self.spec.size[1]) + top
        hairline = np.linalg.solve(self._axes, face.pose.place(_HAIRLINE)[:2] - self._middle)[1]
        return {"skin": ramp(down - hairline, BEHIND_FACE), "person": ramp(down, BEHIND_HEAD)}

    def _moves(self, points: np.ndarray) -> np.ndarray:
        """How far the paint that lands on these points of the frame has come."""
        places = (points - self._middle) @ np.linalg.inv(self._axes).T
        distance, bearing = np.linalg.norm(places, axis=2), np.arctan2(places[..., 0], -places[..., 1])
        radius = np.interp(bearing, BEARINGS, self._radii)
        outward = places * ((radius - USUAL) / np.maximum(distance, radius))[..., None]
        height = (distance - radius) * np.maximum(np.cos(bearing), 0.2)  # beside the head, flames are young
        trail = np.dstack([np.interp(height, HEIGHTS, each) for each in self._trail.T])
        return ((outward + trail) @ self._axes.T).astype(np.float32)


class Roots:
    """Serves one effect on one face."""

    def __init__(self) -> None:
        self._schedule, self._radii = Schedule(RATE), Average(SECONDS, np.full(len(BEARINGS), USUAL))
        self._path: deque[tuple[float, ...]] = deque()  # time, x, y

    def atlas(self, sighting: Sighting, atlas: Atlas, mattes: Mattes) -> Atlas:
        face, time = sighting.face, sighting.frame.time
        if self._schedule.is_due(time):
            measured = reaches(sighting.frame, face, mattes, BEARINGS - UPRIGHT * lean_of(face))
            self._radii.add(time, cv2.GaussianBlur(measured.clip(BALD, WIDEST)[None], (5, 1), 1)[0])
        radii, pose = self._radii.at(time), atlas.paint.face.pose
        size, level = float(radii.mean() / USUAL) ** GROWTH, np.eye(3)
        level[:2, :2] = roll_matrix(-UPRIGHT * lean_of(face))
        rotation, scale = level @ pose.rotation, size * pose.scale
        pose = Pose(rotation, scale, pose.place(MIDDLE) - scale * rotation @ MIDDLE)
        trail = self._trail(time, face.pose.place(MIDDLE)[:2]) @ np.linalg.inv(pose.screen_axes).T
        trail = LONGEST_TRAIL * np.tanh(trail / LONGEST_TRAIL)
        chart = RootedChart(atlas.paint.spec, posed(atlas.paint.face, pose), radii / size, trail)
        return Atlas(chart, chart)

    def _trail(self, time: float, middle: np.ndarray) -> np.ndarray:
        """From the head to where it was at each of `AGES`, in pixels."""
        self._path.append((time, *middle))
        while not 0 <= time - self._path[0][0] <= 2 * AGES[-1]:
            self._path.popleft()
        times, *places = np.transpose(self._path)
        return np.column_stack([np.interp(time - AGES, times, each) for each in places]) - middle
