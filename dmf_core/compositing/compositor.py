"""Puts a layer on a frame, at the frame's own resolution. Pixels that it does not reach stay exact."""

import cv2
import numpy as np

from dmf_core.charts import Atlas
from dmf_core.compositing.displacement import displaced
from dmf_core.compositing.element import Element, Patch, place
from dmf_core.compositing.retouch import mixed, retouched
from dmf_core.compositing.sprite import Sprite
from dmf_core.face import Face
from dmf_core.frame import Frame, Rect
from dmf_core.layer import Layer
from dmf_core.light import TRUE_BLACK, lift_blacks


def composite(frame: Frame, atlas: Atlas, layer: Layer, black_level: np.ndarray = TRUE_BLACK) -> None:
    sprite = Sprite.of(layer)
    element = place(frame, atlas, sprite.enlarged() if atlas.paint.is_magnified else sprite)
    blend(frame, atlas.anchor.face, element, black_level)


def composite_flat(frame: Frame, rect: Rect, face: Face, layer: Layer, black_level: np.ndarray) -> None:
    """Composite a layer that already has one pixel for each of the rectangle's."""
    placed = [Patch(rect, part.values, part.blank) if part else None for part in Sprite.of(layer).parts]
    blend(frame, face, Element(*placed), black_level)


def blend(frame: Frame, face: Face, element: Element, black_level: np.ndarray) -> None:
    paint, tint, warp, retouch, matte, subject, plate = element
    if not (whole := element.rect):
        return
    moving = subject.values if subject else None
    pixels: np.ndarray = displaced(frame, whole, face, warp.values, moving) if warp else frame.read(whole)

    def under(part: Patch) -> np.ndarray:
        return pixels[part.rect.relative_to(whole).slices]

    depth, cover, unedited = cv2.CV_8U, None, under(matte).copy() if matte else pixels
    if plate:  # a transparent picture takes its alpha there from a face's width higher up
        colour, share = cv2.cvtColor(plate.values, cv2.COLOR_RGBA2RGB), plate.values[..., 3] / np.float32(255)
        under(plate)[:] = cv2.blendLinear(colour, under(plate), share, 1 - share)
        frame.displace_alpha(plate.rect, under(plate), cv2.merge([0 * share, -face.pose.scale * share]))
    if retouch:
        under(retouch)[:] = retouched(under(retouch), retouch.values, face.pose.scale)
    if tint and tint.values.dtype != np.uint8:
        pixels, depth = pixels.astype(np.float32), cv2.CV_32F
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
    pixels = pixels if depth == cv2.CV_8U else cv2.convertScaleAbs(pixels)
    if matte:  # which also keeps the paint off what is transparent
        under(matte)[:], cover = mixed(unedited, under(matte), matte.values), None
    frame.write(whole, np.asarray(pixels, np.uint8), cover)
