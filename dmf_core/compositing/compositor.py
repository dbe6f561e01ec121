"""Puts a layer on a frame, at the frame's own resolution. Pixels that it does not reach stay exact."""

from dataclasses import replace
from typing import NamedTuple

import cv2
import numpy as np

from dmf_core.charts import Atlas, Chart
from dmf_core.compositing.displacement import displaced, sample_spacing
from dmf_core.compositing.sprite import Part, Sprite
from dmf_core.face import Face
from dmf_core.frame import Frame, Rect
from dmf_core.layer import Layer
from dmf_core.light import TRUE_BLACK, lift_blacks
from dmf_core.occlusion import Occlusion


class _Placed(NamedTuple):
    """A part of a sprite, with a value for each pixel of the rectangle of the frame that it reaches."""

    rect: Rect
    values: np.ndarray
    blank: int = 0


def composite(frame: Frame, atlas: Atlas, layer: Layer, black_level: np.ndarray = TRUE_BLACK) -> None:
    sprite = Sprite.of(layer)
    paste(frame, atlas, sprite.enlarged() if atlas.paint.is_magnified else sprite, black_level)


def paste(frame: Frame, atlas: Atlas, sprite: Sprite, black_level: np.ndarray) -> None:
    carried = {chart: Sprite() for chart in atlas.charts}
    carried[atlas.anchor] = replace(sprite, paint=None)
    carried[atlas.paint] = replace(carried[atlas.paint], paint=sprite.paint)
    placed = {chart: _place(frame, chart, parts) for chart, parts in carried.items()}
    _blend(frame, atlas.anchor.face, black_level, placed[atlas.paint][0], *placed[atlas.anchor][1:])


def composite_flat(frame: Frame, rect: Rect, face: Face, layer: Layer, black_level: np.ndarray) -> None:
    """Composite a layer that already has one pixel for each of the rectangle's."""
    placed = [_Placed(rect, part.values, part.blank) if part else None for part in Sprite.of(layer).parts]
    _blend(frame, face, black_level, *placed)


def _place(frame: Frame, chart: Chart, sprite: Sprite) -> list[_Placed | None]:
    """Paint, tint and displacement. The displacement covers the other two."""
    reaches = [
        chart.reach(part.blocks).within(frame.width, frame.height) if part else None for part in sprite.parts
    ]
    if not (visible := [rect for rect in reaches if rect and not rect.empty]):
        return [None] * len(reaches)
    whole = Rect.around(np.array(visible))
    points, rim = chart.quick_points(whole)

    def placed(part: Part | None, rect: Rect | None) -> _Placed | None:
        if not part or not rect or rect.empty:
            return None
        rect, step = (whole, sample_spacing(chart.face)) if part is sprite.displacement else (rect, 1)
        within = Rect(*(edge * chart.fineness for edge in rect.relative_to(whole)))
        places = points[within.slices][step // 2 :: step, step // 2 :: step]
        values = chart.to_frame(
            part.values, places if places.size else points, part.blank, part is sprite.paint
        )
        if rim and part is not sprite.displacement:
            _fade(values, rect, part.blank, rim)
        return _Placed(rect, values, part.blank)

    return list(map(placed, sprite.parts, reaches))


def _blend(
    frame: Frame,
    face: Face,
    black_level: np.ndarray,
    paint: _Placed | None,
    tint: _Placed | None,
    displacement: _Placed | None,
) -> None:
    if not (rects := [part.rect for part in (paint, tint, displacement) if part]):
        return
    whole = Rect.around(np.array(rects))
    pixels: np.ndarray = (
        displaced(frame, whole, face, displacement.values) if displacement else frame.read(whole)
    )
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
        cv2.add(under(paint), lift_blacks(colour, alpha, black_level), under(paint), dtype=depth)
        cover = np.zeros(pixels.shape[:2], np.float32)
        np.divide(opacity, np.float32(255), out=cover[paint.rect.relative_to(whole).slices])
    frame.write(
        whole, np.asarray(pixels if depth == cv2.CV_8U else cv2.convertScaleAbs(pixels), np.uint8), cover
    )


def _fade(values: np.ndarray, rect: Rect, blank: int, rim: Occlusion) -> None:
    if not (part := rim.reach(rect)).empty:
        strip, hidden = values[part.relative_to(rect).slices], rim.over(part)
        strip[:] = cv2.blendLinear(strip, np.full_like(strip, blank), 1 - hidden, hidden)
