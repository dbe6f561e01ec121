"""Sizes a hat by the hair and tucks that in, and sets smaller props on the hair's surface."""

from collections import defaultdict
from dataclasses import replace

import numpy as np

from dmf_core.charts import Atlas, place_atlas
from dmf_core.compositing import Element, Sprite
from dmf_core.face import Pose
from dmf_core.interfaces import Finisher, Sighting
from dmf_plugins.seating.carrying import Carrier
from dmf_plugins.seating.hairdo import BEARINGS, MIDDLE, USUAL, Outline
from dmf_plugins.seating.roots import Roots, is_rooted
from dmf_plugins.seating.steadying import SteadyTurn, posed
from dmf_plugins.seating.tuck import plates_for
from dmf_plugins.seating.wearing import wearing_of

# A hat's size for the radius of the hair. It presses thick hair down, so it grows by less.
RADII, SIZES = (0.55, 0.63, 0.78, 0.95), (0.95, 1.0, 1.1, 1.2)
BROW = np.array([0, -0.3, 0.2])  # a hat grows from here, so that it stays on the forehead
HIGHEST_PERCH = 0.25  # face widths above usual hair
FRINGE_SHARE = 0.4  # hair is thinner towards the forehead than on the outline
PERCH_SPREAD = 0.4  # radians of the outline that a prop rests on

_UNDER_BAND = np.sin(BEARINGS) ** 2 + 0.2


class Fit(Finisher):
    def __init__(self) -> None:
        self._outlines: dict[object, Outline] = defaultdict(Outline)  # by effect
        self._turns: dict[object, SteadyTurn] = defaultdict(SteadyTurn)
        self._roots: dict[object, Roots] = defaultdict(Roots)
        self._carriers: dict[object, Carrier] = defaultdict(Carrier)

    def fit(self, sighting: Sighting, atlas: Atlas, sprite: Sprite) -> Atlas:
        face, effect = atlas.paint.face, sighting.effect
        if not (face.mattes and sprite.paint):
            return atlas
        if is_rooted(effect):
            return self._roots[effect].atlas(sighting, atlas, face.mattes)
        is_hat, perch = wearing_of(effect)
        if not is_hat and perch is None:
            return atlas
        weights = _UNDER_BAND if perch is None else _under(perch)
        radius = self._outlines[effect].radius(sighting.frame, sighting.face, face.mattes, weights)
        pose = self._turns[effect].pose(sighting.frame.time, face.pose)
        pose = _sized(pose, radius) if perch is None else _raised(pose, radius, perch)
        return place_atlas(atlas.paint.spec, posed(face, pose))

    def finish(self, sighting: Sighting, atlas: Atlas, element: Element) -> Element:
        paint, frame, face, mattes = element.paint, sighting.frame, sighting.face, sighting.face.mattes
        if not (paint and mattes and wearing_of(sighting.effect).is_hat) or element.displacement:
            return element
        carrier = self._carriers[sighting.effect]
        plates = carrier.patches(sighting, lambda: plates_for(paint, atlas.paint, frame, face, mattes))
        return element._replace(plate=next(iter(plates), None))


def _under(perch: np.ndarray) -> np.ndarray:
    across, down, _ = perch - MIDDLE
    return np.exp(-(((BEARINGS - np.arctan2(across, -down)) / PERCH_SPREAD) ** 2))


def _sized(pose: Pose, radius: float) -> Pose:
    size = float(np.interp(radius, RADII, SIZES))
    return Pose(pose.rotation, size * pose.scale, pose.place((1 - size) * BROW))


def _raised(pose: Pose, radius: float, perch: np.ndarray) -> Pose:
    outward = (perch - MIDDLE) / np.linalg.norm(perch - MIDDLE) * (1, 1, FRINGE_SHARE)
    return replace(pose, offset=pose.place(outward * min(radius - USUAL, HIGHEST_PERCH)))
