"""Carries out the controls of one face's effects."""

from dmf_core import DmfError
from dmf_core.charts import Atlas, place_atlas
from dmf_core.compositing import Sprite
from dmf_core.interfaces import Finisher, Sighting
from dmf_core.layer import Layer
from dmf_plugins.controls.hair import HairColour
from dmf_plugins.controls.offered import is_movable
from dmf_plugins.controls.placing import pivot_of, placed
from dmf_plugins.controls.recolouring import recoloured
from dmf_plugins.shared.colour_names import rgb_of


class Adjuster(Finisher):
    def __init__(self) -> None:
        self._hair = HairColour()

    def recolour(self, sighting: Sighting, layer: Layer) -> Layer:
        choice, painter = sighting.effect.choice, sighting.effect.painter
        spec = choice.effect.manifest.colour
        if not spec or not (colour := choice.colour):
            return layer
        if painter.chart != choice.effect.manifest.chart:  # another backbone's layer holds the face too
            if choice.controls.colour:
                raise DmfError(f"This backbone draws {choice.effect.name} only in its variants.")
            return layer
        rgb = self._hair.under_white_light(sighting) if choice.follows_hair else rgb_of(colour)
        return recoloured(layer, painter.chart, spec, rgb, sighting.light)

    def fit(self, sighting: Sighting, atlas: Atlas, sprite: Sprite) -> Atlas:
        controls, spec = sighting.effect.choice.controls, atlas.paint.spec
        if (controls.size, controls.x, controls.y, controls.rotate) == (1, 0, 0, 0) or not is_movable(spec):
            return atlas
        return place_atlas(spec, placed(atlas.paint.face, controls, pivot_of(sighting.effect)))
