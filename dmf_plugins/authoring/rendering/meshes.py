"""Triangle meshes in head space: a pack's 3D models, and the proxy head that hides and catches them."""

from dataclasses import dataclass, replace
from functools import cache
from pathlib import Path
from typing import Any

import numpy as np
import trimesh
from scipy.spatial import ConvexHull
from scipy.spatial.transform import Rotation
from trimesh.visual.material import PBRMaterial

from dmf_core import head
from dmf_core.errors import DmfError
from dmf_plugins.authoring.pack import Model
from dmf_plugins.authoring.rendering.pictures import asset
from dmf_plugins.authoring.rendering.stickers import centre_of

SUFFIXES = (".glb", ".gltf", ".obj")
MAX_BYTES = 200_000_000
MAX_TRIANGLES = 5_000_000
FROM_GLTF = np.diag([1.0, -1, -1])  # there y is up and z is towards the viewer
SKULL_CENTRE, SKULL_RADII = np.array([0, -0.12, 0.6]), np.array([0.505, 0.66, 0.6])


@dataclass(frozen=True)
class Mesh:
    vertices: np.ndarray
    triangles: np.ndarray
    normals: np.ndarray
    material: Any = None  # trimesh's PBRMaterial
    uv: np.ndarray | None = None
    colours: np.ndarray | None = None  # linear RGB for each vertex

    @property
    def opacity(self) -> float:
        blends = self.material.alphaMode == "BLEND" and self.material.baseColorFactor is not None
        return self.material.baseColorFactor[3] / 255 if blends else 1.0


class _InsidePack(trimesh.resolvers.FilePathResolver):
    """Gives a model the files that it names, if they are in the pack. It keeps what trimesh would hide."""

    def __init__(self, assets: Path, model: Path) -> None:
        super().__init__(str(model))
        self._assets, self._folder = assets, model.parent.absolute()
        self.failures: list[DmfError] = []

    def get(self, name: str) -> bytes:
        try:
            path = asset(self._assets, str(self._folder / name.strip()))
            return _small_enough(path).read_bytes()
        except DmfError as error:
            self.failures.append(error)
            raise


def load_model(part: Model, assets: Path) -> list[Mesh]:
    """The model's meshes, scaled to its width and with the middle of its bounds at its place."""
    path = asset(assets, part.file)
    if path.suffix.lower() not in SUFFIXES:
        raise DmfError(f"{path}: a model must be one of {', '.join(SUFFIXES)}")
    resolver = _InsidePack(assets, _small_enough(path))
    try:
        meshes = _meshes_of(trimesh.load_scene(path, resolver=resolver, process=False))
    except Exception as error:  # trimesh raises whatever its parser trips over
        raise next(iter(resolver.failures), DmfError(f"{path}: cannot read the model ({error})")) from error
    if resolver.failures:
        raise resolver.failures[0]
    vertices = np.concatenate([mesh.vertices for mesh in meshes] or [np.zeros((1, 3))])
    low, high = vertices.min(0), vertices.max(0)
    if not 0 < high[0] - low[0] < np.inf or not np.isfinite(vertices).all():
        raise DmfError(f"{path}: it holds no triangles with a width")
    turn = FROM_GLTF @ Rotation.from_euler("xyz", part.rotate, degrees=True).as_matrix()
    scale, middle = part.width / (high[0] - low[0]), (low + high) / 2
    return [
        replace(
            m, vertices=(m.vertices - middle) * scale @ turn.T + centre_of(part), normals=m.normals @ turn.T
        )
        for m in meshes
    ]


def _small_enough(path: Path) -> Path:
    if not path.is_file() or path.stat().st_size > MAX_BYTES:
        raise DmfError(f"{path}: not a file within the limit of {MAX_BYTES:,} bytes")
    return path


def _meshes_of(scene: Any) -> list[Mesh]:
    placed = [
        (matrix, scene.geometry[name]) for matrix, name in map(scene.graph.get, scene.graph.nodes_geometry)
    ]
    placed = [
        (matrix, mesh) for matrix, mesh in placed if isinstance(mesh, trimesh.Trimesh) and len(mesh.faces)
    ]
    if sum(len(mesh.faces) for _, mesh in placed) > MAX_TRIANGLES:
        raise ValueError(f"more than the limit of {MAX_TRIANGLES:,} triangles")
    meshes = []
    for matrix, mesh in placed:
        visual = mesh.visual
        material = getattr(visual, "material", None) or PBRMaterial(metallicFactor=0, roughnessFactor=0.5)
        if not isinstance(material, PBRMaterial):
            material = material.to_pbr()
            material.metallicFactor = 0  # an OBJ's materials know no metal, and glTF's default is all metal
        colours = visual.vertex_colors[:, :3] / 255 if visual.kind in ("vertex", "face") else None
        normals = trimesh.unitize(mesh.vertex_normals @ np.linalg.pinv(matrix[:3, :3]))
        vertices = trimesh.transform_points(mesh.vertices, matrix)
        meshes.append(
            Mesh(vertices, np.asarray(mesh.faces), normals, material, getattr(visual, "uv", None), colours)
        )
    return meshes


@cache
def proxy_head() -> Mesh:
    """The canonical face, closed behind by a skull and the top of a neck."""
    ball = trimesh.creation.icosphere(3).vertices
    skull = np.concatenate([ball * SKULL_RADII + SKULL_CENTRE, ball * (0.36, 0.45, 0.36) + (0, 0.45, 0.6)])
    skull = skull[(skull[:, 2] > 0.42) | (skull[:, 1] < -0.42)]
    # Temples that stand out further than a real head's would leave a gap between it and a hat's brim.
    x, y, _ = head.POINTS.T
    face = head.POINTS + np.outer(np.clip(-0.3 - 6 * y, 0, 1) * (0.03 + 0.75 * x**2), (0, 0, 1))
    vertices = np.concatenate([face, skull])
    rim_and_skull = np.concatenate([head.OVAL, len(head.POINTS) + np.arange(len(skull))])
    back = rim_and_skull[ConvexHull(vertices[rim_and_skull]).simplices]
    back = back[(back >= len(head.POINTS)).any(1)]
    corners = vertices[back]
    outward = np.einsum("ij,ij->i", trimesh.triangles.cross(corners), corners[:, 0] - SKULL_CENTRE) > 0
    forward = trimesh.triangles.cross(np.pad(head.FLAT, ((0, 0), (0, 1)))[head.TRIANGLES])[:, 2] < 0
    triangles = np.concatenate([back, head.TRIANGLES])
    triangles = np.where(np.concatenate([outward, forward])[:, None], triangles, triangles[:, ::-1])
    mesh = trimesh.Trimesh(vertices, triangles)
    return Mesh(mesh.vertices, mesh.faces, mesh.vertex_normals)
