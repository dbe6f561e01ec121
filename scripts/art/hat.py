"""Models the straw hat."""

import cv2
import numpy as np
from PIL import Image
from scipy.spatial.transform import Rotation
from shapes import curve, lengths_along, material, save, save_shell, sheet, spaced

SEAT = np.array([0, -0.385, 0.54])
TILT = Rotation.from_euler("x", -5.5, degrees=True)  # worn a little back, so that the eyes stay free
LONG = 1.14  # a head is longer than it is wide
WAVE = 0.03  # the brim dips in front and behind
BRAID = 0.044  # the width of a row
_AROUND = np.linspace(-np.pi, np.pi, 721)
SHELL_ANGLES = spaced(_AROUND[:, None], 1 + 0.45 * np.cos(_AROUND), 49)[:, 0]
# One straw to each of the model's patches, less the chart's border: it hardly learns any other spacing.
STRAWS = (512 - 2) / 8
# Radius and height: from the middle of the crown, round the edge of the brim, and in to the head.
CROWN = [
    (0.001, 0.665),
    (0.25, 0.66),
    (0.47, 0.632),
    (0.572, 0.545),
    (0.608, 0.32),
    (0.622, 0.1),
    (0.632, 0.035),
]
BRIM = [(0.66, 0.002), (0.72, -0.014), (0.85, -0.045), (0.97, -0.074), (1.01, -0.079), (1.027, -0.094)]
UNDERSIDE = [(1.008, -0.107), (0.96, -0.096), (0.84, -0.068), (0.66, -0.03), (0.5, -0.02), (0.36, -0.02)]
PROFILE = curve([*CROWN, *BRIM, *UNDERSIDE], 200)
RIBBON = [(0.613, 0.205), (0.62, 0.198), (0.6235, 0.16), (0.627, 0.1), (0.638, 0.035), (0.641, 0.018)]
CLEARANCE = 0.0095  # between the straw and its shell


def ring(angles):
    """A line round the hat at radius 1; angle 0 is the front."""
    return TILT.apply(np.column_stack([np.sin(angles), WAVE * np.cos(2 * angles), -LONG * np.cos(angles)]))


def rows_of(profile):
    return np.column_stack([profile[:, 0], SEAT + np.outer(profile[:, 1], TILT.apply([0, -1, 0]))])


def turned(profile, finish):
    around, along, rows = np.linspace(0, 1, 129), lengths_along(profile), rows_of(profile)[:, None]
    grid = rows[..., :1] * ring(np.pi * (2 * around - 1)) + rows[..., 1:]
    return sheet(grid, finish, np.stack(np.meshgrid(around, 1 - along / along[-1]), -1))


def straw():
    """Sewn braids, each a herringbone of straws, which differ a little in colour."""
    length, (rows, columns) = lengths_along(PROFILE), (768, 2048)
    v, u = (np.indices((rows, columns)) + 0.5) / np.reshape((rows, columns), (2, 1, 1))
    braid, across = np.divmod(v * length[-1] / BRAID, 1)
    straws = np.interp(np.pi * (2 * u - 1), SHELL_ANGLES, np.linspace(0, STRAWS, len(SHELL_ANGLES)))
    along = (straws + 1.45 * (across - 0.5) * (braid % 2 * 2 - 1)) % 1
    height = np.sin(np.pi * across) ** 0.45 * (0.3 + 0.7 * np.sin(np.pi * along) ** 0.9)
    tones = np.random.default_rng(0).normal(size=(int(braid.max()) + 1, 48))
    tone = cv2.resize(tones, (columns, len(tones)), interpolation=cv2.INTER_CUBIC)[braid[:, 0].astype(int)]
    relief = np.interp(v * length[-1], (1.1, 1.3, 1.55, 1.7), (0.35, 0.27, 0.25, 0.16))  # the brim is pressed
    shade = np.minimum(0.86 + relief * (height - 0.55) + 0.015 * tone, 1)
    colour = np.array([255, 250, 241]) * shade[..., None] ** (0.66, 0.8, 1.05)
    return Image.fromarray(colour.round().astype(np.uint8))


def shell():
    """Its pixels crowd where people look: on the front, and on the crown's wall."""
    line = ring(SHELL_ANGLES) / np.cos(np.gradient(SHELL_ANGLES) / 2)[:, None] ** 0.7  # chords cut corners
    ahead = np.gradient(PROFILE, lengths_along(PROFILE), axis=0)
    outer = PROFILE + CLEARANCE * ahead[:, ::-1] * (-1, 1)
    outer[0, 0] = 0
    density = np.interp(
        lengths_along(PROFILE), (0, 0.45, 0.62, 1.15, 1.25, 1.5, 1.57, 1.62, 1.7, 2.0, 2.25),
        (0.2, 0.6, 1, 1, 0.6, 0.55, 1.5, 1.5, 0.55, 0.5, 0.25),
    )  # fmt: skip
    return line, rows_of(spaced(outer, density, 41))


if __name__ == "__main__":
    body = turned(PROFILE, material((1, 1, 1), 0.6, baseColorTexture=straw()))
    band = turned(curve(RIBBON, 16), material((0.012, 0.014, 0.024), 0.5))
    save([body, band], "white-straw-hat", "hat.glb")
    save_shell("white-straw-hat", *shell())
