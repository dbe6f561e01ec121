"""A small raster over part of a frame, into which mattes, paint and charts are resampled."""

from typing import NamedTuple

import cv2
import numpy as np

from dmf_core.charts import OUTSIDE, Chart
from dmf_core.compositing import Patch
from dmf_core.face import Face, MatteName, Mattes
from dmf_core.frame import Rect
from dmf_plugins.image_control.window import fill, moved

NEIGHBOURS = np.ones((3, 3), np.uint8)
CELLS = 40  # in a face width; enough to find where work is needed
MARGIN = 2  # cells
CELLS_FOR_A_RECT = 300  # cost as much as asking for one more rectangle of a matte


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
        left, top = self.to_frame[:, 2].astype(int).tolist()
        own, step = Rect(left, top, left + self.size[0], top + self.size[1]), chart.fineness
        if (self.to_frame == Grid.over(own).to_frame).all() and own & rect == own:  # nothing to resample
            return points[step // 2 :: step, step // 2 :: step][own.relative_to(rect).slices]
        to_frame = np.column_stack([np.eye(2) / chart.fineness, rect[:2]])
        return self.sample(points, to_frame, cv2.INTER_NEAREST, OUTSIDE)

    def face_area(self, face: Face) -> np.ndarray:
        """1 where the mesh is, else 0."""
        hull = cv2.convexHull(face.mesh[:, :2].astype(np.float32))[:, 0]
        return fill(
            np.zeros(self.size[::-1], np.uint8), moved(hull, cv2.invertAffineTransform(self.to_frame)), 1
        )


def cell_side(face: Face) -> int:
    return max(1, round(face.pose.scale / CELLS))


def strength_of(alpha: np.ndarray) -> float:
    """The opacity of a prop's body, which is under 255 while it fades."""
    return float(np.median(alpha[alpha >= alpha.max() / 2]))


def overlap(first: Patch, second: Patch) -> tuple[np.ndarray, np.ndarray] | None:
    """Views of both, where they meet."""
    one, other = first.rect, second.rect
    if (both := one & other).empty:
        return None
    return first.values[both.relative_to(one).slices], second.values[both.relative_to(other).slices]


def rects_around(cells: np.ndarray, within: Rect, step: int) -> list[Rect]:
    """Rectangles that hold the true cells of `Grid.over(within, step)`, with a margin. None overlap.

    What lies on a head is apt to be an arch, so they may be its top and its two sides.
    """
    if not cells.any():
        return []
    grown = cv2.dilate(cells.view(np.uint8), NEIGHBOURS, iterations=MARGIN)
    height, width = grown.shape

    def boxes(*parts: Rect) -> list[Rect]:
        found = ((p, cv2.boundingRect(grown[p.slices])) for p in parts if not p.empty)
        return [Rect(p.left + x, p.top + y, p.left + x + w, p.top + y + h) for p, (x, y, w, h) in found if w]

    def sides(top: int) -> list[Rect]:
        return boxes(Rect(0, top, width // 2, height), Rect(width // 2, top, width, height))

    ways = (
        boxes(Rect(0, 0, width, height)),
        sides(0),
        boxes(Rect(0, 0, width, height // 3)) + sides(height // 3),
    )
    cheapest = min(ways, key=lambda way: sum(box.width * box.height + CELLS_FOR_A_RECT for box in way))
    enlarged = (Rect(*(step * edge for edge in box)).within(within.width, within.height) for box in cheapest)
    return [box.relative_to(Rect(-within.left, -within.top, 0, 0)) for box in enlarged]
