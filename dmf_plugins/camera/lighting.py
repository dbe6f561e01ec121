"""Follows the light on one face."""

from typing import NamedTuple

import cv2
import numpy as np

from dmf_core.face import Face
from dmf_core.frame import Frame
from dmf_core.light import scene_of
from dmf_plugins.camera.face_shading import face_shading, headroom, lit_side
from dmf_plugins.camera.key_light import STUDIO_LIT, fit_key, shading, studio_key
from dmf_plugins.camera.skin import Skin, measure_skin, normals
from dmf_plugins.camera.smoothing import Average, Schedule
from dmf_plugins.camera.tone import DARKEST_TONE, light_on_clothes, measure_tone

RATE, SKIN_RATE = 3, 9  # measurements a second; shadows on the skin move faster than the light does
SECONDS, TONE_SECONDS, SKIN_SECONDS = 0.4, 4.0, 0.05  # over which they are forgotten
VEIL = 10  # levels; keeps black surroundings from having a colour


class Light(NamedTuple):
    exposure: float  # the level of white on the lit side of the face
    key: np.ndarray
    lit: float  # the key's shading on that side
    surroundings: np.ndarray  # their mean red, green and blue
    on_skin: np.ndarray | None  # the face's own shading, if an effect paints the skin


class Lighting:
    def __init__(self) -> None:
        self._schedule, self._skin_schedule = Schedule(RATE), Schedule(SKIN_RATE)
        self._key = Average(SECONDS, studio_key(0))
        self._tone = Average(TONE_SECONDS, DARKEST_TONE, prior_weight=0.05)
        self._levels = Average(SECONDS, (1, 0, STUDIO_LIT, 1, 1, 1))  # see `at`
        self._on_skin: Average | None = None

    def observe(self, frame: Frame, face: Face, paints_skin: bool) -> None:
        light_is_due = self._schedule.is_due(frame.time)
        skin_is_due = paints_skin and self._skin_schedule.is_due(frame.time)
        if not light_is_due and not skin_is_due:
            return
        skin = measure_skin(frame, face)
        if light_is_due:
            self._learn(frame, face, skin)
        if skin_is_due:
            found = face_shading(skin, shading(normals(), self._key.mean, face.pose))
            found += headroom(float(self._levels.mean[0]), self.at(frame.time).exposure)
            self._on_skin = self._on_skin or Average(SKIN_SECONDS, found)
            self._on_skin.add(frame.time, found)

    def at(self, time: float) -> Light:
        skin, clothes, lit, *surroundings = self._levels.at(time).tolist()
        exposure = min(max(skin / float(self._tone.at(time)), clothes), 1)
        on_skin = self._on_skin.at(time) if self._on_skin else None
        return Light(exposure, self._key.at(time), lit, np.array(surroundings), on_skin)

    def _learn(self, frame: Frame, face: Face, skin: Skin) -> None:
        if (key := fit_key(skin, face.pose)) is None:
            return
        self._key.add(frame.time, key)
        lit = lit_side(skin, shading(normals(), self._key.mean, face.pose))
        surroundings = [(level + VEIL) / 255 for level in cv2.mean(scene_of(frame))[:3]]
        self._levels.add(frame.time, (lit.level, light_on_clothes(frame, face), lit.shading, *surroundings))
        self._tone.add(frame.time, *measure_tone(frame, face, lit.brightest))
