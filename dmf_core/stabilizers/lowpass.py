"""The temporal low-pass filter, applied twice as in the paper."""

from collections.abc import Callable
from dataclasses import replace

import numpy as np

from dmf_core.effects.effect import Effect
from dmf_core.interfaces import Drawing, MotionWarp, Sighting, no_motion
from dmf_core.stabilizers.blending import blend_layer, blend_mesh, gain

MESH_SECONDS = 0.09
LIGHT_SECONDS = 0.2
BLACK_LEVEL_SECONDS = 0.125  # measured afresh, it would jump when a hand covers dark hair
LAYER_SECONDS = 0.03
LIGHT_CHANGE = 0.25


class _TwoPasses:
    def __init__(self, blend: Callable[[np.ndarray, np.ndarray, float, MotionWarp], np.ndarray]) -> None:
        self._blend = blend
        self._passes: list[np.ndarray] = []
        self._time = 0.0

    def __call__(self, value: np.ndarray, time: float, warp: MotionWarp = no_motion) -> np.ndarray:
        if self._passes:
            first = self._blend(self._passes[0], value, time - self._time, warp)
            self._passes = [first, self._blend(self._passes[1], first, time - self._time, warp)]
        else:
            self._passes = [value, value]
        self._time = time
        return self._passes[1]


class LowPass:
    allows_gaps = True

    def __init__(self) -> None:
        self._mesh, self._light = _TwoPasses(_blend_mesh), _TwoPasses(_blend_light)
        self._black_level = _TwoPasses(_blend_black_level)
        self._layers: dict[Effect, _TwoPasses] = {}

    def steady_face(self, sighting: Sighting) -> Sighting:
        time = sighting.frame.time
        face = replace(sighting.face, mesh=self._mesh(sighting.face.mesh, time, sighting.carry))
        light, black_level = self._light(sighting.light, time), self._black_level(sighting.black_level, time)
        return replace(sighting, face=face, light=light, black_level=black_level)

    def steady_layer(self, drawing: Drawing) -> Drawing:
        if not drawing.may_flicker:
            return drawing
        passes = self._layers.setdefault(drawing.effect, _TwoPasses(_blend_layer))
        return replace(drawing, layer=passes(drawing.layer, drawing.time, drawing.carry))


def _blend_mesh(old: np.ndarray, new: np.ndarray, elapsed: float, warp: MotionWarp) -> np.ndarray:
    return blend_mesh(warp(old), new, elapsed, MESH_SECONDS)


def _blend_light(old: np.ndarray, new: np.ndarray, elapsed: float, _: MotionWarp) -> np.ndarray:
    surprise = float(np.abs(new - old)[:-1].max()) / LIGHT_CHANGE
    return (old + gain(elapsed, LIGHT_SECONDS, surprise) * (new - old)).astype(np.float32)


def _blend_black_level(old: np.ndarray, new: np.ndarray, elapsed: float, _: MotionWarp) -> np.ndarray:
    return old + gain(elapsed, BLACK_LEVEL_SECONDS) * (new - old)


def _blend_layer(old: np.ndarray, new: np.ndarray, elapsed: float, warp: MotionWarp) -> np.ndarray:
    return blend_layer(old, new, elapsed, LAYER_SECONDS, warp)
