"""Flat pictures held beside the head."""

from pathlib import Path

import numpy as np

from dmf_core.charts import lean_of
from dmf_core.face import roll_matrix
from dmf_core.layer import Layer
from dmf_plugins.authoring.pack import Model, Sticker
from dmf_plugins.authoring.rendering.canvas import Canvas, Shot
from dmf_plugins.authoring.rendering.pictures import blended, frames_of
from dmf_plugins.reactions.anchors import PAIRS, at_rest


def centre_of(part: Sticker | Model) -> np.ndarray:
    """For a pair, that of the left one."""
    return at_rest(PAIRS.get(part.at, (part.at,))[0]) + part.offset


class StickerDrawer:
    def __init__(self, part: Sticker, assets: Path) -> None:
        self.part, self.variant, self.glow = part, part.variant, part.glow
        self.frames = frames_of(part, assets)
        self.height = part.width * self.frames.height / self.frames.width

    def draw(self, canvas: Canvas, shot: Shot) -> Layer:
        part, pose = self.part, canvas.face.pose
        axes = pose.screen_axes if part.facing == "camera" else pose.scale * pose.rotation[:2, :2]
        axes = axes @ roll_matrix(np.radians(part.rotate))
        local = (canvas.points - pose.place(centre_of(part))[:2]) @ np.linalg.pinv(axes).T
        size = np.array([part.width, self.height])
        # The foot stays on the head while the top bends back towards the vertical, as a flame does.
        rise = np.maximum(size[1] / 2 - local[..., 1], 0)
        local[..., 0] += part.upright * lean_of(canvas.face) * rise**2 / size[1] / 2
        return blended(self.frames.at(local / size + 0.5, part.width * canvas.density, shot.phase), part)
