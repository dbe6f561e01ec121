"""Paint on the face template, which follows the skin."""

from functools import cache
from pathlib import Path

import cv2
import numpy as np

from dmf_core import DmfError
from dmf_core.charts import OUTSIDE, rasterize
from dmf_core.face import head
from dmf_core.frame import Rect, remap
from dmf_core.layer import Layer
from dmf_core.light import LUMA
from dmf_plugins.authoring.pack import Makeup
from dmf_plugins.authoring.rendering.canvas import Canvas, Shot
from dmf_plugins.authoring.rendering.pictures import Frames, blended, frames_of
from dmf_plugins.authoring.template import TEMPLATE_WIDTH, on_template

RELIEF_DEPTH = 0.03  # face widths from black to white
WARM_SHADE = np.array([0.82, 1, 1.22])  # red light goes furthest in a thick coat
GLINT_ROUNDNESS = 0.5  # glints lie as on a flatter face, which spreads them over the cheeks
_NORMALS_SIDE = 512


class MakeupDrawer:
    def __init__(self, part: Makeup, assets: Path) -> None:
        self.part, self.variant, self.glow = part, part.variant, part.glow
        self.frames = frames_of(part, assets)
        if self.frames.width != self.frames.height:
            size = f"{self.frames.width}x{self.frames.height}"
            raise DmfError(f"{assets / part.file}: make-up must be square like the face template, not {size}")
        if part.relief or part.gloss:
            self._surface = _surface(Frames(assets, part.relief) if part.relief else None)

    def draw(self, canvas: Canvas, shot: Shot) -> Layer:
        part, places = self.part, on_template(canvas.template, 1)
        rgba = self.frames.at(places, TEMPLATE_WIDTH * canvas.density, shot.phase)
        if part.relief or part.gloss:
            diffuse, highlight = _lighting(remap(self._surface, places * _NORMALS_SIDE), canvas, shot.side)
            rgba[..., :3] = (
                rgba[..., :3] * (diffuse if part.relief else 1) + part.gloss * highlight * rgba[..., 3:]
            )
        if part.shading:
            luma = cv2.GaussianBlur(canvas.source @ LUMA, (0, 0), 0.03 * canvas.density)
            shade = np.clip((luma + 0.03) / (canvas.skin @ LUMA + 0.03), 0.3, 1.1)
            rgba[..., :3] *= shade[..., None] ** part.shading
        if part.avoid_teeth:
            rgba *= 1 - _teeth(canvas)[..., None]
        rgba *= 1 - canvas.rim
        rgba[..., :3] = np.minimum(rgba[..., :3], rgba[..., 3:])
        return blended(rgba, part)


def _lighting(surface: np.ndarray, canvas: Canvas, side: float) -> tuple[np.ndarray, np.ndarray]:
    normals, glints, pose = surface[..., :3], surface[..., 3], canvas.face.pose
    to_head = pose.turned(pose.yaw, pose.pitch).rotation.T
    lamp = _unit(np.array([0.9 * side, -0.6, -1]))
    halfway = _unit(lamp + np.array([0, 0, -1]))
    facing = np.clip(normals @ (to_head @ halfway), 0, 1)
    diffuse = 0.76 + 0.17 * np.clip(normals @ (to_head @ lamp), -0.3, 1)
    return diffuse[..., None] ** WARM_SHADE, (0.19 * glints * facing**2 + 0.025 * facing**10)[..., None]


def _teeth(canvas: Canvas) -> np.ndarray:
    """The mesh can miss the inner edge of the lips. Teeth are what is there, bright and hardly red.

    Dark lips are often less red than the skin round them, so that alone does not tell.
    """

    def redness(colour: np.ndarray) -> np.ndarray:
        return (colour[..., 0] - colour[..., 1]) / (colour[..., 0] + 0.05)

    source = cv2.GaussianBlur(canvas.source, (0, 0), 0.004 * canvas.density)
    skin = float(redness(canvas.skin))
    pale = np.clip((0.8 * skin - redness(source)) / (0.3 * abs(skin) + 0.01), 0, 1)
    bright = np.clip((source @ LUMA / min(canvas.skin @ LUMA + 0.12, 0.45) - 0.8) / 0.3, 0, 1)
    from_mouth = (canvas.template - head.FLAT[[13, 14]].mean(0)) / (0.2, 0.07)
    near = np.clip(4 - 4 * np.linalg.norm(from_mouth, axis=2), 0, 1)
    in_colour = np.clip(skin / 0.05 - 1, 0, 1)
    return (pale * bright * near * in_colour).astype(np.float32)


@cache
def _face_depth() -> np.ndarray:
    corners = on_template(head.FLAT, _NORMALS_SIDE)[head.TRIANGLES]
    depth = rasterize(
        corners, head.POINTS[head.TRIANGLES][..., 1:], Rect(0, 0, _NORMALS_SIDE, _NORMALS_SIDE)
    )[..., 1]
    inside = (depth > OUTSIDE).astype(np.float32)
    return cv2.GaussianBlur(depth * inside, (0, 0), 5) / (cv2.GaussianBlur(inside, (0, 0), 5) + 1e-4)


def _surface(relief: Frames | None) -> np.ndarray:
    """Normals and glints on the template.

    Glints keep their places and only brighten or dim. The model would average moving ones away.
    """
    depth, raised = _face_depth(), np.zeros_like(_face_depth())
    if relief:
        places = (np.indices(depth.shape)[::-1].transpose(1, 2, 0) + 0.5) / _NORMALS_SIDE
        raised = RELIEF_DEPTH * cv2.GaussianBlur(relief.at(places, _NORMALS_SIDE)[..., 1], (0, 0), 0.8)
    facing = np.clip(_normals(GLINT_ROUNDNESS * depth - raised) @ _unit(np.array([0, -0.3, -1])), 0, 1)
    # A wet surface mirrors the lamp with a firm edge; a soft one reads as satin.
    glints = np.clip(2.5 * facing**70 - 0.6, 0, 1)
    return np.dstack([_normals(depth - raised), glints]).astype(np.float32)


def _normals(depth: np.ndarray) -> np.ndarray:
    down, across = np.gradient(depth, TEMPLATE_WIDTH / _NORMALS_SIDE)
    return _unit(np.dstack([across, down, -np.ones_like(depth)]))


def _unit(vectors: np.ndarray) -> np.ndarray:
    return vectors / np.linalg.norm(vectors, axis=-1, keepdims=True)
