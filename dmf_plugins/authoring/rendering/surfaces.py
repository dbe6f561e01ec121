"""A mesh's material as a Mitsuba surface, and how much of the face shows through it."""

from collections.abc import Callable
from typing import NamedTuple

import mitsuba as mi
import numpy as np

from dmf_plugins.authoring.rendering.meshes import Mesh, Texture

GAMMA = 2.2
CLEAREST = 0.9  # the rest mirrors the room, or a clear lens could not be seen at all


class Glass(NamedTuple):
    opacity: float
    tint: tuple[float, ...]  # multiplies what shows through, in sRGB


def glass_of(mesh: Mesh, srgb: np.ndarray) -> Glass | None:
    """None for a solid. It is even over a mesh; what varies is in `_holed`."""
    material = mesh.material
    alpha = np.clip(material.alpha, 0, 1) if material.alpha_mode == "BLEND" else 1.0
    clear = CLEAREST * _transmitted(mesh)
    opacity = alpha * (1 - clear)
    if opacity == 1:
        return None
    colour = srgb * np.clip(material.colour, 0, 1) ** (1 / GAMMA)
    if mesh.uv is not None and material.colour_texture:
        colour *= material.colour_texture.pixels[..., :3].mean((0, 1)) / 255
    if mesh.colours is not None:
        colour *= mesh.colours[:, :3].mean(0) ** (1 / GAMMA)
    return Glass(opacity, tuple((1 - alpha + alpha * clear * colour) / (1 - opacity)))


def plain(grey: float) -> dict:
    return {"type": "twosided", "surface": {"type": "diffuse", "reflectance": {"type": "rgb", "value": grey}}}


def silhouette_of(mesh: Mesh) -> dict:
    return _holed(mesh, plain(0.0))


def surface_of(mesh: Mesh, srgb: np.ndarray) -> dict:
    """The material, its colour multiplied by `srgb` and by the vertices' colours."""
    factor = srgb**GAMMA * np.clip(mesh.material.colour, 0, 1)
    colours = np.ones((1, 3)) if mesh.colours is None else mesh.colours[:, :3]
    if not np.ptp(colours, axis=0).any():
        surface = _principled(mesh, _base_colour(mesh, factor * colours[0]), factor)
    elif mesh.uv is None or not mesh.material.colour_texture:
        surface = _principled(mesh, _per_vertex(colours * factor), factor)
    else:
        surface = _blend_of_corners(mesh, colours, factor, 0)
    if mesh.uv is not None and (texture := mesh.material.normal_texture):
        # glTF's green points up the picture, Mitsuba's down it.
        scale = np.array([1, -1, 0], np.float32) * mesh.material.normal_scale + (0, 0, 1)
        normals = _bitmap(mesh, texture, lambda rgba: (rgba[..., :3] - 0.5) * scale + 0.5)
        surface = {"type": "normalmap", "normalmap": normals, "surface": surface}
    return _holed(mesh, {"type": "twosided", "surface": surface})


def _blend_of_corners(mesh: Mesh, colours: np.ndarray, factor: np.ndarray, channel: int) -> dict:
    """Mitsuba cannot multiply a texture by vertex colours, but can blend it with itself less a channel."""
    if channel == 3:
        return _principled(mesh, _base_colour(mesh, factor), factor)
    together = 1 if np.ptp(colours, axis=1).any() else 3  # greys need one blend, not seven
    others = np.isin(range(3), range(channel, channel + together), invert=True)
    return {
        "type": "blendbsdf",
        "weight": _per_vertex(colours[:, channel : channel + 1]),
        "without": _blend_of_corners(mesh, colours, factor * others, channel + together),
        "with": _blend_of_corners(mesh, colours, factor, channel + together),
    }


def _base_colour(mesh: Mesh, factor: np.ndarray) -> dict:
    if mesh.uv is not None and mesh.material.colour_texture and factor.any():
        return _bitmap(mesh, mesh.material.colour_texture, lambda rgba: rgba[..., :3] ** GAMMA * factor)
    return {"type": "rgb", "value": factor.tolist()}


def _principled(mesh: Mesh, base_colour: dict, factor: np.ndarray) -> dict:
    material, clear = mesh.material, _transmitted(mesh)  # glass scatters nothing, and only mirrors
    metallic, roughness = np.clip([material.metallic, material.roughness], 0, 1).tolist()
    surface = {
        "type": "principled",
        "base_color": base_colour,
        "metallic": min(metallic + clear, 1.0),
        "roughness": max(roughness, 0.05),
        # Paths go where the light does: a pale surface mostly scatters, and a black one only mirrors.
        "diffuse_reflectance_sampling_rate": 0.2 + 8 * float(np.max(factor)),
    }
    if mesh.uv is not None and (texture := material.metallic_roughness_texture):
        surface["metallic"] = _bitmap(
            mesh, texture, lambda rgba: (rgba[..., 2:3] * metallic + clear).clip(0, 1)
        )
        surface["roughness"] = _bitmap(mesh, texture, lambda rgba: rgba[..., 1:2] * roughness)
    return surface


def _transmitted(mesh: Mesh) -> float:
    """Metal lets no light through."""
    material, metallic = mesh.material, mesh.material.metallic
    if material.transmission and material.metallic_roughness_texture:
        metallic *= material.metallic_roughness_texture.pixels[..., 2].mean() / 255
    return float(np.clip(material.transmission * (1 - metallic), 0, 1))


def _holed(mesh: Mesh, surface: dict) -> dict:
    """The surface, cut away by the alpha of its texture and of its vertices."""
    material, texture = mesh.material, mesh.material.alpha_texture
    if material.alpha_mode not in ("MASK", "BLEND"):
        return surface

    def opacity(rgba: np.ndarray) -> np.ndarray:
        alpha = rgba[..., 3:]
        return alpha * material.alpha >= material.alpha_cutoff if material.alpha_mode == "MASK" else alpha

    if mesh.uv is not None and texture and opacity(texture.pixels.min((0, 1)) / 255) < 1:
        surface = {"type": "mask", "opacity": _bitmap(mesh, texture, opacity), "surface": surface}
    at_vertices = opacity(np.ones((len(mesh.vertices), 4)) if mesh.colours is None else mesh.colours)
    if at_vertices.min() < 1:
        surface = {"type": "mask", "opacity": _per_vertex(at_vertices), "surface": surface}
    return surface


def _per_vertex(values: np.ndarray) -> dict:
    """`Scene` moves the values onto the mesh."""
    return {"type": "mesh_attribute", "values": values}


def _bitmap(mesh: Mesh, texture: Texture, values_of: Callable[[np.ndarray], np.ndarray]) -> dict:
    assert mesh.uv is not None
    # Mitsuba wraps both axes alike, so the one that reaches further past the picture decides.
    reach = np.abs(mesh.uv @ texture.to_uv[:2, :2].T + texture.to_uv[:2, 2] - 0.5).max(0)
    return {
        "type": "bitmap",
        "bitmap": mi.Bitmap(np.ascontiguousarray(values_of(texture.pixels / np.float32(255)), np.float32)),
        "raw": True,
        "to_uv": mi.ScalarTransform3f(texture.to_uv.tolist()),
        "wrap_mode": texture.wraps[reach.argmax()],
        "filter_type": "nearest" if texture.nearest else "bilinear",
    }
