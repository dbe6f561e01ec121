"""Follows the colour of a person's own hair."""

import numpy as np

from dmf_core.interfaces import Sighting
from dmf_core.light import WHITE
from dmf_plugins.camera.smoothing import Average
from dmf_plugins.image_control.inputs import pooled_colours
from dmf_plugins.mattes.mattes import WindowMattes

SECONDS = 30.0  # over which it is forgotten
LIT_STRANDS = 0.4  # at most this much brighter than the mean, which has the shade between them in it
FAIR = 0.3, 0.55  # in darker hair, what is brighter than the mean is gloss and no colour
USUAL = (0.24, 0.18, 0.14)  # without mattes


class HairColour:
    def __init__(self) -> None:
        self._average = Average(SECONDS, USUAL)

    def under_white_light(self, sighting: Sighting) -> np.ndarray:
        """The mean of the sightings so far. The brows stand in for hair that is not there."""
        if isinstance(mattes := sighting.face.mattes, WindowMattes):
            seen, spread, _ = pooled_colours(mattes.window, mattes.coarse("hair"), mattes.coarse("skin"))
            # Compositing lifts the paint's blacks to the footage's.
            seen = (seen - sighting.black_level) / (1 - sighting.black_level)
            seen = seen / (sighting.light[WHITE] + 0.01)
            lit = 1 + min(spread, LIT_STRANDS) * np.interp(seen.max(), FAIR, (0, 1))
            self._average.add(sighting.frame.time, np.clip(seen * lit, 0, 1))
        return self._average.mean
