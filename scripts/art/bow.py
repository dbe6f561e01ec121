"""Models the satin bow, in white; the pack colours it."""

import numpy as np
from scipy.spatial.transform import Rotation
from shapes import material, mirrored, save, sheet

PLACE = np.array([0.3, -0.68, 0.06])
TURN = Rotation.from_euler("zxy", (24, -14, -16), degrees=True)
SATIN = material((1, 1, 1), 0.42, metallic=0.7)
ALONG, ACROSS = np.meshgrid(np.linspace(0, 1, 72), np.linspace(-1, 1, 48), indexing="ij")


def loop():
    """A ribbon that goes out and back, gathered into folds at the knot."""
    out = np.sin(np.pi * ALONG)
    folds = np.cos(2.6 * np.pi * ACROSS + 0.5) * 0.026 * (1 - out**2) * np.minimum(1, 5 * out + 0.3)
    x = 0.015 + 0.33 * out * (1 - 0.1 * ACROSS**2 - 0.05 * np.exp(-((ACROSS / 0.35) ** 2)))
    y = ACROSS * (0.035 + 0.145 * out**0.85) - 0.025 * out
    z = -0.075 * np.sin(2 * np.pi * ALONG) * (1 - 0.6 * ACROSS**2) + folds + 0.04 * out
    return np.stack([x, y, z], -1)


def tail():
    length = ALONG * (0.27 + 0.06 * np.abs(ACROSS))
    width = ACROSS * (0.025 + 0.05 * ALONG**0.7)
    z = 0.02 - 0.06 * ALONG + 0.013 * np.cos(1.7 * np.pi * ACROSS + 3 * ALONG) + 0.012 * np.sin(7 * ALONG)
    return np.stack([0.55 * length + 0.83 * width, 0.83 * length - 0.55 * width, z], -1)


def knot():
    radius = 1 - 0.25 * ACROSS**4 + 0.05 * np.cos(3 * np.pi * ACROSS + 4 * np.sin(2 * np.pi * ALONG))
    angle = 2 * np.pi * ALONG
    return np.stack(
        [0.052 * ACROSS, 0.066 * radius * np.sin(angle), 0.06 * radius * np.cos(angle) - 0.01], -1
    )


if __name__ == "__main__":
    meshes = [*mirrored([sheet(loop(), SATIN), sheet(tail(), SATIN)]), sheet(knot(), SATIN)]
    for mesh in meshes:
        mesh.vertices = TURN.apply(np.array(mesh.vertices)) + PLACE
    save(meshes, "green-bow", "bow.glb")
