"""Spreads the facial mask with a fingertip, stroke by stroke. Where the coat is thin, the skin shows."""

import cv2
import numpy as np
from painting import (
    PIXEL,
    SIDE,
    X,
    Y,
    blur,
    both_sides,
    from_outline,
    inside,
    noise,
    outline,
    ramp,
    save,
    spot,
)
from scipy.spatial import KDTree
from shapes import curve

EYE_AND_BROW = [(0.115, 0.02), (0.095, -0.08), (0.12, -0.17), (0.27, -0.2), (0.4, -0.15), (0.385, -0.02)]
EYE_AND_BROW += [(0.32, 0.055), (0.2, 0.062)]
# Half a finger's width and its path, on the right of the face. The left gets nearly the same.
STROKES = [
    (0.06, [(0.02, -0.24), (0.2, -0.27), (0.43, -0.2)]),
    (0.06, [(-0.08, -0.32), (0.14, -0.35), (0.36, -0.3)]),
    (0.065, [(0.05, 0.76), (0.26, 0.68), (0.46, 0.42)]),
    (0.07, [(0.2, 0.56), (0.33, 0.44), (0.47, 0.2)]),
    (0.075, [(0.17, 0.34), (0.32, 0.29), (0.48, 0.08)]),
    (0.06, [(0.08, 0.12), (0.24, 0.16), (0.46, 0.02)]),
    (0.07, [(0.22, 0.17), (0.33, 0.24), (0.34, 0.46)]),
    (0.035, [(-0.02, 0.375), (0.12, 0.385), (0.24, 0.48)]),
    (0.05, [(-0.1, 0.67), (0.04, 0.68), (0.17, 0.63)]),
]
NOSE = (0.06, [(0, -0.24), (0.005, 0), (0, 0.25)])


def stroke(rng, width, points):
    """Its share of each pixel, the coat that it leaves, and the streaks in that."""
    path = curve(np.add(points, rng.normal(0, 0.012, (3, 2))), 300)
    near = (np.abs(X - path[:, 0].mean()) < 0.36) & (np.abs(Y - path[:, 1].mean()) < 0.36)
    places = np.c_[X[near], Y[near]]
    distance, index = KDTree(path).query(places)
    heading = np.gradient(path, axis=0)[index]
    across = ((places - path[index]) * heading[:, ::-1]) @ (1, -1) / np.linalg.norm(heading, axis=1)
    along = index / len(path)
    grooves = cv2.GaussianBlur(rng.normal(size=(256, 16)), (0, 0), 2.6)
    streaks = (grooves / grooves.std())[(across * 400 + 128).astype(int).clip(0, 255)]
    streaks = streaks[:, 4] * (1 - along) + streaks[:, 11] * along
    out = distance / (width * (1 + 0.2 * np.sin(9 * along + rng.uniform(0, 6))))
    # A finger pushes cream aside into two ridges, and runs dry towards its end.
    ridges = 0.3 + 0.28 * np.sin(11 * along + rng.uniform(0, 6) + 2 * np.sign(across))
    coat = (0.5 + ridges * np.exp(-(((out - 0.8) / 0.24) ** 2))) * (1.2 - 0.4 * along) + 0.075 * streaks
    result = np.zeros((3, SIDE, SIDE))
    result[:, near] = ramp(-out, -1.12, -0.85) * ramp(along, -0.05, 0.25), coat, streaks
    return result


def coat():
    """Its thickness, and the streaks that fray its rim."""
    rng, thickness, streaks = np.random.default_rng(6), 0.55 + 0.05 * noise(3, 0.03), 0.5 * noise(4, 0.008)
    both = [(width, np.multiply(points, (side, 1))) for width, points in STROKES for side in (1, -1)]
    for share, left, grooves in (stroke(rng, *each) for each in (NOSE, *both)):
        thickness, streaks = thickness + share * (left - thickness), streaks + share * (grooves - streaks)
    return blur(thickness, 0.003) + 0.045 * noise(7, 0.012) + 0.06 * noise(8, 0.03), blur(streaks, 0.002)


def hollows():
    """Shade that the mesh is too coarse for: round the nose, under the lip and the brows."""
    nose = 0.2 * spot(0.125, 0.27, 0.035, 0.075) + 0.24 * spot(0.03, 0.325, 0.12, 0.04)
    folds = 0.14 * spot(0.085, 0.06, 0.055, 0.17) + 0.1 * spot(0.19, 0.39, 0.05, 0.11)
    return 1 - nose - folds - 0.17 * spot(0, 0.615, 0.15, 0.045) - 0.12 * ramp(-from_outline(), -0.3, -0.05)


if __name__ == "__main__":
    thickness, streaks = coat()
    free = np.maximum(both_sides(inside(EYE_AND_BROW)), inside(outline("lips")) + 0.008)
    margin = from_outline() - np.interp(Y, (-0.25, 0.1, 0.6, 0.8), (0.005, 0.07, 0.06, 0.02))
    depth = blur(np.minimum(margin / np.interp(Y, (-0.3, 0.1), (0.05, 0.09)), -free / 0.032), 0.008)
    ragged = depth + ramp(depth, -0.25, 0.2) * (0.18 * streaks + 0.11 * noise(1, 0.02))
    thickness *= 0.16 * ramp(ragged, -0.05, 0.35) + 0.84 * ramp(ragged, 0.48, 0.8)
    thickness *= 1 - np.minimum(3 * spot(0.055, 0.308, 0.055, 0.028), 1)
    cover = 0.97 * (1 - np.exp(-5.6 * thickness))
    # Ridges shade what lies beside and below them, whichever side the lamp is on.
    under_ridges = np.roll(blur(thickness, 0.005), round(0.009 / PIXEL), 0) - thickness
    creases = np.clip(1 + 0.42 * (thickness - blur(thickness, 0.014)) - 0.3 * under_ridges.clip(0), 0.8, 1)
    shade = (blur(hollows(), 0.006) * creases)[..., None] ** (0.85, 1, 1.15)
    save("creamy-facial-mask", "cream.png", cover, shade)
    save("creamy-facial-mask", "strokes.png", np.ones_like(cover), 0.95 * thickness[..., None])
