"""Replaces hair that would stick out of a hat with the background round it."""

import cv2
import numpy as np

from dmf_core.charts import Chart, ShellChart
from dmf_core.compositing import Patch
from dmf_core.face import Face, Mattes
from dmf_core.frame import Frame, Rect
from dmf_plugins.image_control.window import corners_of, moved
from dmf_plugins.mattes.segmenter import window_mattes
from dmf_plugins.seating.depth import lining_behind, ramp, shares_at
from dmf_plugins.seating.grid import NEIGHBOURS, Grid, strength_of
from dmf_plugins.seating.hairdo import head_matte

CENTRE, SPAN, SIDE, ROWS = (0.0, 0.0, 0.4), 3.2, 96, 64  # the upper rows of a levelled square round the head
HAIR = (0.15, 0.5)  # of a matte
# No matte holds the outer strands, so more is replaced: a blur in cells, and shares after it.
WISPS, NEAR_HAIR = 2.5, (0.015, 0.07)
COARSER = 0.05  # the weight of each coarser level in filling
SLOPE = 1.0  # at which hair falls away beyond the brim
ENOUGH_BACKGROUND = (0.02, 0.06)  # shares of the cells

_CLEARANCE = cv2.getStructuringElement(cv2.MORPH_ELLIPSE, (5, 5))


def plates_for(paint: Patch, chart: Chart, frame: Frame, face: Face, mattes: Mattes) -> list[Patch]:
    """One plate, or none if the hat covers the hair."""
    cells = Grid(face.pose.square(CENTRE, SPAN, SIDE), (SIDE, ROWS))
    alpha = cells.patch(paint)[..., 3]
    outside = hat = alpha > (opacity := strength_of(alpha)) / 2
    hair = ramp(cells.sample(head_matte(mattes), mattes.to_frame), HAIR)
    if isinstance(chart, ShellChart):
        outside = hat & (shares_at(lining_behind(chart), cells.chart_points(chart), 0) < 0.5)
    above = _above(outside) * (1 - cells.face_area(face))
    tucked = ramp(cv2.GaussianBlur(hair * above * ~hat, (0, 0), WISPS), NEAR_HAIR)
    if not tucked.any():
        return []
    window = window_mattes(frame, face).window  # which saves reading the frame again
    pixels, filmed = (cells.sample(each, window.to_frame) for each in (window.pixels, window.filmed))
    filmed = cv2.erode(filmed, NEIGHBOURS)
    person = cv2.dilate(np.maximum(hair, ramp(cells.matte(mattes, "person"), HAIR)), _CLEARANCE)
    background = (1 - np.maximum(person, tucked)) * filmed
    opacities = tucked * above * opacity * ramp(background.mean(keepdims=True), ENOUGH_BACKGROUND)
    plate = cv2.convertScaleAbs(np.dstack([_filled(pixels, background), opacities]))
    left, top, width, height = cv2.boundingRect(cv2.extractChannel(plate, 3))
    rect = Rect.around(moved(corners_of(width + 2, height + 2) + np.array([left, top]) - 1, cells.to_frame))
    rect = rect.within(frame.width, frame.height)
    return [Patch(rect, Grid.over(rect).sample(plate, cells.to_frame))] if width and not rect.empty else []


def _above(hat: np.ndarray) -> np.ndarray:
    """1 above the hat's lower edge, and above lines that fall away from both its ends."""
    rows, columns = np.arange(len(hat), dtype=np.float32)[:, None], np.arange(hat.shape[1])
    if not (covered := np.flatnonzero(hat.any(0))).size:
        return np.zeros(hat.shape, np.float32)
    # A strap or a tassel hangs below the hat's body, and what lies between the two must stay.
    body = hat & ~np.logical_or.accumulate(np.logical_or.accumulate(hat) & ~hat)
    edge = np.interp(columns, covered, (body * rows).max(0)[covered])
    edge += SLOPE * np.abs(columns - columns.clip(covered[0], covered[-1]))
    return (edge - rows).clip(0, 1).astype(np.float32)


def _filled(pixels: np.ndarray, known: np.ndarray) -> np.ndarray:
    """Push-pull (Gortler and others, 1996): each hole takes its colour from the finest level that has one."""
    levels = [cv2.cvtColor(pixels, cv2.COLOR_RGB2RGBA) * known[..., None]]
    while min(levels[-1].shape[:2]) > 2:
        levels.append(cv2.pyrDown(levels[-1]))
    colours = levels.pop()
    for level in reversed(levels):
        colours = cv2.scaleAdd(cv2.pyrUp(colours, dstsize=level.shape[1::-1]), COARSER, level)
    return colours[..., :3] * 255 / (colours[..., 3:] + 1e-12)
