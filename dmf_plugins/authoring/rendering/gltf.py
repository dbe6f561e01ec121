"""Reads glTF 2.0. trimesh would drop its second UV map and its extensions, and round its colours."""

import json
import struct
from base64 import b64decode
from collections.abc import Callable, Iterator
from functools import cache
from urllib.parse import unquote

import numpy as np
import trimesh
from scipy.spatial.transform import Rotation

from dmf_plugins.authoring.rendering.baking import on_one_uv_map
from dmf_plugins.authoring.rendering.gltf_materials import TRANSFORM, WEBP, read_material
from dmf_plugins.authoring.rendering.meshes import MAX_TRIANGLES, Material, Mesh, check_size
from dmf_plugins.authoring.rendering.pictures import open_texture, texture_pixels

# How the required extensions that we accept begin. A model is seen under the studio's light, not its own
# lamps, and a material without its extension is still the right colour.
EXTENSIONS = ("KHR_mesh_quantization", "KHR_lights_", "KHR_materials_", TRANSFORM, WEBP)
_COMPONENTS = {5120: "i1", 5121: "u1", 5122: "<i2", 5123: "<u2", 5125: "<u4", 5126: "<f4"}
_WIDTHS = {"SCALAR": 1, "VEC2": 2, "VEC3": 3, "VEC4": 4}
_TRIANGLES, _STRIP, _FAN = 4, 5, 6


