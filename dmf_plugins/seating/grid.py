"""A small raster over part of a frame, into which mattes, paint and charts are resampled."""

from collections.abc import Iterator
from typing import NamedTuple

import cv2
import numpy as np

from dmf_core.charts import OUTSIDE, Chart
from dmf_core.compositing import Patch
from dmf_core.face import Face, MatteName, Mattes
from dmf_core.frame import Rect
from dmf_plugins.image_control.window import fill, moved

CELLS = 40  # in a face width; enough to find where work is needed
CELLS_FOR_A_RECT = 200  # cost as much as asking for one more rectangle of a matte


class Grid(NamedTuple):
    to_frame: np.ndarray  # 2x3
    size: tuple[int, int]

    @classmethod
    def over(cls, rect: Rect, step: int = 1) -> "Grid":
        """With a cell for each `step` x `step` pixels."""
        to_frame = np.array([[step, 0, rect.left], [0, step, rect.top]], float)
        return cls(to_frame, (-(-rect.width // step), -(-rect.height // step)))

    def sample(
        self, values: np.ndarray, to_frame: np.ndarray, how: int = cv2.INTER_LINEAR, outside: float = 0
    ) -> np.ndarray:
        """Values whose own pixels `to_frame` places."""
        from_frame = cv2.invertAffineTransform(to_frame)
        to_values = from_frame[:, :2] @ self.to_frame
        to_values[:, 2] += from_frame[:, 2] + to_values[:, :2].sum(1) / 2 - 0.5
        flags = how | cv2.WARP_INVERSE_MAP
        return cv2.warpAffine(values, to_values, self.size, flags=flags, borderValue=(outside,) * 4)

    def matte(self, mattes: Mattes, name: MatteName) -> np.ndarray:
        return self.sample(mattes.coarse(name), mattes.to_frame)

    def patch(self, patch: Patch) -> np.ndarray:
        return self.sample(patch.values, Grid.over(patch.rect).to_frame, cv2.INTER_NEAREST, patch.blank)

    def drawn(self, patch: Patch) -> np.ndarray:
        """255 where a patch changes anything, else 0."""
        return cv2.bitwise_not(cv2.inRange(self.patch(patch), (patch.blank,) * 4, (patch.blank,) * 4))

    def chart_points(self, chart: Chart) -> np.ndarray:
        rect, points = chart.placed
        to_frame = np.column_stack([np.eye(2) / chart.fineness, rect[:2]])
        return self.sample(points, to_frame, cv2.INTER_NEAREST, OUTSIDE)

    def face_area(self, face: Face) -> np.ndarray:
        """1 where the mesh is, else 0."""
        hull = cv2.convexHull(face.mesh[:, :2].astype(np.float32))[:, 0]
        return fill(np.zeros(self.size[::-1], np.uint8), moved(hull, cv2.invertAffineTransform(self.to_frame)), 1)


def cell_side(face: Face) -> int:
    return max(1, round(face.pose.scale / CELLS))


def rects_around(cells: np.ndarray, within: Rect, step: int) -> Iterator[Rect]:
    """A few rectangles, none overlapping, that hold the true cells of `Grid.over(within, step)`."""
    grown = cv2.dilate(cells.view(np.uint8), np.ones((3, 3), np.uint8))
    for left, top, right, bottom in _boxes(grown, 0, 0):
        corners = Rect(step * left, step * top, step * right, step * bottom).within(within.width, within.height)
        yield corners.relative_to(Rect(-within.left, -within.top, 0, 0))


def _boxes(cells: np.ndarray, left: int, top: int, halvings: int = 2) -> list[Rect]:
    """A box is halved where that saves more than another rectangle costs."""
    x, y, width, height = cv2.boundingRect(cells)
    if not width:
        return []
    cells, left, top = cells[y : y + height, x : x + width], left + x, top + y
    choices = [[Rect(left, top, left + width, top + height)]]
    if halvings and width * height > 2 * CELLS_FOR_A_RECT and min(width, height) > 1:
        across, down, rest = width // 2, height // 3 + 1, halvings - 1
        choices.append(_boxes(cells[:, :across], left, top, rest) + _boxes(cells[:, across:], left + across, top, rest))
        choices.append(_boxes(cells[:down], left, top, rest) + _boxes(cells[down:], left, top + down, rest))
    return min(choices, key=lambda boxes: sum(box.width * box.height + CELLS_FOR_A_RECT for box in boxes))
