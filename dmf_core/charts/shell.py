"""A loose, curved surface round a prop. Paint that is drawn on it holds still as the head turns."""

from functools import cached_property, lru_cache

import cv2
import numpy as np

from dmf_core.charts.chart import Chart
from dmf_core.charts.raster import far_to_near, rasterize_mesh
from dmf_core.effects.manifest import ChartSpec, ShellSpec
from dmf_core.face import Face
from dmf_core.frame import Rect, halved, remap, shrink
from dmf_core.occlusion import Occlusion

SHELL_DETAIL = 220  # pixels in a face width, below which a shell is sampled twice as finely
SPARE_DENSITY, ENOUGH_DENSITY = 1.5, 300  # a shell has chart pixels to spare along outlines
_INSET = 1  # chart pixels; beyond the chart all is clear, which would show where a closed shell meets itself
_NEAR = 0.03  # face widths; what lies no further behind the nearest surface is that surface


class ShellChart(Chart):
    """A chart spread over `spec.shell`."""

    def __init__(self, spec: ChartSpec, face: Face) -> None:
        assert spec.shell
        super().__init__(spec, face)
        self._shell, self._grid = spec.shell, face.pose.place(_grid_of(spec.shell))
        # Where a shell turns away its chart is squeezed, and one sample a pixel would give jagged outlines.
        self.fineness = 2 if face.pose.scale < SHELL_DETAIL else 1

    @property
    def depth(self) -> float:
        depths = _grid_of(self._shell)[..., 2]
        return float(depths.min() + depths.max()) / 2

    @property
    def magnification(self) -> float:
        return self.face.pose.scale / _density_of(self._shell, self.spec.size)

    @property
    def is_magnified(self) -> bool:
        return self.magnification > 1.5

    @property
    def density(self) -> float:
        return max(super().density, min(SPARE_DENSITY * super().density, ENOUGH_DENSITY))

    def reach(self, blocks: np.ndarray | None = None) -> Rect:
        """A shell fits its prop, so all of it counts."""
        return Rect.around(self._grid[..., :2], 1)

    def frame_points(self, step: int = 1) -> np.ndarray:
        return self._places[step // 2 :: step, step // 2 :: step, :2]

    def chart_points(self, rect: Rect, fineness: int = 1) -> np.ndarray:
        return self._drawn(_in_chart(*self._grid.shape[:2], self.spec.size), rect, fineness)

    def quick_points(self, rect: Rect) -> tuple[np.ndarray, Occlusion | None]:
        return self.chart_points(rect, self.fineness), None

    def to_frame(self, values: np.ndarray, points: np.ndarray, outside: int, sharp: bool) -> np.ndarray:
        enlargement = values.shape[1] / self.spec.size[0]
        values, scale = shrink(values, 0.75 * enlargement / self.magnification / self.fineness)
        values = remap(values, points, outside, scale=scale * enlargement)
        return values if self.fineness == 1 else halved(values)

    def seen_areas(self) -> np.ndarray:
        """How much of each chart pixel shows: 1 if it faces the camera, 0 if it is hidden."""
        rect = self.reach()
        nearest = self._drawn(self._grid.reshape(-1, 3)[:, [2, 2]], rect)[..., 0]
        nearest = cv2.dilate(nearest, np.ones((3, 3), np.uint8))  # so that outlines count as seen
        in_front = (
            self._places[..., 2] - remap(nearest, self.frame_points() - rect[:2])
            < _NEAR * self.face.pose.scale
        )
        down, across = np.gradient(self.frame_points(), axis=(0, 1))
        areas = np.maximum(across[..., 0] * down[..., 1] - across[..., 1] * down[..., 0], 0) * in_front
        return cv2.GaussianBlur(areas, (5, 5), 1) / self.magnification**2

    @cached_property
    def _places(self) -> np.ndarray:
        rows, columns = (
            _spread(len(self._grid), self.spec.size[1]),
            _spread(self._grid.shape[1], self.spec.size[0]),
        )
        return np.dstack([rows @ self._grid[..., axis] @ columns.T for axis in range(3)]).astype(np.float32)

    def _drawn(self, values: np.ndarray, rect: Rect, fineness: int = 1) -> np.ndarray:
        """The points' values on the nearest surface that faces the camera."""
        points, finer = self._grid.reshape(-1, 3) * fineness, Rect(*(edge * fineness for edge in rect))
        triangles = far_to_near(_triangles(*self._grid.shape[:2]), points)
        return rasterize_mesh(points, values, triangles, finer)


@lru_cache(64)
def _grid_of(spec: ShellSpec) -> np.ndarray:
    """Its points in head space: rows x columns x 3."""
    return np.array(spec.points())


@lru_cache(64)
def _density_of(spec: ShellSpec, size: tuple[int, int]) -> float:
    """Chart pixels in a face width, where they are fairly dense."""
    grid = _grid_of(spec)
    cells = np.linalg.norm(np.cross(np.diff(grid, axis=0)[:, 1:], np.diff(grid, axis=1)[1:]), axis=2)
    return float(np.sqrt(size[0] * size[1] / cells.size / max(np.quantile(cells, 0.25), 1e-6)))


@lru_cache(64)
def _triangles(rows: int, columns: int) -> np.ndarray:
    first = (np.arange(rows - 1)[:, None] * columns + np.arange(columns - 1)).reshape(-1, 1)
    return np.concatenate([first + np.array([0, 1, columns]), first + np.array([1, columns + 1, columns])])


@lru_cache(64)
def _in_chart(rows: int, columns: int, size: tuple[int, int]) -> np.ndarray:
    """Where each point lies."""
    axes = (np.linspace(_INSET, side - _INSET, n) for side, n in zip(size, (columns, rows), strict=True))
    return np.dstack(np.meshgrid(*axes)).reshape(-1, 2)


def _spread(nodes: int, pixels: int) -> np.ndarray:
    """The share of each evenly spaced node in each pixel."""
    places = np.clip((np.arange(pixels) + 0.5 - _INSET) / (pixels - 2 * _INSET), 0, 1) * (nodes - 1)
    return np.maximum(1 - np.abs(places[:, None] - np.arange(nodes)), 0)
