"""Replaces hair that would stick out of a hat with the background round it."""

import cv2
import numpy as np

from dmf_core.charts import Chart, ShellChart
from dmf_core.compositing import Patch
from dmf_core.frame import Rect
from dmf_core.interfaces import Sighting
from dmf_plugins.image_control.window import corners_of, moved
from dmf_plugins.seating.depth import lining_behind, ramp, shares_at
from dmf_plugins.seating.grid import Grid
from dmf_plugins.seating.hairdo import head_matte

CENTRE, SPAN, SIDE, ROWS = (0.0, 0.0, 0.4), 3.2, 96, 64  # the upper rows of a levelled square round the head
HAIR = (0.15, 0.5)  # of the matte
WISPS = 5  # cells; strands that no matte holds lie within a square of this side
SLOPE = 1.0  # at which hair falls away beyond the brim


def plate_for(sighting: Sighting, chart: Chart, paint: Patch) -> Patch | None:
    frame, face = sighting.frame, sighting.face
    assert face.mattes
    cells = Grid(face.pose.square(CENTRE, SPAN, SIDE), (SIDE, ROWS))
    hat = cells.patch(paint)[..., 3] > 128
    outside = hat
    if isinstance(chart, ShellChart):
        outside = hat & (shares_at(lining_behind(chart), cells.chart_points(chart), 0) < 0.5)
    hair = ramp(cells.sample(head_matte(face.mattes), face.mattes.to_frame), HAIR)
    above = _above(outside)
    sticking_out = hair * above * ~hat
    if not sticking_out.any():
        return None
    wisps = cv2.getStructuringElement(cv2.MORPH_ELLIPSE, (WISPS, WISPS))
    nearby = ramp(cv2.GaussianBlur(sticking_out, (0, 0), 2), (0.015, 0.07))
    opacity = nearby * above
    person = np.maximum(hair, ramp(cells.matte(face.mattes, "person"), HAIR))
    filmed = cells.sample(np.ones((1, 1), np.float32), np.array([[frame.width, 0, 0], [0, frame.height, 0]], float), cv2.INTER_NEAREST)
    background = (1 - np.maximum(cv2.dilate(person, wisps), nearby)) * filmed
    colours = _filled(frame.view(cells.to_frame, cells.size), background)
    plate = cv2.convertScaleAbs(np.dstack([colours, 255 * opacity]))
    left, top, width, height = cv2.boundingRect(plate[..., 3].copy())
    rect = Rect.around(moved(corners_of(width + 2, height + 2) + (left - 1, top - 1), cells.to_frame))
    rect = rect.within(frame.width, frame.height)
    return None if rect.empty else Patch(rect, Grid.over(rect).sample(plate, cells.to_frame))


def _above(hat: np.ndarray) -> np.ndarray:
    """1 above the hat's lower edge, and above lines that fall away from both its ends."""
    rows, columns = np.arange(len(hat), dtype=np.float32)[:, None], np.arange(hat.shape[1])
    if not (covered := np.flatnonzero(hat.any(0))).size:
        return np.zeros(hat.shape, np.float32)
    edge = np.interp(columns, covered, (hat * rows).max(0)[covered])
    edge += SLOPE * np.abs(columns - columns.clip(covered[0], covered[-1]))
    return (edge - rows).clip(0, 1).astype(np.float32)


def _filled(pixels: np.ndarray, known: np.ndarray) -> np.ndarray:
    """Push-pull (Gortler and others, 1996): each hole takes its colour from the finest level that has one."""
    levels = [cv2.multiply(cv2.cvtColor(pixels, cv2.COLOR_RGB2RGBA), cv2.merge([known] * 4), dtype=cv2.CV_32F)]
    while min(levels[-1].shape[:2]) > 2:
        levels.append(cv2.pyrDown(levels[-1]))
    colours = levels.pop()
    for level in reversed(levels):
        colours = cv2.scaleAdd(cv2.pyrUp(colours, dstsize=level.shape[1::-1]), 0.05, level)
    return colours[..., :3] * 255 / (colours[..., 3:] + 1e-12)
