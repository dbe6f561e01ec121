"""The chart that lies on the skin."""

from functools import cached_property, lru_cache

import cv2
import numpy as np

from dmf_core.charts.chart import Chart
from dmf_core.charts.folds import seams_in, without_folds
from dmf_core.charts.raster import OUTSIDE, far_to_near, rasterize, rasterize_mesh
from dmf_core.effects.manifest import ChartSpec
from dmf_core.face import head
from dmf_core.frame import Rect
from dmf_core.occlusion import Occlusion

MESH_DETAIL = 130  # samples in a face width that are enough to map the skin
FADING_YAW = (0.92, 1.1)  # radians; towards profile the mesh no longer lies on the skin
RING_DISTANCES = (0.35, 3.0)  # extend the skin chart past the face's outline, for beards and warps
_RING_POINTS = np.tile(head.OVAL, len(RING_DISTANCES))


def _skin_mesh() -> tuple[np.ndarray, np.ndarray, int]:
    """The rings' offsets from the face's outline; all triangles, front side up; how many are the rings'."""
    outward = head.FLAT[head.OVAL] - head.FLAT[head.OVAL].mean(0)
    outward /= np.linalg.norm(outward, axis=1, keepdims=True)
    offsets = np.concatenate([outward * distance for distance in RING_DISTANCES])
    loops = [head.OVAL, *(len(head.FLAT) + np.arange(len(offsets))).reshape(len(RING_DISTANCES), -1)]
    rings = []
    for inner, outer in zip(loops[-2::-1], loops[:0:-1], strict=True):
        rings.append(np.column_stack([inner, outer, np.roll(outer, 1)]))
        rings.append(np.column_stack([inner, np.roll(outer, 1), np.roll(inner, 1)]))
    triangles = np.concatenate([*rings, head.TRIANGLES])
    corners = _with_rings(head.FLAT, offsets)[triangles]
    backwards = np.linalg.det(corners[:, 1:] - corners[:, :1]) < 0
    triangles[backwards] = triangles[backwards, ::-1]
    return offsets, triangles, len(triangles) - len(head.TRIANGLES)


def _with_rings(points: np.ndarray, offsets: np.ndarray) -> np.ndarray:
    return np.concatenate([points, points.take(_RING_POINTS, 0) + offsets])


_RING_OFFSETS, _SKIN_TRIANGLES, _RING_TRIANGLES = _skin_mesh()


@lru_cache(64)
def _in_chart(spec: ChartSpec) -> np.ndarray:
    """Where each point lies."""
    low, high = np.reshape(spec.box, (2, 2))
    return (_with_rings(head.FLAT, _RING_OFFSETS) - low) / (high - low) * spec.size


@lru_cache(16)
def _blend_of_corners(spec: ChartSpec, step: int) -> tuple[np.ndarray, np.ndarray]:
    """For each block of a chart, the three points of the mesh around it, and the share of each."""
    corners = _in_chart(spec)[_SKIN_TRIANGLES] / step
    blocks = Rect(0, 0, spec.size[0] // step, spec.size[1] // step)
    numbers = np.broadcast_to(np.arange(len(corners))[:, None, None], corners.shape)
    triangle = rasterize(corners, numbers, blocks)[..., 0].round().astype(np.intp)
    shares = rasterize(corners, np.broadcast_to(np.eye(3, 2), corners.shape), blocks)
    shares = np.dstack([shares, 1 - shares.sum(2)])
    shares[triangle < 0] = 1, 0, 0
    points = np.where(triangle[..., None] < 0, -1, _SKIN_TRIANGLES[triangle.clip(0)])
    return points.transpose(2, 0, 1).copy(), shares.transpose(2, 0, 1).copy()


class SkinChart(Chart):
    """The face template, which follows the mesh through speech and blinks."""

    @property
    def opacity(self) -> float:
        return float(np.interp(abs(self.face.pose.yaw), FADING_YAW, (1, 0)))

    @cached_property
    def _in_frame(self) -> np.ndarray:
        return _with_rings(self.face.mesh[:, :2], _RING_OFFSETS @ self.face.pose.screen_axes.T)

    def frame_points(self, step: int = 1) -> np.ndarray:
        corners, shares = _blend_of_corners(self.spec, step)
        points = np.append(self._in_frame @ (1, 1j), OUTSIDE * (1 + 1j)).astype(np.complex64)
        return (points[corners] * shares).sum(0)[..., None].view(np.float32)

    def chart_points(self, rect: Rect) -> np.ndarray:
        return self._points(rect, 1)

    def quick_points(self, rect: Rect) -> tuple[np.ndarray, Occlusion | None]:
        step = max(1, round(self.face.pose.scale / MESH_DETAIL))
        coarse = Rect(*(edge // step + grown for edge, grown in zip(rect, (-1, -1, 2, 2), strict=True)))
        covered, (low, high) = Rect(*(edge * step for edge in coarse)), np.reshape(self.spec.box, (2, 2))
        to_template = np.column_stack([np.diag((high - low) / self.spec.size), low])
        places = cv2.transform(self._points(coarse, step), to_template)
        places, rim = without_folds(places, step / self.face.pose.scale)
        points = cv2.resize(
            cv2.transform(places, cv2.invertAffineTransform(to_template)), None, fx=step, fy=step
        )
        if step > 1:
            self._mend_seams(points, seams_in(places, step / self.face.pose.scale), covered, step)
        return points[rect.relative_to(covered).slices], Occlusion(covered, rim) if rim.any() else None

    def _mend_seams(self, points: np.ndarray, seams: np.ndarray, covered: Rect, step: int) -> None:
        """Interpolated across, a seam would show the opening as a jagged line."""
        left, top, width, height = cv2.boundingRect(seams)
        if width:
            part = Rect(*(step * edge for edge in (left, top, left + width, top + height)))
            mask = cv2.resize(seams[top : top + height, left : left + width], (part.width, part.height))
            exact = self._points(part.relative_to(Rect(-covered.left, -covered.top, 0, 0)), 1)
            cv2.copyTo(exact, mask, points[part.slices])

    def _points(self, rect: Rect, step: int) -> np.ndarray:
        return rasterize_mesh(self._in_frame / step, _in_chart(self.spec), self._triangles, rect)

    @cached_property
    def _triangles(self) -> np.ndarray:
        on_face = far_to_near(_SKIN_TRIANGLES[_RING_TRIANGLES:], self.face.mesh)
        return np.concatenate([_SKIN_TRIANGLES[:_RING_TRIANGLES], on_face])
