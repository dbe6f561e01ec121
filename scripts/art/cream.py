"""Paints the facial mask and the strokes in its surface."""

import cv2
import numpy as np
from painting import PIXEL, X, Y, blur, both_sides, from_outline, inside, noise, outline, ramp, save, spot

EYE_AND_BROW = [
    (0.1, 0.02),
    (0.075, -0.1),
    (0.1, -0.185),
    (0.27, -0.215),
    (0.42, -0.155),
    (0.41, -0.03),
    (0.33, 0.06),
    (0.2, 0.068),
]


def strokes():
    """Ridges that a fingertip leaves: round the eyes and mouth, out across the forehead."""
    flow = blur(np.minimum(np.hypot(np.abs(X) - 0.24, Y + 0.06), np.hypot(0.75 * X, Y - 0.5) + 0.08), 0.04)
    down, across = np.gradient(flow + 0.012 * noise(5, 0.06))
    length = np.hypot(down, across) + 1e-9
    grain, (rows, columns) = noise(2, 0.011), np.indices(X.shape, np.float32)
    smeared = sum(
        cv2.remap(
            grain,
            np.float32(columns - t * down / length),
            np.float32(rows + t * across / length),
            cv2.INTER_LINEAR,
        )
        for t in np.linspace(-0.11, 0.11, 61) / PIXEL
    )
    return smeared / smeared.std()


if __name__ == "__main__":
    free = np.maximum(both_sides(inside(EYE_AND_BROW)), inside(outline("lips")) + 0.022)
    # The template squeezes the sides of the face, where any unevenness shows three times as large.
    uneven = ramp(-np.abs(X), -0.4, -0.25) * 0.003 * noise(1, 0.025)
    depth = (
        blur(
            np.minimum(
                from_outline() - np.interp(Y, (-0.25, 0.1, 0.6, 0.8), (0.03, 0.115, 0.115, 0.045)), -free
            ),
            0.009,
        )
        + uneven
    )
    nostrils = np.minimum(3 * spot(0.055, 0.308, 0.055, 0.028), 1)
    cover = ramp(depth, -0.001, 0.005) * (1 - nostrils)
    ridges = np.tanh(blur(strokes(), 0.003))
    height = np.sqrt(np.clip(depth / 0.03, 0, 1)) * (0.5 + 0.13 * ridges + 0.06 * noise(3, 0.03))
    hollows = np.clip(1 + 0.8 * (height - blur(height, 0.012)), 0.88, 1.01) / 1.01
    save("creamy-facial-mask", "cream.png", cover * 0.98, hollows[..., None])
    save("creamy-facial-mask", "strokes.png", np.ones_like(height), height[..., None])
    save("creamy-facial-mask", "shadow.png", np.roll(blur(cover, 0.006), round(0.005 / PIXEL), 0))
