"""Triangle meshes with glTF's materials, and the proxy head that hides a model and takes its shadow."""

from dataclasses import dataclass, field
from functools import cache

import numpy as np
import trimesh
from scipy.spatial import ConvexHull

from dmf_core.face import head

MAX_TRIANGLES = 5_000_000
FROM_GLTF = np.diag([1.0, -1, -1])  # there y is up and z is towards the viewer
SKULL_CENTRE, SKULL_RADII = np.array([0, -0.12, 0.6]), np.array([0.505, 0.66, 0.6])


@dataclass(frozen=True)
class Texture:
    pixels: np.ndarray  # RGBA bytes
    to_uv: np.ndarray = field(default_factory=lambda: np.eye(3))
    wraps: tuple[str, str] = ("repeat", "repeat")  # along u and v; or "clamp" or "mirror"
    nearest: bool = False
    uv_map: int = 0


@dataclass(frozen=True)
class Material:
    """Factors are linear and multiply their textures. The default is a white plastic."""

    colour: np.ndarray = field(default_factory=lambda: np.ones(3))
    metallic: float = 0.0
    roughness: float = 0.5
    alpha_mode: str = "OPAQUE"  # or "MASK" or "BLEND"
    alpha: float = 1.0
    alpha_cutoff: float = 0.5
    transmission: float = 0.0
    normal_scale: float = 1.0
    colour_texture: Texture | None = None  # sRGB
    alpha_texture: Texture | None = None  # in its fourth channel
    metallic_roughness_texture: Texture | None = None  # in its blue and its green
    normal_texture: Texture | None = None

    @property
    def textures(self) -> dict[str, Texture]:
        """By their fields' names, the colour's first."""
        return {name: value for name, value in vars(self).items() if isinstance(value, Texture)}


@dataclass(frozen=True)
class Mesh:
    vertices: np.ndarray
    triangles: np.ndarray
    normals: np.ndarray
    material: Material = field(default_factory=Material)
    uv: np.ndarray | None = None  # v runs down the picture
    colours: np.ndarray | None = None  # linear RGBA for each vertex, which multiplies the material's


def check_size(triangles: int) -> None:
    if triangles > MAX_TRIANGLES:
        raise ValueError(f"more than the limit of {MAX_TRIANGLES:,} triangles")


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
