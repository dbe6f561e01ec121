"""Puts a layer on a frame, at the frame's own resolution. Pixels that it does not reach stay exact."""

import cv2
import numpy as np

from dmf_core.charts import Atlas
from dmf_core.compositing.displacement import displaced, eased_near
from dmf_core.compositing.element import Element, Patch, place
from dmf_core.compositing.painting import paint_on
from dmf_core.compositing.retouch import soften
from dmf_core.compositing.sprite import Sprite
from dmf_core.face import Face
from dmf_core.frame import Frame, Rect, mix_in
from dmf_core.layer import Layer
from dmf_core.light import TRUE_BLACK
from dmf_core.occlusion import Occlusion


def composite(frame: Frame, atlas: Atlas, layer: Layer, black_level: np.ndarray = TRUE_BLACK) -> None:
    sprite = Sprite.of(layer)
    element = place(frame, atlas, sprite.enlarged() if atlas.paint.is_magnified else sprite)
    blend(frame, atlas.anchor.face, element, black_level)


def composite_flat(frame: Frame, rect: Rect, face: Face, layer: Layer, black_level: np.ndarray) -> None:
    """Composite a layer that already has one pixel for each of the rectangle's."""
    placed = [Patch(rect, part.values, part.blank) if part else None for part in Sprite.of(layer).parts]
    blend(frame, face, Element(*placed), black_level)


def clear_of(element: Element, face: Face, occlusion: Occlusion) -> Element:
    """With a warp that fetches nothing from what is in front, or a copy of a finger would slide out."""
    if not (warp := element.displacement):
        return element
    return element._replace(
        displacement=warp._replace(values=eased_near(occlusion, warp.rect, face, warp.values))
    )


def blend(frame: Frame, face: Face, element: Element, black_level: np.ndarray) -> None:
    _, _, warp, retouch, matte, subject, plate = element
    if not (whole := element.rect):
        return
    moving = subject.values if subject else None
    pixels: np.ndarray = displaced(frame, whole, face, warp.values, moving) if warp else frame.read(whole)

    def under(part: Patch) -> np.ndarray:
        return pixels[part.rect.relative_to(whole).slices]

    if plate:  # a transparent picture takes its alpha there from a face's width higher up
        share = plate.values[..., 3] / np.float32(255)
        mix_in(under(plate), np.asarray(cv2.cvtColor(plate.values, cv2.COLOR_RGBA2RGB), np.uint8), share)
        frame.displace_alpha(plate.rect, under(plate), cv2.merge([0 * share, -face.pose.scale * share]))
    if retouch:
        within = matte.values[retouch.rect.relative_to(matte.rect).slices] if matte else None
        soften(under(retouch), retouch.values, face.pose.scale, within)
    cover = paint_on(pixels, whole, element, black_level)
    frame.write(whole, pixels, None if matte else cover)  # a matte also keeps paint off what is transparent
