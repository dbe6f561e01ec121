"""Moves, sizes and turns a chart on the head."""

import math
from dataclasses import replace
from weakref import WeakKeyDictionary

import cv2
import numpy as np

from dmf_core import Controls
from dmf_core.charts import place_atlas
from dmf_core.face import Face, Pose, head
from dmf_core.pipeline import LoadedEffect
from dmf_plugins.seating.wearing import HAIRLINE, opacity_of

STEP = 4  # chart pixels between samples
WIDE = 0.2  # face widths, as a standard deviation; what is wider and above the brow stands on the head
FOOT = 0.9  # of such a thing's paint lies above the height that it grows from

_pivots: WeakKeyDictionary[LoadedEffect, np.ndarray] = WeakKeyDictionary()


def placed(face: Face, controls: Controls, pivot: np.ndarray) -> Face:
    """The move is in head space. The turn is within the picture, so the model's view of a prop still fits."""
    turn = np.eye(3)
    cosine, sine = math.cos(math.radians(controls.rotate)), math.sin(math.radians(controls.rotate))
    turn[:2, :2] = (cosine, -sine), (sine, cosine)
    old, new = face.pose.place(np.array([pivot, np.add(pivot, (controls.x, controls.y, 0))]))
    mesh = face.pose.place(head.POINTS)
    return replace(face, mesh=controls.size * (mesh - old) @ turn.T + new)


def pivot_of(effect: LoadedEffect) -> np.ndarray:
    """The point of head space that stays where it is: the middle of the paint, or the foot of a hat."""
    if rig := effect.painter.chart.rig:
        return np.array(rig.pivot)
    if effect not in _pivots:
        _pivots[effect] = _measure(effect)
    return _pivots[effect]


def _measure(effect: LoadedEffect) -> np.ndarray:
    front, side = (
        place_atlas(effect.painter.chart, Face(Pose.turned(yaw, 0).place(head.POINTS))).paint.frame_points(
            STEP
        )
        for yaw in (0, np.pi / 2)
    )
    places = np.dstack([front, side[..., 0]]).reshape(-1, 3)
    weights = cv2.resize(opacity_of(effect), front.shape[1::-1], interpolation=cv2.INTER_AREA).ravel() + 1e-6
    pivot = np.average(places, 0, weights)
    if pivot[1] < HAIRLINE and np.average((places[:, 0] - pivot[0]) ** 2, weights=weights) > WIDE**2:
        pivot[1] = np.quantile(places[:, 1], FOOT, weights=weights, method="inverted_cdf")
    return pivot