def read_gltf(content: bytes, linked_file: Callable[[str], bytes]) -> list[Mesh]:
    """The default scene of a `.gltf` or `.glb` file."""
    file = _File(content, linked_file)
    tree = file.tree
    if lacking := [name for name in tree.get("extensionsRequired", []) if not name.startswith(EXTENSIONS)]:
        raise ValueError(
            f"it requires {' and '.join(map(repr, lacking))}, which dmf lacks; export it without"
        )
    placed = list(_primitives(tree))
    counted = (p.get("indices", p["attributes"]["POSITION"]) for _, p in placed)
    check_size(sum(tree["accessors"][index]["count"] for index in counted) // 3)
    material = cache(lambda index: read_material(tree, index, file.image))
    meshes = (
        _mesh(file, matrix, p, material(p["material"]) if "material" in p else Material())
        for matrix, p in placed
    )
    return [mesh for mesh in meshes if len(mesh.triangles)]


class _File:
    """The JSON, and the arrays and pictures that it points to."""

    def __init__(self, content: bytes, linked_file: Callable[[str], bytes]) -> None:
        self._binary, self._linked_file = b"", cache(linked_file)
        if content.startswith(b"glTF"):
            end = 20 + struct.unpack_from("<I", content, 12)[0]
            content, self._binary = content[20:end], content[end + 8 :]
        self.tree = json.loads(content)
        if str(self.tree.get("asset", {}).get("version")).startswith("1"):
            raise ValueError("it is glTF 1; export it as glTF 2")
        self._buffer, self.image = cache(self._read_buffer), cache(self._read_image)

    def array(self, index: int) -> np.ndarray:
        """An accessor's rows."""
        accessor = self.tree["accessors"][index]
        shape, component = (accessor["count"], _WIDTHS[accessor["type"]]), accessor["componentType"]
        if shape[0] > 3 * MAX_TRIANGLES:
            raise ValueError(f"more than the limit of {3 * MAX_TRIANGLES:,} vertices")
        rows = np.zeros(shape, _COMPONENTS[component])
        if "bufferView" in accessor:
            rows[:] = self._rows(accessor, shape, component)
        if sparse := accessor.get("sparse"):
            places = self._rows(sparse["indices"], (sparse["count"], 1), sparse["indices"]["componentType"])
            rows[places[:, 0]] = self._rows(sparse["values"], (sparse["count"], shape[1]), component)
        return np.maximum(rows / np.iinfo(rows.dtype).max, -1) if accessor.get("normalized") else rows

    def _rows(self, source: dict, shape: tuple[int, int], component: int) -> np.ndarray:
        dtype, view = np.dtype(_COMPONENTS[component]), source["bufferView"]
        stride = self.tree["bufferViews"][view].get("byteStride") or shape[1] * dtype.itemsize
        return np.ndarray(
            shape, dtype, self._view(view), source.get("byteOffset", 0), (stride, dtype.itemsize)
        )

    def _view(self, index: int) -> memoryview:
        view = self.tree["bufferViews"][index]
        return self._buffer(view["buffer"])[view.get("byteOffset", 0) :][: view["byteLength"]]

    def _read_buffer(self, index: int) -> memoryview:
        buffer = self.tree["buffers"][index]
        return memoryview(self._at(buffer["uri"]) if "uri" in buffer else self._binary)

    def _read_image(self, index: int) -> np.ndarray:
        image = self.tree["images"][index]
        content = self._at(image["uri"]) if "uri" in image else bytes(self._view(image["bufferView"]))
        return texture_pixels(open_texture(content))

    def _at(self, uri: str) -> bytes:
        return (
            b64decode(uri.partition(",")[2]) if uri.startswith("data:") else self._linked_file(unquote(uri))
        )


def _primitives(tree: dict) -> Iterator[tuple[np.ndarray, dict]]:
    """Those of triangles, each with its matrix to the scene."""
    roots = tree.get("scenes", [{}])[tree.get("scene", 0)].get("nodes", [])
    waiting, seen = [(np.eye(4), index) for index in roots], set()
    while waiting:
        parent, index = waiting.pop()
        if index in seen:
            continue
        seen.add(index)
        node, local = tree["nodes"][index], np.eye(4)
        rotation = Rotation.from_quat(node.get("rotation", (0, 0, 0, 1))).as_matrix()
        local[:3] = np.column_stack([rotation * node.get("scale", 1), node.get("translation", (0, 0, 0))])
        matrix = parent @ np.reshape(node.get("matrix", np.eye(4)), (4, 4)).T @ local
        waiting += [(matrix, child) for child in node.get("children", [])]
        for primitive in tree["meshes"][node["mesh"]]["primitives"] if "mesh" in node else []:
            if primitive.get("mode", _TRIANGLES) >= _TRIANGLES and "POSITION" in primitive["attributes"]:
                yield matrix, primitive


def _mesh(file: _File, matrix: np.ndarray, primitive: dict, material: Material) -> Mesh:
    uv_maps = {f"TEXCOORD_{texture.uv_map}": texture.uv_map for texture in material.textures.values()}
    widths = {"POSITION": 3, "NORMAL": 3, "COLOR_0": 4} | dict.fromkeys(uv_maps, 2)
    given = {name: file.array(index) for name, index in primitive["attributes"].items() if name in widths}
    count = len(given["POSITION"])
    corners = file.array(primitive["indices"]).ravel() if "indices" in primitive else np.arange(count)
    triangles = _triangles(corners.astype(np.int64), primitive.get("mode", _TRIANGLES))
    if "COLOR_0" in given:
        colours = trimesh.visual.color.to_float(given["COLOR_0"])  # not all exporters say `normalized`
        given["COLOR_0"] = np.pad(colours, ((0, 0), (0, 4 - colours.shape[1])), constant_values=1)
    if any(rows.shape != (count, widths[name]) for name, rows in given.items()):
        raise ValueError("a mesh's attributes do not match its vertices")
    if triangles.size and not 0 <= triangles.min() <= triangles.max() < count:
        raise ValueError("a triangle has a vertex that is not there")
    if "NORMAL" not in given:  # the specification then asks for flat faces
        given = {name: rows[triangles.ravel()].astype(float) for name, rows in given.items()}
        triangles = np.arange(triangles.size).reshape(-1, 3)
        given["NORMAL"] = trimesh.triangles.cross(given["POSITION"][triangles]).repeat(3, 0)
    vertices = given["POSITION"] @ matrix[:3, :3].T + matrix[:3, 3]
    normals = given["NORMAL"] @ np.linalg.pinv(matrix[:3, :3])
    normals /= np.maximum(np.linalg.norm(normals, axis=1, keepdims=True), 1e-30)
    first = next(iter(uv_maps), "")
    if len(uv_maps) > 1:
        in_maps = {number: given[name][triangles] for name, number in uv_maps.items() if name in given}
        material = on_one_uv_map(material, in_maps, uv_maps[first])
    return Mesh(vertices, triangles, normals, material, given.get(first), given.get("COLOR_0"))


def _triangles(corners: np.ndarray, mode: int) -> np.ndarray:
    if mode == _STRIP:
        return trimesh.util.triangle_strips_to_faces([corners])
    if mode == _FAN:
        return trimesh.util.triangle_fans_to_faces([corners])
    return corners.reshape(-1, 3)
