"""Mitsuba has one UV map for a mesh, so a texture on another is drawn again on that one."""

from collections.abc import Mapping
from dataclasses import replace

import cv2
import numpy as np

from dmf_core.charts import OUTSIDE, rasterize
from dmf_core.frame import Rect
from dmf_plugins.authoring.rendering.meshes import Material, Texture

LEAST_SIDE = 1024
_BORDERS = {"repeat": cv2.BORDER_WRAP, "clamp": cv2.BORDER_REPLICATE, "mirror": cv2.BORDER_REFLECT}


def on_one_uv_map(material: Material, corners: Mapping[int, np.ndarray], uv_map: int) -> Material:
    """`corners` has the triangles in each UV map of the mesh, by its number."""
    baked = {
        name: _baked(texture, corners[texture.uv_map], corners[uv_map])
        for name, texture in material.textures.items()
        if texture.uv_map != uv_map and {texture.uv_map, uv_map} <= corners.keys()
    }
    return replace(material, **baked)  # type: ignore[arg-type]


def _baked(texture: Texture, own: np.ndarray, target: np.ndarray) -> Texture:
    side = max(LEAST_SIDE, *texture.pixels.shape)
    target = (target - np.floor(target.mean(1, keepdims=True))) * side  # every tile shows the same picture
    own = (own @ texture.to_uv[:2, :2].T + texture.to_uv[:2, 2]) * texture.pixels.shape[1::-1] - 0.5
    points = rasterize(target, own, Rect(0, 0, side, side))
    points = np.where(points == OUTSIDE, cv2.dilate(points, np.ones((5, 5))), points)  # or seams would show
    return Texture(
        cv2.remap(texture.pixels, points, None, cv2.INTER_LINEAR, None, _BORDERS[texture.wraps[0]])
    )
