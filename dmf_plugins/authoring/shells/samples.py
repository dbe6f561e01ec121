"""Points on a prop: those that its shell must hold, and those that people will see."""

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np
import trimesh

from dmf_core.face import Pose
from dmf_plugins.authoring.rendering.meshes import Mesh, proxy_head
from dmf_plugins.authoring.viewpoints import viewpoint

SAMPLES, VIEWS = 150_000, 20
SEEN = 400  # points that are kept of each view
PIXELS = 70  # along the prop's longest side, so that each holds a few samples
FINEST_PIXEL = 0.016  # face widths; the head has too few samples to hide finer ones


class View(NamedTuple):
    angles: np.ndarray
    points: np.ndarray  # one for each of some pixels that the prop fills


def surface_points(meshes: Sequence[Mesh]) -> np.ndarray:
    """Spread evenly, in random order."""
    whole = trimesh.util.concatenate(
        [trimesh.Trimesh(m.vertices, m.triangles, process=False) for m in meshes]
    )
    return trimesh.sample.sample_surface(whole, SAMPLES, seed=0)[0].astype(np.float32)


def views_of(points: np.ndarray) -> list[View]:
    """In poses such as training draws."""
    with_head = np.concatenate([points, surface_points([proxy_head()])])
    pixel, views = max(np.ptp(points, axis=0).max() / PIXELS, FINEST_PIXEL), list[View]()
    for index in range(VIEWS):
        # In opposite pairs, or so few would lean to one side.
        yaw, pitch, _ = angles = -views[-1].angles if index % 2 else viewpoint(index // 2).angles * (1, 1, 0)
        x, y, depth = Pose.turned(yaw, pitch).rotation.astype(np.float32) @ with_head.T
        columns, rows = (((axis - axis.min()) / pixel).astype(int) for axis in (x, y))
        cells = rows * (columns.max() + 1) + columns
        nearest = np.full(cells.max() + 1, np.inf, np.float32)
        np.minimum.at(nearest, cells, depth)
        views.append(View(angles, points[(depth == nearest[cells])[: len(points)]][:SEEN]))
    return views


def thinned(points: np.ndarray, spacing: float) -> np.ndarray:
    """The outermost in each cube of that side, so that a wire or a tip is held as firmly as a sheet."""
    points = points[np.argsort(-np.linalg.norm(points, axis=1))]
    cubes = ((points - points.min(0)) / spacing).astype(int)
    return points[np.unique(np.ravel_multi_index(tuple(cubes.T), cubes.max(0) + 1), return_index=True)[1]]
