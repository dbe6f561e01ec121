"""Takes paint the way that light goes: from the lamp, through the lens and the shutter, onto the sensor."""

import math
from collections import defaultdict
from dataclasses import replace

from dmf_core.charts import Atlas, Chart, ShellChart, SkinChart
from dmf_core.compositing import Element, Patch, Sprite
from dmf_core.frame import Frame, Rect
from dmf_core.interfaces import Finisher, Sighting
from dmf_core.layer import Layer
from dmf_plugins.camera.blur import blurred
from dmf_plugins.camera.firelight import firelight, flicker_of
from dmf_plugins.camera.flames import bloomed, is_flame, steepened
from dmf_plugins.camera.grain import add_grain
from dmf_plugins.camera.lighting import Lighting
from dmf_plugins.camera.optics import BOX_VARIANCE, Optics
from dmf_plugins.camera.sensor import Sensor
from dmf_plugins.camera.shader import Shader

# The sigma that the edges of paint have already: in the frame's pixels, a chart's, and a shell's.
RESAMPLED, DRAWN, DRAWN_ON_SHELL = 0.4, 0.6, 0.4
FEATURES = 0.003  # face widths; the edges of a face in sharp focus are this soft
SOFT_FLAMES = 2.2  # frame pixels in a chart pixel, beyond which their edges are steepened
UNSEEN = 0.2  # of that variance; less blur widens an edge by under a tenth, and is not worth a pass


class Camera(Finisher):
    def __init__(self) -> None:
        self.lighting, self.optics, self.sensor = Lighting(), Optics(), Sensor()
        self._shaders: dict[object, Shader] = defaultdict(Shader)  # by effect
        self._flickers: dict[object, float] = {}  # of flames
        self._observed: Frame | None = None

    def recolour(self, sighting: Sighting, layer: Layer) -> Layer:
        return bloomed(layer, sighting.effect.painter.chart) if is_flame(sighting.effect) else layer

    def shade(self, sighting: Sighting, atlas: Atlas, sprite: Sprite) -> Sprite:
        if not sprite.paint or _is_filmed(sighting):
            return sprite
        values, chart = sprite.paint.values, atlas.paint
        if is_flame(sighting.effect):
            self._flickers[sighting.effect] = flicker_of(values, chart.spec)
            values = steepened(values) if chart.magnification > SOFT_FLAMES else values
        else:
            self.lighting.observe(sighting.frame, sighting.face, isinstance(chart, SkinChart))
            light = self.lighting.at(sighting.frame.time)
            values = self._shaders[sighting.effect].shaded(values, chart, light, sighting)
        return replace(sprite, paint=replace(sprite.paint, values=values))

    def finish(self, sighting: Sighting, atlas: Atlas, element: Element) -> Element:
        paint, tint, frame, face = element.paint, element.tint, sighting.frame, sighting.face
        if not (paint or tint) or _is_filmed(sighting):
            return element
        if frame is not self._observed:  # a face may have several effects
            self._observed = frame
            self.optics.observe(frame, face)
            self.sensor.observe(frame, face)
        # A warp's rectangle must hold the other parts.
        bounds = element.displacement.rect if element.displacement else Rect(0, 0, frame.width, frame.height)
        if paint:
            paint = self._blurred(paint, atlas.paint, bounds)
            add_grain(paint, self.sensor.grain(frame.time), frame.time)
        if tint and atlas.anchor is atlas.paint:  # beside a shell it is a shadow, and soft already
            tint = self._blurred(tint, atlas.anchor, bounds)
        if paint and not (tint or element.displacement) and sighting.effect in self._flickers:
            tint = firelight(paint, self._flickers[sighting.effect], sighting)
        return element._replace(paint=paint, tint=tint)

    def _blurred(self, patch: Patch, chart: Chart, bounds: Rect) -> Patch:
        drawn = (DRAWN_ON_SHELL if isinstance(chart, ShellChart) else DRAWN) * chart.magnification
        own = RESAMPLED**2 + drawn**2 + (FEATURES * chart.face.pose.scale) ** 2
        left, top, right, bottom = patch.rect
        streak = self.optics.streak((left + right) / 2, (top + bottom) / 2)
        missing = max(self.optics.variance - own, 0)
        if missing + BOX_VARIANCE * math.hypot(*streak) ** 2 < UNSEEN * own:
            return patch
        return blurred(patch, missing, streak, bounds)


def _is_filmed(sighting: Sighting) -> bool:
    """Whether the paint is made from the footage's own pixels, and so has their look already."""
    painter = sighting.effect.painter
    return bool(painter.has_black_level or painter.chart.matte)
