"""Sizes a hat by the hair and tucks that in, and sets smaller props on the hair's surface."""

from collections import defaultdict
from dataclasses import replace

import numpy as np

from dmf_core.charts import Atlas, place_atlas
from dmf_core.compositing import Element, Sprite
from dmf_core.face import Face, Pose
from dmf_core.interfaces import Finisher, Sighting
from dmf_plugins.seating.carrying import Carrier
from dmf_plugins.seating.hairdo import BEARINGS, MIDDLE, USUAL, Outline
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
        self._outline = Outline()
        self._carriers: dict[object, Carrier] = defaultdict(Carrier)

    def fit(self, sighting: Sighting, atlas: Atlas, sprite: Sprite) -> Atlas:
        face = atlas.paint.face
        if not (face.mattes and sprite.paint):
            return atlas
        is_hat, perch = wearing_of(sighting.effect)
        if not is_hat and perch is None:
            return atlas
        radii = self._outline.radii(sighting.frame, sighting.face, face.mattes)
        fitted = _sized(face, radii) if perch is None else _raised(face, radii, perch)
        return place_atlas(atlas.paint.spec, fitted)

    def finish(self, sighting: Sighting, atlas: Atlas, element: Element) -> Element:
        paint, frame, face, mattes = element.paint, sighting.frame, sighting.face, sighting.face.mattes
        if not (paint and mattes and wearing_of(sighting.effect).is_hat) or element.displacement:
            return element
        carrier = self._carriers[sighting.effect]
        plates = carrier.patches(sighting, lambda: plates_for(paint, atlas.paint, frame, face, mattes))
        return element._replace(plate=next(iter(plates), None))


def _sized(face: Face, radii: np.ndarray) -> Face:
    size = float(np.interp(radii @ _UNDER_BAND / _UNDER_BAND.sum(), RADII, SIZES))
    return _changed(face, size, (1 - size) * face.pose.place(BROW))


def _raised(face: Face, radii: np.ndarray, perch: np.ndarray) -> Face:
    outward = (perch - MIDDLE) / np.linalg.norm(perch - MIDDLE)
    weights = np.exp(-(((BEARINGS - np.arctan2(outward[0], -outward[1])) / PERCH_SPREAD) ** 2))
    height = min(np.average(radii, weights=weights) - USUAL, HIGHEST_PERCH)
    outward[2] *= FRINGE_SHARE
    return _changed(face, 1, face.pose.rotation @ outward * height * face.pose.scale)


def _changed(face: Face, size: float, shift: np.ndarray) -> Face:
    changed, pose = replace(face, mesh=size * face.mesh + shift), face.pose
    vars(changed)["pose"] = Pose(pose.rotation, size * pose.scale, size * pose.offset + shift)  # saves a fit
    return changed
