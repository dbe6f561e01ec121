"""Puts the back of a hat behind the person, and leaves no gap between the two."""

import cv2
import numpy as np

from dmf_core.charts import Chart
from dmf_core.compositing import Patch
from dmf_core.face import Face, Mattes
from dmf_plugins.seating.depth import cut_out, lining_behind, ramp, shares_at
from dmf_plugins.seating.grid import Grid, cell_side, rects_around

WIDEST_GAP = 9  # cells
SOLID = (0.15, 0.9)  # of the person's matte; its faint edge would bring the old background as a halo
SPILL = 0.015  # face widths that blur may carry paint beyond its shell


def put_lining_behind(paint: Patch, chart: Chart, face: Face, mattes: Mattes) -> None:
    step = cell_side(face)
    cells = Grid.over(paint.rect, step)
    points, person, colours = cells.chart_points(chart), cells.matte(mattes, "person"), cells.patch(paint)
    behind = lining_behind(chart)
    hole, is_behind = cut_out(chart), shares_at(behind, points, 0) > 0
    beside_face = 1 - cells.face_area(face)
    in_gap = (shares_at(hole, points, 0) * beside_face > 0) & (person < 0.95) & (colours[..., 3] < 250)
    filling = _spread(colours, shares_at(hole, points, 0), beside_face)
    for rect in rects_around(in_gap | is_behind & (person > 0.1) & (colours[..., 3] > 0), paint.rect, step):
        pixels, values = Grid.over(rect), paint.values[rect.relative_to(paint.rect).slices]
        points, matte = pixels.chart_points(chart), ramp(mattes.over("person", rect), SOLID)
        clear = 1 - cv2.extractChannel(values, 3) / np.float32(255)
        added = shares_at(hole, points, 0) * clear * (1 - matte)
        kept = 1 - matte * _with_spill(behind, points, round(SPILL * face.pose.scale) + 1)
        values[:] = cv2.add(_scaled(values, kept), _scaled(pixels.sample(filling, cells.to_frame), added))


def _spread(colours: np.ndarray, lining: np.ndarray, allowed: np.ndarray) -> np.ndarray:
    """The lining's colour, opaque, for as far as a gap may reach."""
    weights = lining * (colours[..., 3] > 250)
    sums = cv2.multiply(colours, cv2.merge([weights] * 4), dtype=cv2.CV_32F)
    sums = cv2.blur(cv2.blur(sums, (WIDEST_GAP,) * 2), (WIDEST_GAP,) * 2)
    return _scaled(sums, 255 * allowed.astype(np.float32) / (sums[..., 3] + 1e-2))


def _with_spill(behind: np.ndarray, points: np.ndarray, reach: int) -> np.ndarray:
    """Paint just beyond the shell goes with the paint beside it."""
    in_front = shares_at(1 - behind, points, 0)
    nearby = cv2.dilate(in_front, np.ones((2 * reach + 1,) * 2, np.uint8))
    return 1 - np.where(points[..., 0] < 0, nearby, in_front)


def _scaled(colours: np.ndarray, factors: np.ndarray) -> np.ndarray:
    return cv2.multiply(colours, cv2.merge([factors] * 4), dtype=cv2.CV_8U)
