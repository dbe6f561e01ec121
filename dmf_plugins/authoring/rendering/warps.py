"""Smooth pushes and bulges of the face."""

import numpy as np

from dmf_core.face import KEY_POINTS, head
from dmf_core.layer import DISPLACEMENT, DISPLACEMENT_UNIT, Layer, empty_layer
from dmf_plugins.authoring.pack import Warp
from dmf_plugins.authoring.rendering.canvas import Canvas, Shot

CHEEK = 0.25  # face widths from the middle
FAR_SIDE_FADES = 0.15, 0.65  # radians; beyond, the far cheek is behind nose and lips, which it would stretch
JAW = 0.3, 0.6  # face widths down; from there the head is round, and a turn does not narrow a warp


class WarpDrawer:
    glow = 0.0

    def __init__(self, part: Warp) -> None:
        self.part, self.variant = part, part.variant

    def draw(self, canvas: Canvas, shot: Shot) -> Layer:
        part, yaw = self.part, canvas.face.pose.yaw
        middle = head.FLAT[list(KEY_POINTS[part.at])].mean(0) + part.offset
        away = canvas.template - (middle + np.array(part.move))
        falloff = np.maximum(1 - (away**2).sum(2, keepdims=True) / part.radius**2, 0) ** 2
        fetch = falloff * (away * (1 / part.scale - 1) - part.move)
        layer = empty_layer(*away.shape[1::-1])
        turned_away = -yaw * np.clip(middle[0] / CHEEK, -1, 1)
        shown = np.interp(turned_away, FAR_SIDE_FADES, (1, 0))
        across = np.interp(middle[1], JAW, (np.cos(yaw), 1))
        layer[..., DISPLACEMENT] = fetch * (across, 1) * shown / DISPLACEMENT_UNIT
        return layer
