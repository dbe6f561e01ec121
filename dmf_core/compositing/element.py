"""An element is a layer resampled for one frame, ready to be blended."""

from dataclasses import replace
from typing import NamedTuple

import cv2
import numpy as np

from dmf_core.charts import Atlas, Chart
from dmf_core.compositing.displacement import sample_spacing
from dmf_core.compositing.sprite import Part, Sprite
from dmf_core.frame import Frame, Rect, enlarged, fade

SMOOTH_SAMPLES = 2  # along a chart pixel; a tint that is magnified further is sampled coarsely and enlarged
SHADOW_SAMPLES = 0.5  # beside a shell, the tint is a soft shadow


class Patch(NamedTuple):
    """A part of a sprite, with a value for each pixel of the rectangle of the frame that it reaches."""

    rect: Rect
    values: np.ndarray
    blank: int = 0


class Element(NamedTuple):
    paint: Patch | None = None
    tint: Patch | None = None
    displacement: Patch | None = None  # covers the others, and may have one value for each block of pixels
    retouch: Patch | None = None
    matte: Patch | None = None  # covers the others and confines them
    subject: Patch | None = None  # the matte of what the displacement moves, in the same rectangle
    plate: Patch | None = None  # RGBA: background that takes the place of hair which a hat tucks away

    @property
    def rect(self) -> Rect | None:
        return Rect.around(np.array(rects)) if (rects := [part.rect for part in self if part]) else None


def place(frame: Frame, atlas: Atlas, sprite: Sprite) -> Element:
    carried = {chart: Sprite() for chart in atlas.charts}
    carried[atlas.anchor] = replace(sprite, paint=None)
    carried[atlas.paint] = replace(carried[atlas.paint], paint=sprite.paint)
    matte = _matte(frame, atlas.anchor, sprite)
    bounds = matte.rect if matte else Rect(0, 0, frame.width, frame.height)
    placed = {chart: _place(bounds, chart, parts) for chart, parts in carried.items()}
    return Element(placed[atlas.paint][0], *placed[atlas.anchor][1:])._replace(matte=matte)


def _matte(frame: Frame, chart: Chart, sprite: Sprite) -> Patch | None:
    """Cut down to where it is not zero, which is all that the other parts need cover."""
    if not (chart.spec.matte and chart.face.mattes and (drawn := [p.blocks for p in sprite.parts if p])):
        return None
    if (rect := chart.reach(np.any(drawn, 0)).within(frame.width, frame.height)).empty:
        return None
    values = cv2.convertScaleAbs(chart.face.mattes.over(chart.spec.matte, rect), alpha=255)
    x, y, width, height = cv2.boundingRect(values)
    kept = Rect(rect.left + x, rect.top + y, rect.left + x + max(width, 1), rect.top + y + max(height, 1))
    return Patch(kept, values[kept.relative_to(rect).slices])


def _place(bounds: Rect, chart: Chart, sprite: Sprite) -> list[Patch | None]:
    reaches = [chart.reach(part.blocks) & bounds if part else None for part in sprite.parts]
    if not (visible := [rect for rect in reaches if rect and not rect.empty]):
        return [None] * len(reaches)
    whole = Rect.around(np.array(visible))
    points, rim = chart.quick_points(whole)
    chart.placed = whole, points
    samples = SHADOW_SAMPLES if chart.spec.shell else SMOOTH_SAMPLES

    def placed(part: Part | None, rect: Rect | None) -> Patch | None:
        if not part or not rect or rect.empty:
            return None
        is_warp, is_paint = part is sprite.displacement, part is sprite.paint
        step = 1 if is_paint else max(1, int(chart.magnification / samples))
        rect, step = (whole, sample_spacing(chart.face)) if is_warp else (rect, step)
        within = Rect(*(edge * chart.fineness for edge in rect.relative_to(whole)))
        first = min(step // 2, rect.width - 1, rect.height - 1)
        values = chart.to_frame(
            part.values, points[within.slices][first::step, first::step], part.blank, is_paint
        )
        if not is_warp:
            values = enlarged(values, step, rect.width, rect.height)
            if rim and not (strip := rim.reach(rect)).empty:
                fade(values[strip.relative_to(rect).slices], part.blank, rim.over(strip))
        return Patch(rect, values, part.blank)

    return list(map(placed, sprite.parts, reaches))
