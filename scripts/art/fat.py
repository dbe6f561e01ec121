"""Paints the light and shade of a fuller face. Mid-grey changes nothing."""

import numpy as np
from painting import X, Y, blur, inside, outline, ramp, save, spot


def crease():
    """Under the chin. It curves up at both ends, and is firmer on its lower side."""
    below = Y - (0.79 - 1.1 * X**2)
    return np.exp(-((below / np.where(below < 0, 0.04, 0.016)) ** 2)) * ramp(-np.abs(X), -0.27, -0.06)


if __name__ == "__main__":
    beside_mouth = np.abs(X) - np.interp(Y, (0.25, 0.36, 0.48, 0.66), (0.125, 0.195, 0.235, 0.235))
    folds = np.exp(-((beside_mouth / np.where(beside_mouth > 0, 0.05, 0.018)) ** 2))
    folds *= ramp(Y, 0.22, 0.32) * ramp(-Y, -0.68, -0.42)
    cheeks = 0.13 * spot(0.35, 0.27, 0.2, 0.2) + 0.08 * spot(0.42, 0.48, 0.17, 0.24)
    # A turned face is not widened on its far side, where light beyond the outline would fall on the wall.
    lit = (cheeks + 0.06 * spot(0, 0.7, 0.15, 0.08)) * ramp(inside(outline("face")), 0, 0.1)
    light = blur(lit - 0.12 * folds - 0.18 * crease(), 0.007)
    # Shade on skin is redder than the skin.
    colour = 0.5 * (1 + light[..., None] * np.where(light[..., None] < 0, (0.85, 1.05, 1.1), 1))
    save("fat-face", "shading.png", np.ones_like(light), colour + 0.002)
