"""Mitsuba scenes: meshes with their materials, under a studio's light."""

from collections.abc import Sequence
from functools import cache
from typing import Any, NamedTuple

import mitsuba as mi
import numpy as np

from dmf_core.face import Pose
from dmf_plugins.authoring.rendering.meshes import FROM_GLTF, Mesh

mi.set_variant("scalar_rgb")
mi.set_log_level(mi.LogLevel.Error)  # it warns of normals that we then replace

KEY_SWING = np.radians(55)  # how far the key light moves for a face that is lit wholly from one side


class Camera(NamedTuple):
    rotation: np.ndarray  # of the head
    window: np.ndarray  # two corners, in face widths
    size: tuple[int, int]
    side: float  # where the light comes from
    samples: int
    slide: float = 0.0  # moves the textures along u


class Scene:
    def __init__(
        self, shapes: Sequence[tuple[Mesh, dict]], integrator: dict, lamp: dict | None = None
    ) -> None:
        """Each mesh comes with its surface, or with the light that it gives off."""
        if any(surface["type"] == "mask" for _, surface in shapes):
            # Only this integrator sees through holes, also on the way to a lamp, without counting a bounce.
            kept = {key: integrator[key] for key in integrator.keys() & {"max_depth", "hide_emitters"}}
            integrator = {"type": "volpath", "max_depth": 2} | kept
        self.integrator = integrator
        # A path finds the even light by itself, so the lamp's own samples can all go to the bright parts.
        aimed = integrator["type"] == "path"
        lamp = lamp or {"type": "envmap", "bitmap": mi.Bitmap(_studio()), "mis_compensation": aimed}
        named = {f"shape{i}": _shape(mesh, surface) for i, (mesh, surface) in enumerate(shapes)}
        self._scene = mi.load_dict({"type": "scene", "integrator": integrator, "lamp": lamp, **named})
        self._parameters = mi.traverse(self._scene)
        self._to_uv = {
            name: mi.ScalarTransform3f(value) for name, value in self._parameters if name.endswith(".to_uv")
        }

    def render(self, camera: Camera) -> np.ndarray:
        """Linear RGB."""
        rotation, window, size, side, samples, slide = camera
        about_y = Pose.turned(side * KEY_SWING, 0).rotation
        for name, to_uv in self._to_uv.items():
            self._parameters[name] = to_uv @ mi.ScalarTransform3f().translate([slide, 0])
        if "lamp.to_world" in self._parameters:
            self._parameters["lamp.to_world"] = _transform(rotation.T @ FROM_GLTF @ about_y, np.zeros(3))
            self._parameters.update()
        half_width = (window[1, 0] - window[0, 0]) / 2
        axes = rotation.T @ np.diag([-half_width, -half_width, 1])  # Mitsuba's camera has x left and y up
        film = {"type": "hdrfilm", "width": size[0], "height": size[1], "rfilter": {"type": "box"}}
        sensor = {
            "type": "orthographic",
            "to_world": _transform(axes, rotation.T @ [*window.mean(0), -20]),
            "film": film,
            "sampler": {"type": "multijitter", "sample_count": samples},
        }
        seed = int(abs(rotation[2, 0]) * 1e6)  # each view has its own noise, which training averages away
        return np.array(mi.render(self._scene, sensor=mi.load_dict(sensor), seed=seed))[..., :3]


def _shape(mesh: Mesh, surface: dict) -> Any:
    properties, attributes = mi.Properties(), dict[str, np.ndarray]()
    properties["surface"] = mi.load_dict(_with_named_attributes(surface, attributes))
    smooth = surface["type"] != "area"  # a smoothed light goes dark in specks along its outline
    shape = mi.Mesh("mesh", len(mesh.vertices), len(mesh.triangles), properties, smooth, mesh.uv is not None)
    parameters = mi.traverse(shape)
    parameters["vertex_positions"] = np.ravel(mesh.vertices).astype(np.float32)
    parameters["faces"] = np.ravel(mesh.triangles).astype(np.uint32)
    if mesh.uv is not None:
        parameters["vertex_texcoords"] = np.ravel(mesh.uv).astype(np.float32)
    parameters.update()
    if smooth:  # moving the vertices has just reset the normals
        parameters["vertex_normals"] = np.ravel(mesh.normals).astype(np.float32)
        parameters.update()
    for name, values in attributes.items():
        shape.add_attribute(name, values.shape[1], np.ravel(values).astype(float).tolist())
    return shape


def _with_named_attributes(node: dict, attributes: dict[str, np.ndarray]) -> dict:
    """Moves a surface's values for each vertex into `attributes`, and leaves their names."""
    if node["type"] == "mesh_attribute":
        attributes[name := f"vertex_{len(attributes)}"] = node["values"]
        return {"type": "mesh_attribute", "name": name}
    return {k: _with_named_attributes(v, attributes) if isinstance(v, dict) else v for k, v in node.items()}


def _transform(axes: np.ndarray, origin: np.ndarray) -> Any:
    return mi.ScalarTransform4f(np.vstack([np.column_stack([axes, origin]), [0, 0, 0, 1]]).tolist())


@cache
def _studio() -> np.ndarray:
    """A bright ceiling, a soft key light above the camera and windows on both sides for reflections."""
    elevation, azimuth = np.meshgrid(np.linspace(90, -90, 64), np.linspace(-180, 180, 128), indexing="ij")

    def softbox(across: float, up: float, width: float, height: float) -> np.ndarray:
        return np.exp(-(((azimuth - across) / width) ** 6) - ((elevation - up) / height) ** 6)

    # It is darker behind the head, or whatever is seen at a slant would mirror a grey haze.
    behind = np.maximum(-np.cos(np.radians(azimuth)) * np.cos(np.radians(elevation)), 0)
    room = (0.46 + 0.13 * np.sin(np.radians(elevation))) * (1 - 0.75 * behind)
    windows = 2.6 * softbox(50, 8, 7, 15) + 2.2 * softbox(17, 3, 4, 8)
    light = room + 12.5 * softbox(0, 34, 14, 9) + windows + windows[:, ::-1]
    return np.repeat(light[..., None], 3, 2).astype(np.float32)
