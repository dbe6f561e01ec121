"""Puts a layer on a frame, at the frame's own resolution. Pixels that it does not reach stay exact."""

from typing import NamedTuple

import cv2
import numpy as np

from dmf_core.charts import SOURCE_STEP, Chart
from dmf_core.face import Face
from dmf_core.frame import Frame, Pixels, Rect
from dmf_core.layer import ALPHA, SHIFT, SHIFT_UNIT, TINT, Layer
from dmf_core.resample import pixel_centres, read_around, sample, shrink

SEAM_BLUR = 0.02  # face widths; a turned cheek hides part of the skin chart, which would tear a warp


class _Parts(NamedTuple):
    """A layer's channels in the groups that OpenCV resamples fastest; None where a group is all zero."""

    paint: np.ndarray | None  # colour and alpha
    tint: np.ndarray | None
    shift: np.ndarray | None

    @classmethod
    def of(cls, layer: Layer) -> "_Parts":
        planes = cv2.split(layer)
        groups = (planes[: ALPHA.stop], planes[TINT], planes[SHIFT])
        return cls(*(cv2.merge(group) if any(map(cv2.hasNonZero, group)) else None for group in groups))


def composite(frame: Frame, chart: Chart, layer: Layer) -> None:
    parts = _Parts.of(layer)
    rect = _reach(chart, parts).within(frame.width, frame.height)
    if rect.empty:
        return
    points = chart.chart_points(rect)

    def in_frame(part: np.ndarray | None) -> np.ndarray | None:
        if part is None:
            return None
        small, scale = shrink(part, 1 / chart.magnification)
        return sample(
            small, points if scale == 1 else points * scale, cv2.BORDER_CONSTANT, part is parts.paint
        )

    _put(frame, rect, chart.face, _Parts(*map(in_frame, parts)))


def composite_flat(frame: Frame, rect: Rect, face: Face, layer: Layer) -> None:
    """Composite a layer that already has one pixel for each of the rectangle's."""
    _put(frame, rect, face, _Parts.of(layer))


def _reach(chart: Chart, parts: _Parts) -> Rect:
    """The rectangle of the frame that holds all that is drawn."""
    drawn = [np.abs(part) @ np.ones(part.shape[2], np.float32) for part in parts if part is not None]
    if not drawn:
        return Rect(0, 0, 0, 0)
    blocks = cv2.resize(
        np.sum(drawn, 0), None, fx=1 / SOURCE_STEP, fy=1 / SOURCE_STEP, interpolation=cv2.INTER_AREA
    )
    mask = (blocks > 0).view(np.uint8)
    extremes = [cv2.minMaxLoc(axis, mask)[:2] for axis in cv2.split(chart.source_points)]
    return Rect.around(np.transpose(extremes), margin=2 + 4 * chart.magnification)


def _put(frame: Frame, rect: Rect, face: Face, parts: _Parts) -> None:
    pixels: np.ndarray = frame.read(rect) if parts.shift is None else _warped(frame, rect, face, parts.shift)
    if parts.tint is not None:
        pixels = cv2.multiply(pixels, parts.tint + 1, dtype=cv2.CV_32F)
    cover = None
    if parts.paint is not None:
        # Cubic interpolation overshoots at edges, which would show as a halo.
        cover = np.clip(cv2.extractChannel(parts.paint, 3), 0, 1)
        alpha = cv2.cvtColor(cover, cv2.COLOR_GRAY2RGB)
        colour = cv2.min(cv2.cvtColor(parts.paint, cv2.COLOR_RGBA2RGB), alpha).clip(min=0)
        pixels = cv2.scaleAdd(colour, 255, cv2.multiply(pixels, 1 - alpha, dtype=cv2.CV_32F))
    frame.write(rect, np.asarray(cv2.convertScaleAbs(pixels), np.uint8), cover)


def _warped(frame: Frame, rect: Rect, face: Face, shift: np.ndarray) -> Pixels:
    side = 2 * round(SEAM_BLUR * face.pose.scale) + 1
    smooth = cv2.blur(cv2.blur(shift, (side, side)), (side, side))
    points = pixel_centres(rect) + cv2.transform(smooth, face.pose.screen_axes * SHIFT_UNIT)
    farthest = float(np.abs(smooth).max()) * 1.5 * SHIFT_UNIT * face.pose.scale
    pixels, origin = read_around(frame, np.reshape(rect, (2, 2)) + np.array([[-farthest], [farthest]]))
    return sample(pixels, points - origin, cubic=True)
