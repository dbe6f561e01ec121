"""Charts: views fixed to the head, in which the model draws. Tracking carries the motion."""

from abc import ABC, abstractmethod
from functools import cached_property, lru_cache

import cv2
import numpy as np

from dmf_core import head
from dmf_core.effects.manifest import ChartSpec
from dmf_core.face import Face
from dmf_core.folds import seams_in, without_folds
from dmf_core.frame import Frame, Pixels, Rect
from dmf_core.occlusion import Occlusion
from dmf_core.raster import OUTSIDE, rasterize, signed_areas
from dmf_core.resample import pixel_centres, read_around, sample, shrink
from dmf_core.shell import Shell, grid_of

SOURCE_STEP = 2  # the model sees the source at half the chart's resolution
WING_FLARE = 0.1  # a head widens behind the eyes
WING_DENSITY = 0.3  # wings are seen at a slant, so they need fewer pixels
MAX_LEAN = 0.8  # radians; a chart bends no further
MESH_DETAIL = 130  # samples in a face width that are enough to map the skin
RING_DISTANCES = (0.35, 3.0)  # carry the skin chart past the face's outline, for beards and warps


class Chart(ABC):
    """A chart placed on one face in one frame."""

    def __init__(self, spec: ChartSpec, face: Face) -> None:
        self.spec, self.face = spec, face

    @abstractmethod
    def frame_points(self, step: int = 1) -> np.ndarray:
        """Where in the frame each `step` x `step` block of the chart lies."""

    @abstractmethod
    def chart_points(self, rect: Rect) -> np.ndarray:
        """Where in the chart each pixel of a frame's rectangle lies."""

    def quick_points(self, rect: Rect) -> tuple[np.ndarray, Occlusion | None]:
        """`chart_points` to within a fraction of a pixel, and where paint and tint should fade out."""
        return self.chart_points(rect), None

    @cached_property
    def shell(self) -> Shell | None:
        """Where the paint lies, if not with the rest of the layer."""
        return Shell(self.spec.shell, self.spec.size, self.face.pose) if self.spec.shell else None

    @property
    def depth(self) -> float:
        """How far back on the head the paint's middle lies."""
        depths = grid_of(self.spec.shell)[..., 2] if self.spec.shell else np.array(self.spec.centre[2])
        return float(depths.min() + depths.max()) / 2

    @property
    def stretch(self) -> float:
        """How many times the magnification a chart pixel may cover."""
        return 1 / WING_DENSITY if self.spec.wings else 1

    @property
    def magnification(self) -> float:
        """Frame pixels in a chart pixel, for a face that looks at the camera."""
        _, top, _, bottom = self.spec.box
        return self.face.pose.scale * (bottom - top) / self.spec.size[1]

    def source(self, frame: Frame) -> Pixels:
        """The frame seen through the chart, at the resolution that the model reads."""
        points = self.frame_points(SOURCE_STEP)
        pixels, origin = read_around(frame, points)
        pixels, scale = shrink(pixels, self.magnification * SOURCE_STEP)
        return sample(
            pixels, (points.view(np.complex64) - origin.view(np.complex64)).view(np.float32), scale=scale
        )

    def _blocks(self, step: int) -> Rect:
        return Rect(0, 0, self.spec.size[0] // step, self.spec.size[1] // step)


class PanelChart(Chart):
    """A flat panel: `plane` turns with the head and may fold back at both ends; `billboard` only rolls."""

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
        centres = pixel_centres(rect)
        points = cv2.transform(centres, cv2.invertAffineTransform(maps[len(maps) // 2]))
        if len(maps) > 1:
            beyond = (points[..., 0] < columns[1], points[..., 0] > columns[2])
            for wing, on_wing in zip(maps[::2], beyond, strict=True):
                faces_camera = np.linalg.det(wing[:, :2]) > 1e-6
                if faces_camera and on_wing.any():
                    folded = cv2.transform(centres, cv2.invertAffineTransform(wing))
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
    backwards = signed_areas(_with_rings(head.FLAT, offsets)[triangles]) < 0
    triangles[backwards] = triangles[backwards, ::-1]
    return offsets, triangles, len(triangles) - len(head.TRIANGLES)


def _with_rings(points: np.ndarray, offsets: np.ndarray) -> np.ndarray:
    return np.concatenate([points, np.tile(points[head.OVAL], (len(RING_DISTANCES), 1)) + offsets])


_RING_OFFSETS, _SKIN_TRIANGLES, _RING_TRIANGLES = _skin_mesh()


@lru_cache(64)
def _in_chart(spec: ChartSpec) -> np.ndarray:
    """The corners of every triangle."""
    low, high = np.reshape(spec.box, (2, 2))
    return ((_with_rings(head.FLAT, _RING_OFFSETS) - low) / (high - low) * spec.size)[_SKIN_TRIANGLES]


@lru_cache(16)
def _blend_of_corners(spec: ChartSpec, step: int) -> tuple[np.ndarray, np.ndarray]:
    """For each block of a chart, the three points of the mesh around it, and the share of each."""
    corners, blocks = _in_chart(spec) / step, Rect(0, 0, spec.size[0] // step, spec.size[1] // step)
    numbers = np.broadcast_to(np.arange(len(corners))[:, None, None], corners.shape)
    triangle = rasterize(corners, numbers, blocks)[..., 0].round().astype(np.intp)
    shares = rasterize(corners, np.broadcast_to(np.eye(3, 2), corners.shape), blocks)
    shares = np.dstack([shares, 1 - shares.sum(2)])
    shares[triangle < 0] = 1, 0, 0
    points = np.where(triangle[..., None] < 0, -1, _SKIN_TRIANGLES[triangle.clip(0)])
    return points.transpose(2, 0, 1).copy(), shares.transpose(2, 0, 1).copy()


class SkinChart(Chart):
    """The face template, which follows the mesh through speech and blinks."""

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
        in_frame = self._in_frame[_SKIN_TRIANGLES] / step
        depth = self.face.mesh[_SKIN_TRIANGLES[_RING_TRIANGLES:], 2].sum(1)
        far_to_near = np.concatenate([np.arange(_RING_TRIANGLES), _RING_TRIANGLES + np.argsort(-depth)])
        shown = far_to_near[signed_areas(in_frame[far_to_near]) > 0]
        return rasterize(in_frame[shown], _in_chart(self.spec)[shown], rect)


def blank_source(spec: ChartSpec) -> Pixels:
    return np.zeros((spec.size[1] // SOURCE_STEP, spec.size[0] // SOURCE_STEP, 3), np.uint8)


def place_chart(spec: ChartSpec, face: Face) -> Chart:
    return (SkinChart if spec.anchor == "skin" else PanelChart)(spec, face)
