"""Puts a layer on a frame, at the frame's own resolution. Pixels that it does not reach stay exact."""

from typing import NamedTuple

import cv2
import numpy as np

from dmf_core.charts import Chart
from dmf_core.face import Face
from dmf_core.frame import Frame, Pixels, Rect
from dmf_core.layer import SHIFT_UNIT, Layer
from dmf_core.occlusion import Occlusion
from dmf_core.resample import pixel_centres, read_around, sample, shrink
from dmf_core.resizing import halved
from dmf_core.shell import Shell
from dmf_core.sprite import BLOCK, Part, Sprite

SEAM_BLUR = 0.02  # face widths; a turned cheek hides part of the skin chart, which would tear a warp
SHIFT_DETAIL = 100  # samples of a warp in a face width; it is smooth
SHELL_DETAIL = 220  # pixels in a face width, below which a shell is sampled twice as finely


class _Placed(NamedTuple):
    """A part of a sprite, with a value for each pixel of the rectangle of the frame that it reaches."""

    rect: Rect
    values: np.ndarray
    blank: int = 0


def composite(frame: Frame, chart: Chart, layer: Layer) -> None:
    sprite = Sprite.of(layer)
    paste(frame, chart, sprite.enlarged() if is_magnified(chart) else sprite)


def is_magnified(chart: Chart) -> bool:
    """Whether `paste` wants an enlarged sprite."""
    return chart.shell.magnification > 1.5 if chart.shell else chart.magnification > 1


def paste(frame: Frame, chart: Chart, sprite: Sprite) -> None:
    paint, tint, shift = _from_anchor(frame, chart, Sprite(tint=sprite.tint) if chart.shell else sprite)
    if chart.shell and sprite.paint:
        paint = _from_shell(frame, chart.shell, sprite.paint)
    _put(frame, chart.face, paint, tint, shift)


def composite_flat(frame: Frame, rect: Rect, face: Face, layer: Layer) -> None:
    """Composite a layer that already has one pixel for each of the rectangle's."""
    sprite = Sprite.of(layer)
    parts = sprite.paint, sprite.tint, sprite.shift
    _put(frame, face, *(_Placed(rect, part.values, part.blank) if part else None for part in parts))


