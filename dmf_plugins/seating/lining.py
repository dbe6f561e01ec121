"""Puts the back of a hat behind the person, and leaves no gap between the two."""

import cv2
import numpy as np

from dmf_core.charts import Chart
from dmf_core.compositing import Patch
from dmf_core.face import Face, Mattes
from dmf_core.frame import HALF, ONE, PEAK, ZERO, fade, kernel
from dmf_plugins.seating.depth import cut_out, lining_behind, ramp, shares_at
from dmf_plugins.seating.grid import NEIGHBOURS, Grid, cell_side, overlap, rects_around, strength_of

WIDEST_GAP = 9  # cells
SOLID = (0.4, 0.9)  # of the person's matte; its faint edge would bring the old background as a halo
SPILL = 0.015  # face widths that blur may carry paint beyond its shell
WHOLE = 0.98  # of the hat's strength
_TINY = np.float32(1e-3)


def lining_masks(paint: Patch, chart: Chart, face: Face, mattes: Mattes) -> list[Patch]:
    """For each rectangle, the RGBA that belongs in a gap, and then the share of the paint that is hidden."""
    step = cell_side(face)
    cells = Grid.over(paint.rect, step)
    points, person, colours = cells.chart_points(chart), cells.matte(mattes, "person"), cells.patch(paint)
    behind, hole, alpha = lining_behind(chart), cut_out(chart), cv2.extractChannel(colours, 3)
    in_hole = shares_at(hole, points, 0) * (
        beside_face := 1 - cv2.erode(cells.face_area(face), NEIGHBOURS, iterations=2)
    )
    is_whole = alpha >= WHOLE * (opacity := strength_of(alpha))
    is_gap = (in_hole > 0) & (person < SOLID[1]) & ~is_whole
    is_hidden = (shares_at(behind, points, 0) > 0) & (person > SOLID[0] / 2) & (alpha > 0)
    if not (rects := rects_around(is_gap | is_hidden, paint.rect, step)):
        return []
    filling, masks = _spread(colours, in_hole * is_whole, beside_face * np.float32(opacity)), []
    for rect in rects:
        pixels, matte = Grid.over(rect), ramp(mattes.over("person", rect), SOLID)
        points = pixels.chart_points(chart)
        gap = pixels.sample(filling, cells.to_frame)
        fade(gap, 0, 1 - _soft(shares_at(hole, points, 0) * (1 - matte)))
        hidden = matte * _with_spill(behind, points, round(SPILL * face.pose.scale) + 1)
        masks += [Patch(rect, gap), Patch(rect, _soft(hidden))]
    return masks


def put_lining_behind(paint: Patch, masks: list[Patch]) -> None:
    for gap, hidden in zip(masks[::2], masks[1::2], strict=True):
        if (with_gap := overlap(paint, gap)) and (with_hidden := overlap(paint, hidden)):
            _line(*with_gap, with_hidden[1], with_hidden[1].shape[1])


@kernel
def _line(paint: np.ndarray, filling: np.ndarray, hidden: np.ndarray, width: int) -> None:
    """The filling makes up the opacity that the paint lacks."""
    for y in range(len(paint)):
        own, fill = paint[y], filling[y]
        for x in range(width):
            kept, wanted = ONE - hidden[y, x], np.float32(fill[4 * x + 3])
            lacking = wanted - np.float32(own[4 * x + 3])
            missing = (lacking if lacking > ZERO else ZERO) / (wanted + _TINY)
            for at in range(4 * x, 4 * x + 4):
                value = kept * np.float32(own[at]) + missing * np.float32(fill[at]) + HALF
                own[at] = np.int32(value if value < PEAK else PEAK)


def _spread(colours: np.ndarray, weights: np.ndarray, opacity: np.ndarray) -> np.ndarray:
    """The lining's colour, for as far as a gap may reach."""
    sums = cv2.multiply(colours, cv2.merge([weights] * 4), dtype=cv2.CV_32F)
    sums = cv2.blur(cv2.blur(sums, (WIDEST_GAP,) * 2), (WIDEST_GAP,) * 2)
    return cv2.multiply(sums, cv2.merge([opacity / (sums[..., 3] + 1e-2)] * 4), dtype=cv2.CV_8U)


def _with_spill(behind: np.ndarray, points: np.ndarray, reach: int) -> np.ndarray:
    """Paint just beyond the shell goes with the paint beside it."""
    in_front = shares_at(1 - behind, points, 0)
    nearby = cv2.dilate(in_front, np.ones((2 * reach + 1,) * 2, np.uint8))
    return 1 - np.where(points[..., 0] < 0, nearby, in_front)


def _soft(shares: np.ndarray) -> np.ndarray:
    """A shell's outlines are sampled once for each pixel here, and would show as stairs."""
    return cv2.GaussianBlur(shares, (3, 3), 0)
