"""Dims paint in its chart, from the light that the model drew it in to the light that is on the face."""

import math
from functools import lru_cache

import cv2
import numpy as np

from dmf_core.charts import Chart, ShellChart, SkinChart
from dmf_core.effects.manifest import ShellSpec
from dmf_core.frame import Rect, kernel, pixel_centres
from dmf_core.interfaces import Sighting
from dmf_core.light import SIDE, WHITE
from dmf_plugins.camera.glow import glow_of
from dmf_plugins.camera.key_light import STUDIO_LIT, shading, studio_key
from dmf_plugins.camera.lighting import Light
from dmf_plugins.camera.skin import normals_of, on_chart

UNSEEN = 0.06  # as a logarithm; a prop is not dimmed by less, which saves the work in ordinary light
STEP = 0.02  # how far the light or the head's turn changes before a prop's gains are worked out anew
SKIN_SHARE = 0.75  # of the face's shading; paint has a little of its own, and scatters light into shadows
BOUNCE, STRONGEST_CAST = 0.6, 0.3  # how far shade takes the colour of the surroundings
WARM_SHADE = np.array([0.08, 0, -0.1])  # light reaches shaded paint by way of the skin
GRAZING = 0.25  # a cosine; what is seen at more of a slant covers few pixels
GRID = 64

_ACROSS_DOME = pixel_centres(Rect(-8, -8, 8, 8)) / 8
_DOME = normals_of(np.dstack([_ACROSS_DOME, 0.3 * (_ACROSS_DOME**2).sum(2)]))


class Shader:
    """For one effect on one face. It keeps its last answer, since a layer and the light often stay."""

    def __init__(self) -> None:
        self._conditions: list[float] = []
        self._factors: np.ndarray | None = None
        self._paint: np.ndarray | None = None
        self._shaded: np.ndarray | None = None

    def shaded(self, paint: np.ndarray, chart: Chart, light: Light, sighting: Sighting) -> np.ndarray:
        """The result must not be changed."""
        if self._has_changed(paint, chart, light, sighting.light):
            self._factors, self._paint = self._factors_for(paint, chart, light, sighting), None
        if self._factors is None:
            return paint
        if self._shaded is None or paint is not self._paint:
            self._paint, self._shaded = paint, np.empty_like(paint)
            _dim(self._shaded, paint, self._factors, paint[0].size)
        return self._shaded

    def _has_changed(self, paint: np.ndarray, chart: Chart, light: Light, drawn: np.ndarray) -> bool:
        dimming, turn = _dimming(light, drawn), chart.face.pose.rotation / 3
        cast = light.surroundings / light.surroundings.sum()
        now = [len(paint), 3 * dimming, light.lit, *light.key / 2, *drawn / 3, *turn[:, 2], turn[0, 1], *cast]
        if self._conditions and not isinstance(chart, SkinChart) and math.dist(now, self._conditions) < STEP:
            return False
        self._conditions = now
        return True

    def _factors_for(
        self, paint: np.ndarray, chart: Chart, light: Light, sighting: Sighting
    ) -> np.ndarray | None:
        gains = gains_for(chart, light, sighting.light)
        if gains is None or (glow := glow_of(sighting.effect)).min() == 1:
            return None
        if glow.any():
            gains += cv2.resize(glow, gains.shape[1::-1])[..., None] * (1 - gains)
        factors = cv2.cvtColor(cv2.convertScaleAbs(gains, alpha=255), cv2.COLOR_RGB2RGBA)
        return cv2.resize(factors, (paint.shape[1], len(factors)))


@kernel
def _dim(shaded: np.ndarray, paint: np.ndarray, factors: np.ndarray, length: int) -> None:
    """The factors have the paint's width but few rows. `np.multiply` keeps 16 bits; `*` takes 64."""
    rows, last = len(factors), 256 * (len(factors) - 1) - 1
    for y in range(len(paint)):
        place = min(max((256 * y + 128) * rows // max(len(paint), 1) - 128, 0), last)
        above, below, share = factors[place >> 8], factors[(place >> 8) + 1], np.uint16(place & 255)
        values, result, rest = paint[y], shaded[y], np.uint16(256 - share)
        for at in range(length):
            factor = np.uint16(np.multiply(rest, above[at]) + np.multiply(share, below[at]) + 128) >> 8
            product = np.uint16(np.multiply(np.uint16(factor), values[at]) + 128)
            result[at] = np.uint16(product + (product >> 8)) >> 8  # divided by 255


def gains_for(chart: Chart, light: Light, drawn: np.ndarray) -> np.ndarray | None:
    """Red, green and blue on a small grid that fills the chart; None if all that shows stays as it is."""
    cast = np.log(light.surroundings / (drawn[WHITE] + 1e-3))
    cast = BOUNCE * (cast - cast.sum() / 3)
    if isinstance(chart, SkinChart) and light.on_skin is not None:
        shade = SKIN_SHARE * on_chart(light.on_skin, chart.spec, (GRID, GRID))
        return _coloured(shade + _dimming(light, drawn), cast + WARM_SHADE)
    # A flat chart holds things of any shape, so it is lit like a shallow dome.
    pose, shell = chart.face.pose, chart.spec.shell if isinstance(chart, ShellChart) else None
    surface = _shell_normals(shell) if shell else _DOME
    logs = shading(surface, light.key, pose) - shading(surface, studio_key(drawn[SIDE].item()), pose)
    logs += STUDIO_LIT - light.lit + _dimming(light, drawn) + UNSEEN
    return _coloured(logs, cast) if (logs[surface @ pose.rotation[2] < -GRAZING] < 0).any() else None


def _dimming(light: Light, drawn: np.ndarray) -> float:
    return min(math.log(light.exposure / (max(drawn[WHITE]) + 1e-3)), 0)


def _coloured(logs: np.ndarray, cast: np.ndarray) -> np.ndarray:
    gains = np.exp(np.minimum(logs, 0), dtype=np.float32)
    shade = gains * (1 - gains)
    return cv2.merge([gains + each * shade for each in cast.clip(-STRONGEST_CAST, STRONGEST_CAST).tolist()])


@lru_cache(64)
def _shell_normals(shell: ShellSpec) -> np.ndarray:
    return cv2.GaussianBlur(normals_of(np.array(shell.points())), (3, 3), 0)
