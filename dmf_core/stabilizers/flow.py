"""Optical flow: sparse to steady the track, dense to carry the previous layer along."""

from dataclasses import dataclass, replace

import cv2
import numpy as np

from dmf_core import head
from dmf_core.effects.effect import Effect
from dmf_core.face import Face
from dmf_core.frame import Frame, Rect
from dmf_core.interfaces import Carry, Drawing, Sighting, stay
from dmf_core.layer import Layer
from dmf_core.resample import pixel_centres, sample, view_of
from dmf_core.stabilizers.blending import blend_layer, blend_mesh, layer_change, rigid_motion, with_ones

MESH_SECONDS = 0.25
LAYER_SECONDS = 0.02
PATCH_SIDE = 144
PATCH_FACE_WIDTHS = 1.5
FOLLOWED = head.RIGID[np.abs(head.POINTS[head.RIGID, 0]) < 0.42][::2]
STILL_LAYER = 0.04  # below this change there is no motion worth measuring


@dataclass(frozen=True)
class _Patch:
    """A grey view that moves with the face, so that the flow between two is small even in fast moves."""

    grey: np.ndarray
    origin: np.ndarray
    step: float

    @classmethod
    def of(cls, frame: Frame, face: Face) -> "_Patch":
        step = PATCH_FACE_WIDTHS * face.pose.scale / PATCH_SIDE
        origin = face.pose.offset[:2] - step * PATCH_SIDE / 2
        view = view_of(frame, np.column_stack([step * np.eye(2), origin]), (PATCH_SIDE, PATCH_SIDE))
        return cls(cv2.cvtColor(view, cv2.COLOR_RGB2GRAY), origin + step / 2, step)


class OpticalFlow:
    def __init__(self) -> None:
        self._last: tuple[float, _Patch, np.ndarray] | None = None
        self._layers: dict[Effect, Drawing] = {}
        self._dense = cv2.DISOpticalFlow.create(cv2.DISOPTICAL_FLOW_PRESET_ULTRAFAST)

    def steady_face(self, sighting: Sighting) -> Sighting:
        face, patch = sighting.face, _Patch.of(sighting.frame, sighting.face)
        if self._last:
            time, last_patch, mesh = self._last
            carry = _follow(last_patch, patch, mesh)
            face = replace(face, mesh=blend_mesh(carry(mesh), face, sighting.frame.time - time, MESH_SECONDS))
            sighting = replace(sighting, face=face, carry=carry)
        self._last = sighting.frame.time, patch, face.mesh
        return sighting

    def steady_layer(self, drawing: Drawing) -> Drawing:
        if drawing.effect.manifest.period:  # an animation's change is no flicker
            return drawing
        if last := self._layers.get(drawing.effect):
            carry = self._dense_carry(last.layer, drawing.layer)
            layer = blend_layer(carry(last.layer), drawing.layer, drawing.time - last.time, LAYER_SECONDS)
            drawing = replace(drawing, layer=layer, carry=carry)
        self._layers[drawing.effect] = drawing
        return drawing

    def _dense_carry(self, before: Layer, after: Layer) -> Carry:
        """Flow is taken between the layers: the source's would bend a prop with every blink beneath it."""
        if layer_change(before, after) < STILL_LAYER:
            return stay
        points = pixel_centres(Rect(0, 0, after.shape[1], after.shape[0]))
        points += self._dense.calc(_look(after), _look(before), None)  # type: ignore[call-overload]
        return lambda layer: sample(layer, points)


def _look(layer: Layer) -> np.ndarray:
    return cv2.convertScaleAbs(layer @ np.array([40, 60, 30, -110, 40, 60, 30, 0, 0], np.float32), beta=120)


def _follow(before: _Patch, after: _Patch, mesh: np.ndarray) -> Carry:
    """The head's motion between two patches, by Lucas-Kanade flow; points on a passing hand are outvoted."""
    points = mesh[FOLLOWED]
    start = ((points[:, :2] - before.origin) / before.step).astype(np.float32)
    end, found, _ = cv2.calcOpticalFlowPyrLK(
        before.grey, after.grey, start, start.copy(), winSize=(17, 17), maxLevel=1
    )
    if found.sum() < len(found) / 4:
        return stay
    moves = end * after.step + after.origin - points[:, :2]
    weights = found[:, 0].astype(float)
    for _ in range(3):
        motion = rigid_motion(points, moves, weights)
        misses = np.linalg.norm(with_ones(points) @ motion - moves, axis=1)
        weights = found[:, 0] / (1 + (misses / (0.4 * before.step)) ** 2)
    # The picture shows two rows of the head's rotation; the third is their cross product.
    rows = np.eye(3)[:2] + motion[:3].T
    zoom = np.linalg.norm(rows, axis=1).mean()
    depth_row = np.cross(*rows) / zoom
    return lambda old: np.column_stack([old[:, :2] + with_ones(old) @ motion, old @ depth_row])
