"""Reads a pack's 3D model and places it in head space."""

from dataclasses import replace
from pathlib import Path

import numpy as np
from scipy.spatial.transform import Rotation

from dmf_core import DmfError
from dmf_plugins.authoring.pack import Model
from dmf_plugins.authoring.rendering.gltf import read_gltf
from dmf_plugins.authoring.rendering.meshes import FROM_GLTF, Mesh
from dmf_plugins.authoring.rendering.pictures import asset, read_within
from dmf_plugins.authoring.rendering.stickers import centre_of
from dmf_plugins.authoring.rendering.wavefront import read_obj

READERS = {".glb": read_gltf, ".gltf": read_gltf, ".obj": read_obj}
MAX_BYTES = 200_000_000


def load_model(part: Model, assets: Path) -> list[Mesh]:
    """The model's meshes, scaled to its width and with the middle of its bounds at its place."""
    path = asset(assets, part.file)
    if path.suffix.lower() not in READERS:
        raise DmfError(f"{path}: a model must be one of {', '.join(READERS)}")

    def linked_file(name: str) -> bytes:
        return read_within(asset(assets, str(path.parent.absolute() / name.strip())), MAX_BYTES)

    try:
        meshes = READERS[path.suffix.lower()](read_within(path, MAX_BYTES), linked_file)
    except DmfError:
        raise
    except KeyError as error:
        raise DmfError(f"{path}: cannot read the model ({error} is missing or unknown)") from error
    except Exception as error:  # a damaged model can trip its parser anywhere
        raise DmfError(f"{path}: cannot read the model ({error})") from error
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
