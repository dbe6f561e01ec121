"""Flat charts, for stickers, shadows and round things."""

from functools import cached_property

import cv2
import numpy as np

from dmf_core.charts.chart import Chart
from dmf_core.face import Face
from dmf_core.frame import Rect, pixel_centres

WING_FLARE = 0.1  # a head widens behind the eyes
WING_DENSITY = 0.3  # wings are seen at a slant, so they need fewer pixels
MAX_LEAN = 0.8  # radians; a chart bends no further


class PanelChart(Chart):
    """A flat panel: `plane` turns with the head and may fold back at both ends; `billboard` only rolls."""

    @property
    def stretch(self) -> float:
        return 1 / WING_DENSITY if self.spec.wings else 1

    @cached_property
    def _panels(self) -> tuple[np.ndarray, list[np.ndarray]]:
        """The chart columns where the panels meet, and each panel's 2x3 map to the frame."""
        spec, pose = self.spec, self.face.pose
        left, top, right, bottom = spec.box
        axes = pose.scale * pose.rotation[:2]
        centre = pose.place(np.array(spec.centre))[:2]
        if spec.anchor == "billboard":
            centre = centre + pose.screen_axes[:, 1] * spec.lead * np.sin(pose.pitch) * np.cos(pose.yaw)
            axes = np.column_stack([pose.screen_axes, np.zeros(2)])
        top_edge, lengths = [(left, top, 0.0), (right, top, 0.0)], [right - left]
        if spec.anchor == "plane" and spec.wings:
            flare, wing = WING_FLARE * spec.wings, WING_DENSITY * spec.wings
            top_edge = [(left - flare, top, spec.wings), *top_edge, (right + flare, top, spec.wings)]
            lengths = [wing, *lengths, wing]
        columns = np.cumsum([0, *lengths]) * spec.size[0] / sum(lengths)
        corners = centre + np.array(top_edge) @ axes.T
        down = axes[:, 1] * (bottom - top) / spec.size[1]
        across = np.diff(corners, axis=0) / np.diff(columns)[:, None]
        maps = [np.column_stack([a, down, corners[i] - a * columns[i]]) for i, a in enumerate(across)]
        return columns, maps

    def frame_points(self, step: int = 1) -> np.ndarray:
        columns, maps = self._panels
        points = pixel_centres(self._blocks(step)) * step
        if self.spec.bend[1]:
            points[..., 0] -= self._bent(points[:, :1, 1])
        parts = np.split(points, np.searchsorted(points[0, :, 0], columns[1:-1]), axis=1)
        return np.hstack(
            [cv2.transform(p, to_frame) for p, to_frame in zip(parts, maps, strict=True) if p.size]
        )

    def chart_points(self, rect: Rect) -> np.ndarray:
        columns, maps = self._panels
        points = pixel_centres(rect, cv2.invertAffineTransform(maps[len(maps) // 2]))
        if len(maps) > 1:
            beyond = (points[..., 0] < columns[1], points[..., 0] > columns[2])
            for wing, on_wing in zip(maps[::2], beyond, strict=True):
                faces_camera = np.linalg.det(wing[:, :2]) > 1e-6
                if faces_camera and on_wing.any():
                    folded = pixel_centres(rect, cv2.invertAffineTransform(wing))
                    cv2.copyTo(folded, on_wing.view(np.uint8), points)
                else:
                    points[on_wing] = -self.spec.size[0]
        if self.spec.bend[1]:
            points[..., 0] += self._bent(points[..., 1])
        return points

    def _bent(self, rows: np.ndarray) -> np.ndarray:
        """How many chart pixels the bend moves each row by."""
        (left, top, right, bottom), (width, height), (foot, rate) = (
            self.spec.box,
            self.spec.size,
            self.spec.bend,
        )
        rise = np.maximum(foot - top - rows * ((bottom - top) / height), 0)
        return rise * rise * (rate * lean_of(self.face) * width / (right - left))


def lean_of(face: Face) -> float:
    return min(max(face.pose.angles[2], -MAX_LEAN), MAX_LEAN)
