"""Paints the beard hair by hair, and writes its dark filter."""

import cv2
import numpy as np
from painting import SIDE, X, Y, blur, inside, noise, outline, ramp, save
from shapes import EFFECTS

from dmf_plugins.authoring.template import on_template

HAIRS, SCALE = 19000, 4
# The right half, from under the nose round the cheek and jaw to below the chin.
HALF = [(0.06, 0.345), (0.15, 0.355), (0.24, 0.385), (0.35, 0.35), (0.46, 0.25), (0.52, 0.12), (0.565, 0.12)]
HALF += [(0.56, 0.33), (0.5, 0.57), (0.38, 0.75), (0.22, 0.86), (0.08, 0.895)]


def growth():
    """How densely hair grows at each pixel."""
    beard = inside([*HALF, *((-x, y) for x, y in HALF[::-1])])
    thinning = np.where(np.abs(X) > 0.17, 1, 0) * ramp(-Y, -0.62, -0.45)
    edge = ramp(beard / (0.035 + 0.1 * blur(thinning, 0.04)), -0.2, 1)
    under_lip = np.maximum(1 - ((np.abs(X) - 0.1) / 0.085) ** 2 - ((Y - 0.615) / 0.05) ** 2, 0)
    return edge * ramp(-inside(outline("lips")), 0.006, 0.035) * (1 - 0.85 * under_lip)


def hairs(density):
    rng, canvas = np.random.default_rng(3), np.zeros((SIDE * SCALE, SIDE * SCALE, 4), np.uint8)
    curl, sheen = noise(1, 0.014), noise(2, 0.01)
    for root in rng.choice(SIDE**2, HAIRS, p=density.ravel() / density.sum()):
        x, y = X.flat[root], Y.flat[root]
        moustache = ramp(0.22 - abs(x), 0, 0.06) * (y < 0.5)
        angle = moustache * np.tanh(x / 0.09) * 0.75 - (1 - moustache) * x * ramp(y, 0.35, 0.75) * 1.2
        angle += 0.2 * curl.flat[root] + rng.normal(0, 0.16) + rng.normal(0, 0.35) * np.linspace(0, 1, 6)
        length = rng.uniform(0.5, 1) * (0.02 + 0.05 * ramp(y, 0.4, 0.8) + 0.02 * density.flat[root])
        path = (x, y) + np.cumsum(np.c_[np.sin(angle), np.cos(angle)], 0) * length / 6
        brightness = np.clip(rng.lognormal(0, 0.42) * (1 + 0.18 * sheen.flat[root]), 0.35, 2.6)
        colour = (*(np.array([52, 41, 34]) * brightness).tolist(), 255)
        cv2.polylines(canvas, [np.round(on_template(path, SIDE * SCALE)).astype(np.int32)], False, colour, 2)
    return cv2.resize(canvas, (SIDE, SIDE), interpolation=cv2.INTER_AREA) / 255


def dark_filter(side=9):
    blue, green, red = np.indices((side,) * 3).reshape(3, -1) / (side - 1)
    colours = np.c_[red, green, blue]
    grey = colours @ (0.299, 0.587, 0.114)
    graded = (0.72 * colours + 0.28 * grey[:, None]) ** 1.14 * (0.85, 0.86, 0.88)
    header = f"LUT_3D_SIZE {side}"
    np.savetxt(EFFECTS / "man-beard" / "assets" / "dark.cube", graded, "%.4f", header=header, comments="")


if __name__ == "__main__":
    density = growth()
    strands = hairs(density)
    off_mouth = ramp(-inside(outline("lips")), -0.012, 0.006)
    save(
        "man-beard",
        "hair.png",
        strands[..., 3] * off_mouth * 0.95,
        strands[..., :3] / (strands[..., 3:] + 1e-6),
    )
    save("man-beard", "shade.png", blur(density**0.7, 0.014) * off_mouth)
    dark_filter()
