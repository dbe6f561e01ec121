"""Paints the beard hair by hair, in a mid tone that any colour can replace, and writes its dark filter."""

import cv2
import numpy as np
from painting import SIDE, X, Y, blur, inside, noise, outline, ramp, save, spot
from shapes import EFFECTS

from dmf_plugins.authoring.template import on_template

MID_TONE = np.array([120, 94, 74])  # the manifest's `colour.art`
SCALE = 4
# From the skin outwards: locks, the hairs in each, their length, brightness and need of dense growth.
COATS = [(9000, 1, 0.8, 0.5, 1), (900, 5, 1.1, 0.75, 2.4), (420, 5, 1.25, 1, 2.6), (1300, 1, 1.3, 1.3, 1.6)]
# The right half, from under the nose round the cheek and jaw to below the chin.
HALF = [(0.06, 0.325), (0.15, 0.335), (0.24, 0.35), (0.35, 0.3), (0.45, 0.2), (0.5, 0.07), (0.565, 0.07)]
HALF += [(0.565, 0.33), (0.51, 0.58), (0.39, 0.77), (0.22, 0.875), (0.08, 0.905)]


def growth():
    """How densely hair grows at each pixel."""
    beard = inside([*HALF, *((-x, y) for x, y in HALF[::-1])])
    on_cheek = ramp(np.abs(X), 0.14, 0.26) * ramp(-np.hypot(X, Y - 0.2), -0.53, -0.44)
    edge = ramp((beard + 0.012 * on_cheek * noise(4, 0.02)) / (0.04 + 0.19 * on_cheek), -0.35, 1)
    bare = np.maximum(spot(0.11, 0.61, 0.125, 0.075), 0.6 * spot(0, 0.37, 0.022, 0.08))
    edge += 0.5 * spot(0.09, 0.37, 0.16, 0.045)
    return edge * ramp(-inside(outline("lips")), 0.004, 0.028) * (1 - 0.72 * bare)


def form():
    """Light from above: on the moustache and the front of the chin, and little beneath the jaw."""
    lit = 0.12 * spot(0.08, 0.385, 0.14, 0.05) + 0.16 * spot(0.03, 0.73, 0.24, 0.13)
    return 1 + lit - 0.4 * ramp(np.hypot(X / 0.95, Y - 0.2), 0.55, 0.74) + 0.07 * noise(2, 0.018)


def lock(rng, x, y, curl, length):
    """Its path from the root. A moustache sweeps outwards, and the rest towards the chin."""
    moustache = ramp(0.24 - abs(x), 0, 0.08) * (y < 0.5)
    sweep = moustache * np.tanh(x / 0.09) * 0.7 - (1 - moustache) * x * ramp(y, 0.05, 0.7) * 1.3
    stray = 0.24 * curl + rng.normal(0, 0.22) + rng.normal(0, 0.9) * np.linspace(-0.5, 1, 8)
    # The template squeezes the sides of the face, where a stray hair would stray three times as far.
    angle = sweep + stray * (
        1 - 0.7 * ramp(np.hypot(x, 0.6 * (y - 0.2)), 0.36, 0.48) * ramp(abs(x), 0.2, 0.35)
    )
    return (x, y) + np.cumsum(np.c_[np.sin(angle), np.cos(angle)], 0) * length / 8


def hairs(density):
    rng, canvas = np.random.default_rng(3), np.zeros((SIDE * SCALE, SIDE * SCALE, 4), np.uint8)
    curl, light = noise(1, 0.016), form()
    lengths = (0.045 + density * (0.022 + 0.05 * ramp(Y, 0.45, 0.8))) * (1 - 0.3 * (Y < 0.45))
    for locks, count, length, brightness, choosiness in COATS:
        odds = density.ravel().astype(float) ** choosiness
        for root in rng.choice(SIDE**2, locks, p=odds / odds.sum()):
            reach = length * lengths.flat[root] * rng.uniform(0.6, 1.1)
            path = lock(rng, X.flat[root], Y.flat[root], curl.flat[root], reach)
            # Only hair that lies under other hair is in the shade.
            level = np.interp(density.flat[root], (0.3, 0.9), (0.8, brightness)) * light.flat[root]
            level *= rng.lognormal(0, 0.2)
            for _ in range(count):
                hair = path + rng.normal(0, 0.004, 2) * np.linspace(1, 0.3, 8)[:, None]
                points = np.round(on_template(hair, SIDE * SCALE)).astype(np.int32)
                # A hair leaves the shade of the others, and catches the light where it bends.
                root_width = 2 if density.flat[root] > 0.5 else 1
                for part, width, shade in (
                    (points[:4], root_width, 0.72),
                    (points[3:6], root_width, 1.12),
                    (points[5:], 1, 1),
                ):
                    cv2.polylines(canvas, [part], False, (*(MID_TONE * level * shade).tolist(), 255), width)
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
    alpha, opacity = (
        strands[..., 3],
        0.6 + 0.37 * ramp(blur(density, 0.02), 0.05, 0.6),
    )  # lone hairs are finer
    save("man-beard", "hair.png", alpha * off_mouth * opacity, strands[..., :3] / (alpha[..., None] + 1e-6))
    save("man-beard", "shade.png", blur(np.roll(alpha, 4, 0), 0.012) * off_mouth)
    dark_filter()
