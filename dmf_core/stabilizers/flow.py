"""Optical flow: sparse to smooth the track, dense to move the previous layer along."""

from dataclasses import replace
from functools import cache

import cv2
import numpy as np

from dmf_core.effects.effect import Effect
from dmf_core.frame import Rect, pixel_centres, remap
from dmf_core.interfaces import Drawing, MotionWarp, Sighting
from dmf_core.layer import Layer
from dmf_core.stabilizers.blending import blend_layer, blend_mesh, layer_change
from dmf_core.stabilizers.head_motion import Patch, head_motion

MESH_SECONDS = 0.6
LAYER_SECONDS = 0.02
STILL_LAYER = 0.04  # below this change there is no motion worth measuring


class OpticalFlow:
    allows_gaps = True

    def __init__(self) -> None:
        self._last: tuple[float, Patch, np.ndarray] | None = None
        self._age = 0.0
        self._layers: dict[Effect, Drawing] = {}
        self._dense = cv2.DISOpticalFlow.create(cv2.DISOPTICAL_FLOW_PRESET_ULTRAFAST)

    def steady_face(self, sighting: Sighting) -> Sighting:
        face, patch = sighting.face, Patch.of(sighting.frame, sighting.face)
        if self._last:
            time, last_patch, mesh = self._last
            warp = head_motion(last_patch, patch, mesh)
            self._age += abs(sighting.frame.time - time)
            memory = min(self._age + 0.01, MESH_SECONDS)  # or the first frame's error would linger
            mesh = blend_mesh(warp(mesh), face.mesh, sighting.frame.time - time, memory)
            sighting = replace(sighting, face=replace(face, mesh=mesh), carry=warp)
        self._last = sighting.frame.time, patch, sighting.face.mesh
        return sighting

    def steady_layer(self, drawing: Drawing) -> Drawing:
        if not drawing.may_flicker:
            return drawing
        if last := self._layers.get(drawing.effect):
            warp = self._dense_warp(last.layer, drawing.layer)
            layer = blend_layer(last.layer, drawing.layer, drawing.time - last.time, LAYER_SECONDS, warp)
            drawing = replace(drawing, layer=layer, carry=warp)
        self._layers[drawing.effect] = drawing
        return drawing

    def _dense_warp(self, before: Layer, after: Layer) -> MotionWarp:
        """Flow is taken between the layers: the source's would bend a prop with every blink beneath it."""

        @cache  # and only if asked for: after a long gap no filter wants the old layer
        def origins() -> np.ndarray | None:
            if layer_change(before, after) < STILL_LAYER:
                return None
            flow = self._dense.calc(_look(after), _look(before), None)  # type: ignore[call-overload]
            return flow + pixel_centres(Rect(0, 0, after.shape[1], after.shape[0]))

        return lambda layer: layer if (points := origins()) is None else remap(layer, points)


def _look(layer: Layer) -> np.ndarray:
    return cv2.convertScaleAbs(
        layer[..., :7] @ np.array([40, 60, 30, -110, 40, 60, 30], np.float32), beta=120
    )
