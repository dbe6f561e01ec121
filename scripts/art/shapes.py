"""Modelling tools for our 3D props. Everything is built in head space: x right, y down, z back."""

from contextlib import contextmanager
from pathlib import Path

import numpy as np
import tomlkit
import trimesh
from scipy.interpolate import CubicSpline
from trimesh.visual.material import PBRMaterial

EFFECTS = Path(__file__).parents[2] / "effects"


def curve(points, count=96, closed=False):
    """A smooth curve through the points; further columns, such as a width, are interpolated too."""
    points = np.array([*points, points[0]] if closed else points, float)
    knots = np.r_[0, np.cumsum(np.linalg.norm(np.diff(points[:, :3], axis=0), axis=1) ** 0.5)]
    spline = CubicSpline(knots, points, bc_type="periodic" if closed else "natural")
    return spline(np.linspace(0, knots[-1], count))


def lengths_along(points):
    return np.r_[0, np.cumsum(np.linalg.norm(np.diff(points, axis=0), axis=1))]


def spaced(points, density, count):
    """New points along a line, closer together where its points' density is higher."""
    amount = np.r_[0, np.cumsum(np.diff(lengths_along(points)) * (density[1:] + density[:-1]))]
    return np.column_stack([np.interp(np.linspace(0, amount[-1], count), amount, axis) for axis in points.T])


def sheet(grid, material, uv=None):
    """A surface through a rows x columns x 3 grid of points."""
    rows, columns = grid.shape[:2]
    corner = (np.arange(rows - 1)[:, None] * columns + np.arange(columns - 1)).ravel()
    faces = np.r_[
        np.c_[corner, corner + columns, corner + 1], np.c_[corner + 1, corner + columns, corner + columns + 1]
    ]
    mesh = trimesh.Trimesh(grid.reshape(-1, 3), faces, process=False)
    mesh.visual = trimesh.visual.TextureVisuals(None if uv is None else uv.reshape(-1, 2), material)
    return mesh


def bar(path, width, depth, material, back=(0, 0, 1), squareness=3.0):
    """A rounded bar along a path, `depth` thick along `back` and `width` across both."""
    along = trimesh.unitize(np.gradient(path, axis=0))
    across = trimesh.unitize(np.cross(along, back))
    angle = np.linspace(0, 2 * np.pi, 21)
    x, y = (np.sign(v) * np.abs(v) ** (2 / squareness) / 2 for v in (np.cos(angle), np.sin(angle)))
    across, behind = across * np.reshape(width, (-1, 1)), np.cross(across, along) * np.reshape(depth, (-1, 1))
    rings = path[:, None] + across[:, None] * x[:, None] + behind[:, None] * y[:, None]
    if np.allclose(path[0], path[-1]):
        return sheet(np.r_[rings[:-1], rings[:1]], material)
    return sheet(np.r_[0 * rings[:1] + path[0], rings, 0 * rings[:1] + path[-1]], material)


def mirrored(meshes):
    return [*meshes, *(mesh.copy().apply_transform(np.diag([-1, 1, 1, 1])) for mesh in meshes)]


def material(colour, roughness, metallic=0.0, opacity=1.0, **textures):
    mode = "OPAQUE" if opacity == 1 else "BLEND"
    factors = {
        "baseColorFactor": [*map(float, colour), opacity],
        "roughnessFactor": roughness,
        "metallicFactor": metallic,
    }
    return PBRMaterial(**factors, alphaMode=mode, **textures)


def save(meshes, effect, name):
    """Write a GLB, and have the pack put it where it was built."""
    scene = trimesh.Scene([mesh.copy().apply_transform(np.diag([1, -1, -1, 1])) for mesh in meshes])
    scene.export(EFFECTS / effect / "assets" / name, include_normals=True)
    middle = scene.bounds.mean(0) * (1, -1, -1)
    with _pack_of(effect) as pack:
        for model in pack["model"]:
            model.update(at="between-eyes", offset=_short(middle), width=_short(scene.extents[0]))


def save_shell(effect, line, rows):
    with _pack_of(effect) as pack:
        shell = pack["chart"].setdefault("shell", tomlkit.table())
        for key, values in (("line", line), ("rows", rows)):
            shell[key] = tomlkit.array(str(_short(values))).multiline(True)


@contextmanager
def _pack_of(effect):
    path = EFFECTS / effect / "assets" / "pack.toml"
    pack = tomlkit.parse(path.read_text())
    yield pack
    path.write_text(tomlkit.dumps(pack))


def _short(values):
    return (np.round(values, 4) + 0.0).tolist()  # the sum turns -0.0 into 0.0