def _from_anchor(frame: Frame, chart: Chart, sprite: Sprite) -> list[_Placed | None]:
    """Paint, tint and shift. The shift covers the other two."""
    parts, block_centres = (sprite.paint, sprite.tint, sprite.shift), chart.frame_points(BLOCK)
    margin = 2 + BLOCK * chart.magnification * chart.stretch / 2
    reaches = [
        Rect.around(block_centres[part.blocks], margin).within(frame.width, frame.height) if part else None
        for part in parts
    ]
    if not (visible := [rect for rect in reaches if rect and not rect.empty]):
        return [None] * len(parts)
    whole = Rect.around(np.array(visible))
    points, rim = chart.quick_points(whole)

    def placed(part: Part | None, rect: Rect | None) -> _Placed | None:
        if not part or not rect or rect.empty:
            return None
        rect, step = (whole, _shift_step(chart.face)) if part is sprite.shift else (rect, 1)
        density = part.values.shape[1] / chart.spec.size[0]
        values, scale = shrink(part.values, 1 / chart.magnification)
        places = points[rect.relative_to(whole).slices][step // 2 :: step, step // 2 :: step]
        cubic = part is sprite.paint and density == 1
        values = sample(values, places if places.size else points, part.blank, cubic, scale * density)
        if rim and part is not sprite.shift:
            _fade(values, rect, part.blank, rim)
        return _Placed(rect, values, part.blank)

    return list(map(placed, parts, reaches))


def _from_shell(frame: Frame, shell: Shell, paint: Part) -> _Placed | None:
    if (rect := shell.reach.within(frame.width, frame.height)).empty:
        return None
    # Where a shell turns away its chart is squeezed, and one sample for a pixel would give jagged outlines.
    fineness, density = 2 if shell.face_width < SHELL_DETAIL else 1, paint.values.shape[1] / shell.size[0]
    values, scale = shrink(paint.values, 0.75 * density / shell.magnification / fineness)
    values = sample(values, shell.chart_points(rect, fineness), 0, scale=scale * density)
    return _Placed(rect, values if fineness == 1 else halved(values))


def _put(
    frame: Frame, face: Face, paint: _Placed | None, tint: _Placed | None, shift: _Placed | None
) -> None:
    if not (rects := [part.rect for part in (paint, tint, shift) if part]):
        return
    whole = Rect.around(np.array(rects))
    pixels: np.ndarray = _warped(frame, whole, face, shift.values) if shift else frame.read(whole)
    depth, cover = cv2.CV_8U, None
    if tint and tint.values.dtype != np.uint8:
        pixels, depth = pixels.astype(np.float32), cv2.CV_32F

    def under(part: _Placed) -> np.ndarray:
        return pixels[part.rect.relative_to(whole).slices]

    if paint:  # before the tint, which could otherwise brighten past white
        opacity = cv2.extractChannel(paint.values, 3)
        alpha = cv2.cvtColor(opacity, cv2.COLOR_GRAY2RGB)
        cv2.multiply(under(paint), cv2.bitwise_not(alpha), under(paint), 1 / 255, depth)
    if tint:
        factors = cv2.cvtColor(tint.values, cv2.COLOR_RGBA2RGB)
        cv2.multiply(under(tint), factors, under(tint), 1 / tint.blank, depth)
    if paint:
        # Cubic interpolation overshoots at edges, which would show as a halo.
        colour = cv2.min(cv2.cvtColor(paint.values, cv2.COLOR_RGBA2RGB), alpha)
        cv2.add(under(paint), colour, under(paint), dtype=depth)
        cover = np.zeros(pixels.shape[:2], np.float32)
        np.divide(opacity, np.float32(255), out=cover[paint.rect.relative_to(whole).slices])
    frame.write(
        whole, np.asarray(pixels if depth == cv2.CV_8U else cv2.convertScaleAbs(pixels), np.uint8), cover
    )


def _fade(values: np.ndarray, rect: Rect, blank: int, rim: Occlusion) -> None:
    if not (part := rim.reach(rect)).empty:
        strip, hidden = values[part.relative_to(rect).slices], rim.over(part)
        strip[:] = cv2.blendLinear(strip, np.full_like(strip, blank), 1 - hidden, hidden)


def _shift_step(face: Face) -> int:
    return 2 * int(face.pose.scale / SHIFT_DETAIL / 2) + 1  # odd, so that a sample lies mid-block


def _warped(frame: Frame, rect: Rect, face: Face, shift: np.ndarray) -> Pixels:
    """`shift` has a value for each pixel, or for each block of them."""
    step = 1 if shift.shape[:2] == (rect.height, rect.width) else _shift_step(face)
    side = 2 * round(SEAM_BLUR * face.pose.scale / step) + 1
    smooth = cv2.blur(cv2.blur(shift, (side, side)), (side, side))
    moves = cv2.transform(smooth, face.pose.screen_axes * SHIFT_UNIT)
    farthest = cv2.norm(moves, cv2.NORM_INF)
    pixels, origin = read_around(frame, np.reshape(rect, (2, 2)) + np.array([[-farthest], [farthest]]))
    if step > 1:
        padded = cv2.copyMakeBorder(moves, 0, 1, 0, 1, cv2.BORDER_REPLICATE)
        moves = cv2.resize(padded, None, fx=step, fy=step)[: rect.height, : rect.width]
    points = pixel_centres(rect.relative_to(Rect(int(origin[0]), int(origin[1]), 0, 0)))
    return sample(pixels, cv2.add(points, moves), cubic=True)
