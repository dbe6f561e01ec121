"""Smooth pushes and bulges of the face."""

import numpy as np

from dmf_core import head
from dmf_core.landmarks import KEY_POINTS
from dmf_core.layer import SHIFT, SHIFT_UNIT, Layer, empty_layer
from dmf_plugins.authoring.pack import Warp
from dmf_plugins.authoring.rendering.canvas import Canvas, Shot


class WarpDrawer:
    glow = 0.0

    def __init__(self, part: Warp) -> None:
        self.part, self.variant = part, part.variant

    def draw(self, canvas: Canvas, shot: Shot) -> Layer:
        part = self.part
        away = canvas.template - (
            head.FLAT[list(KEY_POINTS[part.at])].mean(0) + part.offset + np.array(part.move)
        )
        falloff = np.maximum(1 - (away**2).sum(2, keepdims=True) / part.radius**2, 0) ** 2
        fetch = falloff * (away * (1 / part.scale - 1) - part.move)
        layer = empty_layer(*away.shape[1::-1])
        layer[..., SHIFT] = fetch * (np.cos(canvas.face.pose.yaw), 1) / SHIFT_UNIT
        return layer
