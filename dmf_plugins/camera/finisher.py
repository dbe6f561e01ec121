"""Takes paint the way that light goes: from the lamp, through the lens and the shutter, onto the sensor."""

import math
from dataclasses import replace

import cv2
import numpy as np

from dmf_core.charts import Atlas, Chart, SkinChart
from dmf_core.compositing import Element, Patch, Sprite
from dmf_core.face import Face
from dmf_core.frame import Frame, Rect
from dmf_core.interfaces import Finisher, Sighting
from dmf_plugins.camera.blur import blurred
from dmf_plugins.camera.glow import glow_of
from dmf_plugins.camera.grain import with_grain
from dmf_plugins.camera.lighting import Lighting
from dmf_plugins.camera.optics import Optics
from dmf_plugins.camera.sensor import Sensor

# The sigma of paint's own edges: in the frame's pixels, and in the chart's.
RESAMPLED, DRAWN = 0.45, 0.55
FEATURES = 0.003  # face widths; the edges of a face in sharp focus are this soft


class Camera(Finisher):
    def __init__(self) -> None:
        self.lighting, self.optics, self.sensor = Lighting(), Optics(), Sensor()
        self._observed: Frame | None = None

    def shade(self, sighting: Sighting, atlas: Atlas, sprite: Sprite) -> Sprite:
        if not sprite.paint or _is_filmed(sighting):
            return sprite
        self.lighting.observe(sighting.frame, sighting.face, isinstance(atlas.paint, SkinChart))
        gains = self.lighting.gains(sighting.frame.time, atlas.paint, sighting.light)
        if gains is None or (glow := glow_of(sighting.effect)).min() == 1:
            return sprite
        if glow.any():
            gains += cv2.resize(glow, gains.shape[1::-1])[..., None] * (1 - gains)
        return replace(sprite, paint=replace(sprite.paint, values=_dimmed(sprite.paint.values, gains)))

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
            paint = self._blurred(paint, atlas.paint, face, bounds)
            paint = with_grain(paint, self.sensor.grain(frame.time), frame.time, face.number)
        if tint and atlas.anchor is atlas.paint:  # beside a shell it is a shadow, and soft already
            tint = self._blurred(tint, atlas.anchor, face, bounds)
        return element._replace(paint=paint, tint=tint)

    def _blurred(self, patch: Patch, chart: Chart, face: Face, bounds: Rect) -> Patch:
        own = math.hypot(RESAMPLED, DRAWN * chart.magnification, FEATURES * face.pose.scale)
        streak = self.optics.streak(np.reshape(patch.rect, (2, 2)).mean(0))
        return blurred(patch, max(self.optics.variance - own**2, 0), streak, bounds)


def _is_filmed(sighting: Sighting) -> bool:
    """Whether the paint is made from the footage's own pixels, and so has their look already."""
    painter = sighting.effect.painter
    return bool(painter.has_black_level or painter.chart.matte)


def _dimmed(paint: np.ndarray, gains: np.ndarray) -> np.ndarray:
    factors = cv2.cvtColor(cv2.convertScaleAbs(gains, alpha=255), cv2.COLOR_RGB2RGBA)
    return cv2.multiply(paint, cv2.resize(factors, paint.shape[1::-1]), scale=1 / 255)
