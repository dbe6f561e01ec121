"""Follows the light on one face, and says how far it dims each part of a chart."""

from functools import lru_cache

import cv2
import numpy as np

from dmf_core.charts import Chart, ShellChart, SkinChart
from dmf_core.effects.manifest import ShellSpec
from dmf_core.face import Face
from dmf_core.frame import Frame, Rect, pixel_centres
from dmf_core.light import SIDE, WHITE, scene_of
from dmf_plugins.camera.face_shading import face_shading, lit_side
from dmf_plugins.camera.key_light import STUDIO_LIT, fit_key, shading, studio_key
from dmf_plugins.camera.skin import Skin, measure_skin, normals, normals_of, on_chart
from dmf_plugins.camera.smoothing import Average, Schedule
from dmf_plugins.camera.tone import DARKEST_TONE, light_on_clothes, measure_tone

RATE, SKIN_RATE = 4, 12  # measurements a second; shadows on the skin move faster than the light does
LEVEL_SECONDS, KEY_SECONDS, TONE_SECONDS, SKIN_SECONDS = 0.3, 0.6, 4.0, 0.06
UNSEEN = 0.05  # as a logarithm; a prop is not dimmed by less, which saves the work in ordinary light
SKIN_SHARE = 0.75  # of the face's shading; paint has a little of its own, and scatters light into shadows
BRIGHT_SKIN = 0.7  # skin at this level is in full light, however much brighter its lit side is
BOUNCE, STRONGEST_CAST = 0.6, 0.3  # how far deep shade takes the colour of the surroundings
WARM_SHADE = np.array([0.08, 0, -0.1], np.float32)  # light reaches shaded paint by way of the skin
GRID = 64

_ACROSS_DOME = pixel_centres(Rect(-8, -8, 8, 8)) / 8
_DOME = normals_of(np.dstack([_ACROSS_DOME, 0.3 * (_ACROSS_DOME**2).sum(2)]))


class Lighting:
    def __init__(self) -> None:
        self._schedule, self._skin_schedule = Schedule(RATE), Schedule(SKIN_RATE)
        self.key = Average(KEY_SECONDS, studio_key(0))
        self._tone = Average(TONE_SECONDS, DARKEST_TONE, prior_weight=0.05)
        # The level of lit skin, the light on the clothes, and the key's shading where that skin is.
        self._levels = Average(LEVEL_SECONDS, (1, 0, 0))
        self._surroundings = Average(KEY_SECONDS, np.zeros(3))
        self._on_skin = Average(SKIN_SECONDS, np.zeros(normals().shape[:2]))

    def observe(self, frame: Frame, face: Face, paints_skin: bool) -> None:
        light_is_due = self._schedule.is_due(frame.time)
        skin_is_due = paints_skin and self._skin_schedule.is_due(frame.time)
        if light_is_due or skin_is_due:
            skin = measure_skin(frame, face)
            if light_is_due and (key := fit_key(skin, face.pose)) is not None:
                self._learn(frame, face, skin, key)
            if skin_is_due:
                expected = shading(normals(), self.key.mean, face.pose)
                self._on_skin.add(frame.time, face_shading(skin, expected))

    def exposure(self, time: float) -> float:
        """The level of white on the lit side of the face."""
        skin, clothes, _ = self._levels.at(time).tolist()
        return min(max(skin / float(self._tone.at(time)), clothes), 1)

    def gains(self, time: float, chart: Chart, light: np.ndarray) -> np.ndarray | None:
        """Red, green and blue on a small grid that fills the chart, for paint that is drawn under `light`."""
        white, (skin, _, lit) = light[WHITE] + 1e-3, self._levels.at(time).tolist()
        dimming = min(float(np.log(self.exposure(time) / white.max())), 0)
        cast = self._surroundings.at(time) - _cast(white)
        if isinstance(chart, SkinChart):
            shade = on_chart(self._on_skin.at(time), chart.spec, (GRID, GRID))
            logs = SKIN_SHARE * (shade + float(np.log(max(skin / BRIGHT_SKIN, 1)))) + dimming
            return _coloured(logs, BOUNCE * cast + WARM_SHADE)
        # A flat chart holds things of any shape, so it is lit like a shallow dome.
        surface = _shell_normals(chart.spec.shell) if isinstance(chart, ShellChart) else _DOME
        drawn = shading(surface, studio_key(light[SIDE].item()), chart.face.pose) - STUDIO_LIT
        real = shading(surface, self.key.at(time), chart.face.pose) - lit
        return _coloured(real - drawn + (dimming + UNSEEN), BOUNCE * cast)

    def _learn(self, frame: Frame, face: Face, skin: Skin, key: np.ndarray) -> None:
        self.key.add(frame.time, key)
        lit = lit_side(skin, shading(normals(), self.key.mean, face.pose))
        self._levels.add(frame.time, (lit.level, light_on_clothes(frame, face), lit.shading))
        self._tone.add(frame.time, *measure_tone(frame, face, lit.brightest))
        self._surroundings.add(frame.time, _cast(np.array(cv2.mean(scene_of(frame))[:3]) + 10))


def _coloured(logs: np.ndarray, cast: np.ndarray) -> np.ndarray | None:
    if logs.min() >= 0:
        return None
    gains = np.exp(np.minimum(logs, 0), dtype=np.float32)
    shade = gains * (1 - gains)
    return cv2.merge([gains + float(np.clip(each, -STRONGEST_CAST, STRONGEST_CAST)) * shade for each in cast])


def _cast(colour: np.ndarray) -> np.ndarray:
    logs = np.log(colour)
    return logs - logs.sum() / 3


@lru_cache(64)
def _shell_normals(shell: ShellSpec) -> np.ndarray:
    rows = np.array(shell.rows)[:, None]
    return cv2.GaussianBlur(normals_of(rows[..., :1] * np.array(shell.line) + rows[..., 1:]), (3, 3), 0)
