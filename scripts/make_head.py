"""Rebuilds dmf_core/head.npz, the canonical head. A new head invalidates every trained model.

python scripts/make_head.py FACES_FOLDER
"""

import sys
from itertools import combinations, pairwise
from pathlib import Path

import numpy as np
from scipy.optimize import linear_sum_assignment
from scipy.spatial import Delaunay, distance_matrix

from dmf_core.face import KEY_POINTS, OUTLINES, Pose

MIRROR = np.array([-1, 1, 1])
# Opens the mouth and eyes on the flat template, so that their insides have pixels of their own.
OPENINGS = {"mouth": (0.014, 0.22, 0.25), "left-eye": (0.008, 0.1, 0.08), "right-eye": (0.008, 0.1, 0.08)}


def normalised(mesh):
    origin = mesh[list(KEY_POINTS["between-eyes"])].mean(0)
    return (mesh - origin) / np.linalg.norm(mesh[454] - mesh[234])


def mean_head(meshes):
    """The Procrustes mean of the meshes that face the camera, turned as they are on average."""
    meshes = [normalised(mesh) for mesh in meshes]
    frontal = [mesh for mesh in meshes if np.abs(mesh[454] - mesh[234])[1:].max() < 0.15]
    head = np.mean(frontal, 0)
    for _ in range(3):
        head = normalised(np.mean([Pose.fitter(mesh)(head).place(mesh) for mesh in frontal], 0))
    _, twin = linear_sum_assignment(distance_matrix(head, head * MIRROR) ** 2)
    return normalised((head + head[twin] * MIRROR) / 2)


def flattened(head):
    """The head from the front, with its steep sides spread out."""
    flat = head[:, :2] * (1 + 0.3 * np.maximum(head[:, 2:], 0))
    for name, (gap, half_width, reach) in OPENINGS.items():
        outline = flat[list(OUTLINES[name])]
        half = len(outline) // 2
        midline = (outline[: half + 1] + outline[-np.arange(half + 1)]) / 2
        midline = midline[np.argsort(midline[:, 0])]
        below = flat[:, 1] - np.interp(flat[:, 0], *midline.T)
        across = np.clip(1 - ((flat[:, 0] - midline[:, 0].mean()) / half_width) ** 2, 0, 1)
        flat[:, 1] += gap * np.tanh(below / 0.004) * across * np.clip(1 - np.abs(below) / reach, 0, 1)
    return flat


def triangulated(flat):
    """Delaunay triangles, with edges flipped until none crosses the outline of the lips or an eye."""
    triangles = [set(triangle) for triangle in Delaunay(flat).simplices.tolist()]

    def area(a, b, c):
        return np.linalg.det(flat[[b, c]] - flat[a])

    def cross(a, b, c, d):
        return len({a, b, c, d}) == 4 and area(a, b, c) * area(a, b, d) < 0 > area(c, d, a) * area(c, d, b)

    for outline in OUTLINES.values():
        for a, b in pairwise((*outline, outline[0])):
            while not any({a, b} <= triangle for triangle in triangles):
                for first, second in combinations(triangles, 2):
                    edge, other = first & second, first ^ second
                    if len(edge) == 2 and a in other and cross(a, b, *edge) and cross(*edge, *other):
                        triangles.remove(first)
                        triangles.remove(second)
                        triangles += [other | {end} for end in edge]
                        break
                else:
                    raise RuntimeError(f"cannot join points {a} and {b}")
    return np.array([sorted(triangle) for triangle in triangles], np.int16)


def save_head(meshes):
    head = mean_head(meshes)
    flat = flattened(head)
    triangles = triangulated(flat)
    np.savez(Path(__file__).parents[1] / "dmf_core" / "head.npz", points=head, flat=flat, triangles=triangles)


if __name__ == "__main__":
    from dmf_plugins.collection import find_portraits

    save_head([portrait.face.mesh for portrait in find_portraits(Path(sys.argv[1]))])
