"""A mannequin whose mattes are exact shapes, and toy effects to put on it."""

from dataclasses import replace
from types import SimpleNamespace

import cv2
import numpy as np
from samples import ROOT, mannequin

from dmf_core.charts import place_atlas
from dmf_core.compositing import Sprite
from dmf_core.compositing.compositor import blend
from dmf_core.compositing.element import place
from dmf_core.effects.manifest import read_manifest
from dmf_core.frame import ArrayFrame, Rect, pixel_centres
from dmf_core.interfaces import Sighting
from dmf_core.layer import PAINT, empty_layer
from dmf_core.light import NEUTRAL, TRUE_BLACK
from dmf_plugins.seating.fit import Fit
from dmf_plugins.seating.holdout import Holdout

SIDE, SCALE, EYES = 320, 100, (160, 170)
X, Y = ((pixel_centres(Rect(0, 0, SIDE, SIDE)) - EYES) / SCALE).transpose(2, 0, 1)  # in face widths
WALL, HAIR, SKIN, RED = (40, 90, 200), (30, 20, 10), (200, 150, 130), (255, 0, 0)
FACE = np.hypot(X / 0.5, (Y - 0.15) / 0.67) < 1


def chart_of(name):
    return read_manifest(next(ROOT.glob(f"effects/{name}/*/effect.toml"))).chart


def head_of(radius):
    return np.hypot(X, Y + 0.2) < radius


class Shapes:
    """Mattes whose window is the frame."""

    to_frame = np.eye(2, 3)

    def __init__(self, **areas):
        self.areas = {"skin": FACE & ~areas.get("hair", FACE & False), **areas}
        self.areas["person"] = np.any([FACE, *self.areas.values()], 0)
        self.asked = 0

    def coarse(self, name):
        return self.areas.get(name, FACE & False).astype(np.float32)

    def over(self, name, rect):
        self.asked += rect.width * rect.height
        return self.coarse(name)[rect.slices]

    def picture(self):
        pixels = np.full((SIDE, SIDE, 3), WALL, np.uint8)
        pixels[self.areas["person"]] = SKIN
        pixels[self.coarse("hair") > 0] = HAIR
        return pixels


class Toy:
    """Stands in for a loaded effect. From the front, it is red on the pixels `painted`."""

    def __init__(self, spec, painted=None, period=0.0, colour=None):
        manifest = SimpleNamespace(colour=colour)
        self.choice = SimpleNamespace(prompt="", effect=SimpleNamespace(manifest=manifest))
        self.painter, self.period = SimpleNamespace(chart=spec, has_black_level=False, identity=None), period
        self.layer = empty_layer(*spec.size)
        points = place_atlas(spec, face_with(None)).paint.frame_points().astype(int).clip(0, SIDE - 1)
        self.layer[(X < 9 if painted is None else painted)[points[..., 1], points[..., 0]], PAINT] = (
            1,
            0,
            0,
            1,
        )

    def draw(self, view):
        return self.layer


def face_with(mattes, angles=(0, 0, 0), drop=0):
    return replace(mannequin(angles, SCALE, (EYES[0], EYES[1] + drop)), mattes=mattes)


def seated(effect, mattes, angles=(0, 0, 0), finishers=None, frame=None, strength=1.0, drop=0):
    """The frame with the effect on it."""
    frame, face = frame or ArrayFrame(mattes.picture()), face_with(mattes, angles, drop)
    sighting, atlas = Sighting(frame, face, NEUTRAL, effect=effect), place_atlas(effect.painter.chart, face)
    finishers, sprite = (Fit(), Holdout()) if finishers is None else finishers, Sprite.of(effect.layer)
    for finisher in finishers:
        atlas = finisher.fit(sighting, atlas, sprite)
    element = place(frame, atlas, Sprite().towards(sprite, strength))
    for finisher in finishers:
        element = finisher.finish(sighting, atlas, element)
    blend(frame, face, element, TRUE_BLACK)
    return frame.read(Rect(0, 0, SIDE, SIDE))


def inner(area, pixels=2):
    return cv2.erode(area.view(np.uint8), None, iterations=pixels) > 0


def is_colour(pixels, colour, levels=40):
    return abs(pixels.astype(int) - colour).max(2) < levels


def painted(pixels, area):
    """The share of an area that is red."""
    assert area.any()
    return is_colour(pixels, RED)[area].mean()
