"""Reads an OBJ file and its MTL materials."""

from codecs import BOM_UTF8
from collections.abc import Callable
from functools import cache
from io import BytesIO
from typing import Any

import numpy as np
import trimesh

from dmf_core import DmfError
from dmf_plugins.authoring.rendering.meshes import Material, Mesh, Texture, check_size
from dmf_plugins.authoring.rendering.pictures import open_texture, texture_pixels


class _Resolver(trimesh.resolvers.ZipResolver):
    """Gives trimesh the files that a model names, and keeps the errors that it would hide."""

    def __init__(self, linked_file: Callable[[str], bytes]) -> None:
        super().__init__({})
        self._linked_file = linked_file
        self.failures: list[DmfError] = []

    def get(self, name: str) -> bytes:
        try:
            return self._linked_file(name).removeprefix(BOM_UTF8)
        except DmfError as error:
            self.failures.append(error)
            raise


def read_obj(content: bytes, linked_file: Callable[[str], bytes]) -> list[Mesh]:
    resolver = _Resolver(linked_file)
    scene = trimesh.load_scene(BytesIO(content.removeprefix(BOM_UTF8)), "obj", resolver, process=False)
    if resolver.failures:
        raise resolver.failures[0]
    meshes = [m for m in scene.geometry.values() if isinstance(m, trimesh.Trimesh) and len(m.faces)]
    check_size(sum(len(mesh.faces) for mesh in meshes))
    picture = cache(lambda name: open_texture(linked_file(name)))
    return [_mesh(picture, mesh) for mesh in meshes]


def _mesh(picture: Callable[[str], Any], mesh: Any) -> Mesh:
    visual, material, uv = mesh.visual, Material(), None
    colours = visual.vertex_colors / 255 if visual.kind == "vertex" else None
    if visual.kind == "texture":
        if "color" in mesh.vertex_attributes:
            colours = np.pad(mesh.vertex_attributes["color"], ((0, 0), (0, 1)), constant_values=1)
        image = visual.material.image
        if image is None or "file_path" in image.info:  # else it is trimesh's grey stand-in
            uv = None if visual.uv is None else visual.uv * (1, -1) + (0, 1)
            material = _material(visual.material, picture, uv is not None)
    return Mesh(mesh.vertices, np.asarray(mesh.faces), mesh.vertex_normals, material, uv, colours)


def _material(simple: Any, picture: Callable[[str], Any], mapped: bool) -> Material:
    lines = simple.kwargs
    # Some exporters write `Tr 1` for a solid, and nobody models what is wholly invisible.
    alpha = float(lines["d"][-1]) if "d" in lines else 1 - float(lines.get("tr", [0])[-1]) or 1
    colour_texture = alpha_texture = None
    if mapped and simple.image:
        colour_texture = Texture(texture_pixels(picture(simple.image.info["file_path"])))
    if mapped and "map_d" in lines:
        image = picture(" ".join(lines["map_d"]))
        pixels = texture_pixels(image)
        alpha_texture = Texture(pixels if image.has_transparency_data else pixels[..., [0, 0, 0, 0]])
    return Material(
        colour=np.broadcast_to(lines.get("kd", 1.0), 3),
        roughness=(2 / (simple.glossiness + 2)) ** 0.25,
        alpha_mode="BLEND",
        alpha=alpha,
        colour_texture=colour_texture,
        alpha_texture=alpha_texture,
    )
