"""Models the straw hat."""

import numpy as np
from PIL import Image
from scipy.spatial.transform import Rotation
from shapes import curve, material, save, sheet

SEAT = np.array([0, -0.38, 0.54])
TILT = Rotation.from_euler("x", -7, degrees=True)  # worn a little back, so that the eyes stay free
LONG = 1.16  # a head is longer than it is wide
ROWS, PLAITS = 26, 56
# Radius and height, from the middle of the crown out to the rolled edge of the brim.
CROWN = [
    (0.001, 0.69),
    (0.22, 0.68),
    (0.42, 0.635),
    (0.545, 0.52),
    (0.605, 0.3),
    (0.625, 0.09),
    (0.64, 0.015),
]
BRIM = [(0.69, -0.012), (0.83, -0.045), (0.97, -0.08), (1.03, -0.09), (1.045, -0.104), (1.02, -0.116)]


def turned(profile, finish):
    radius, height = profile.T[..., None]
    angle = np.linspace(0, 2 * np.pi, 129)
    wave = 0.03 * np.clip((radius - 0.62) / 0.4, 0, 1) ** 2 * np.cos(2 * angle)
    depth = radius + (LONG - 1) * np.minimum(radius, 0.62)
    grid = np.stack(np.broadcast_arrays(radius * np.sin(angle), wave - height, depth * np.cos(angle)), -1)
    along = np.r_[0, np.cumsum(np.linalg.norm(np.diff(profile, axis=0), axis=1))]
    uv = np.stack(np.meshgrid(angle / (2 * np.pi), along / along[-1]), -1)
    return sheet(TILT.apply(grid.reshape(-1, 3)).reshape(grid.shape) + SEAT, finish, uv)


def straw():
    """Rows of straws that go over and under."""
    v, u = (np.indices((1024, 2048)) + 0.5) / np.reshape((1024 / ROWS, 2048 / PLAITS), (2, 1, 1))
    row, across = np.divmod(v, 1)
    bulge = np.abs(np.cos(np.pi * (u + row / 2))) ** 0.7  # each straw dips under its neighbours
    shade = (0.74 + 0.28 * np.sin(np.pi * across) ** 0.5) * (0.82 + 0.2 * bulge)
    colour = np.array([255, 251, 240]) * np.minimum(shade, 1)[..., None] ** (0.62, 0.8, 1.2)
    return Image.fromarray(colour.round().astype(np.uint8))


if __name__ == "__main__":
    body = turned(curve([*CROWN, *BRIM], 120), material((1, 1, 1), 0.65, baseColorTexture=straw()))
    ribbon = curve([(0.608, 0.2), (0.623, 0.19), (0.632, 0.1), (0.655, 0.02), (0.645, 0.005)], 16)
    save([body, turned(ribbon, material((0.012, 0.016, 0.035), 0.55))], "white-straw-hat", "hat.glb")
