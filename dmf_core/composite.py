"""Puts a layer on a frame, at the frame's own resolution. Pixels that it does not reach stay exact."""

from collections.abc import Callable

import cv2
import numpy as np

from dmf_core.charts import Chart
from dmf_core.face import Face
from dmf_core.frame import Frame, Pixels, Rect
from dmf_core.layer import SHIFT_UNIT, Layer
from dmf_core.occlusion import Occlusion
from dmf_core.resample import pixel_centres, read_around, sample, shrink
from dmf_core.sprite import BLOCK, Part, Sprite

SEAM_BLUR = 0.02  # face widths; a turned cheek hides part of the skin chart, which would tear a warp
SHIFT_DETAIL = 100  # samples of a warp in a face width; it is smooth

# Gives the rectangle of the frame that a part reaches, and the part's value at each of its pixels.
_Placing = Callable[[Part], tuple[Rect, np.ndarray]]


def composite(frame: Frame, chart: Chart, layer: Layer) -> None:
    sprite = Sprite.of(layer)
    paste(frame, chart, sprite.enlarged() if is_magnified(chart) else sprite)


def is_magnified(chart: Chart) -> bool:
    """Whether `paste` wants an enlarged sprite."""
    return chart.magnification > 1


def paste(frame: Frame, chart: Chart, sprite: Sprite) -> None:
    block_centres = chart.frame_points(BLOCK)
    margin = 2 + BLOCK * chart.magnification * chart.stretch / 2

    def reach(part: Part) -> Rect:
        return Rect.around(block_centres[part.blocks], margin).within(frame.width, frame.height)

    reaches = {id(part): reach(part) for part in (sprite.paint, sprite.tint, sprite.shift) if part}
    if not (visible := [rect for rect in reaches.values() if not rect.empty]):
        return
    whole = Rect.around(np.array(visible))
    points, rim = chart.quick_points(whole)

    def placed(part: Part) -> tuple[Rect, np.ndarray]:
        rect, density = reaches[id(part)], part.values.shape[1] / chart.spec.size[0]
        if rect.empty or part is sprite.shift:
            rect = whole
        step = _shift_step(chart.face) if part is sprite.shift else 1
        values, scale = shrink(part.values, 1 / chart.magnification)
        places = points[rect.relative_to(whole).slices][step // 2 :: step, step // 2 :: step]
        cubic = part is sprite.paint and density == 1
        values = sample(values, places if places.size else points, part.blank, cubic, scale * density)
        if rim and part is not sprite.shift:
            _fade(values, rect, part.blank, rim)
        return rect, values

    _put(frame, whole, chart.face, sprite, placed)


def composite_flat(frame: Frame, rect: Rect, face: Face, layer: Layer) -> None:
    """Composite a layer that already has one pixel for each of the rectangle's."""
    _put(frame, rect, face, Sprite.of(layer), lambda part: (rect, part.values))


def _put(frame: Frame, whole: Rect, face: Face, sprite: Sprite, placed: _Placing) -> None:
    pixels: np.ndarray = (
        _warped(frame, whole, face, placed(sprite.shift)[1]) if sprite.shift else frame.read(whole)
    )
    depth, cover = cv2.CV_8U, None
    if sprite.tint and sprite.tint.values.dtype != np.uint8:
        pixels, depth = pixels.astype(np.float32), cv2.CV_32F

    def within(rect: Rect) -> np.ndarray:
        return pixels[rect.relative_to(whole).slices]

    if sprite.paint:  # before the tint, which could otherwise brighten past white
        painted, paint = placed(sprite.paint)
        opacity = cv2.extractChannel(paint, 3)
        alpha = cv2.cvtColor(opacity, cv2.COLOR_GRAY2RGB)
        cv2.multiply(within(painted), cv2.bitwise_not(alpha), within(painted), 1 / 255, depth)
    if sprite.tint:
        tinted, factors = placed(sprite.tint)
        factors = cv2.cvtColor(factors, cv2.COLOR_RGBA2RGB)
        cv2.multiply(within(tinted), factors, within(tinted), 1 / sprite.tint.blank, depth)
    if sprite.paint:
        # Cubic interpolation overshoots at edges, which would show as a halo.
        colour = cv2.min(cv2.cvtColor(paint, cv2.COLOR_RGBA2RGB), alpha)
        cv2.add(within(painted), colour, within(painted), dtype=depth)
        cover = np.zeros(pixels.shape[:2], np.float32)
        np.divide(opacity, np.float32(255), out=cover[painted.relative_to(whole).slices])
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
