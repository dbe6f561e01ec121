"""Compares a trained effect with its renderer, on faces that it was not trained on."""

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np

from dmf_core.charts import place_atlas
from dmf_core.compositing import composite
from dmf_core.frame import ArrayFrame, Lut, Pixels
from dmf_core.light import measure_black_level
from dmf_core.pipeline import LoadedEffect
from dmf_plugins.authoring.rendering.canvas import Shot
from dmf_plugins.authoring.rendering.renderer import Renderer
from dmf_plugins.mattes.segmenter import with_mattes
from dmf_plugins.shared.look_base import is_look
from dmf_plugins.shared.portraits import Portrait

CHANGED_LEVELS = 10  # a pixel is inside the effect if either picture moves a channel further than this
REFERENCE_FINENESS = 2  # traced at a photo's own size, wires and highlights change with that size


class Trial(NamedTuple):
    portrait: Portrait
    background: Pixels  # the photo with the LUT alone, which would otherwise count as inside everywhere
    rendered: Pixels
    drawn: Pixels


def drawn_on(portrait: Portrait, effect: LoadedEffect, time: float = 0.0) -> Pixels:
    frame = ArrayFrame(portrait.pixels.copy(), time)
    needs_mattes = is_look(effect.choice.effect) or effect.painter.chart.matte
    face = with_mattes(portrait.frame, portrait.face) if needs_mattes else portrait.face
    atlas = place_atlas(effect.painter.chart, face)
    layer = effect.draw(effect.view(frame, atlas.anchor, portrait.light))
    composite(frame, atlas, layer, effect.lift_for(measure_black_level(frame, portrait.face)))
    if effect.lut:
        frame.apply_lut(effect.lut)
    return frame.pixels


def try_on(
    portrait: Portrait, renderer: Renderer, effect: LoadedEffect, phase: float, samples: int = Shot.samples
) -> Trial:
    time = phase * renderer.period
    phase = effect.phase(time, portrait.face)
    rendered = renderer.on_photo(
        portrait, Shot(effect.choice.variant, phase, samples=samples, fineness=REFERENCE_FINENESS)
    )
    drawn = drawn_on(portrait, effect, time)
    return Trial(portrait, with_lut(portrait.pixels, renderer.lut), rendered, drawn)


def psnr_inside(
    pictures: Sequence[tuple[Pixels, Pixels, Pixels]], levels: int = CHANGED_LEVELS, untouched: bool = False
) -> float:
    """PSNR between two edits of each background, over the pixels that either one changes.

    With `untouched`, the background stands in for the second edit on those pixels.
    """
    errors = []
    for background, first, second in pictures:
        change = np.abs(np.stack([first, second]).astype(np.int16) - background).max((0, 3))
        errors.append((first.astype(np.float32) - (background if untouched else second))[change > levels])
    error = np.concatenate(errors)
    return float(10 * np.log10(255**2 / np.mean(error**2))) if error.any() else float("inf")


def with_lut(pixels: Pixels, lut: np.ndarray | None) -> Pixels:
    frame = ArrayFrame(pixels.copy())
    if lut is not None:
        frame.apply_lut(Lut(lut))
    return frame.pixels
