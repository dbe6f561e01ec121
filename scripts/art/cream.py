"""Paints the facial mask and the strokes in its surface."""

import cv2
import numpy as np
from painting import PIXEL, X, Y, blur, both_sides, inside, noise, outline, ramp, save, spot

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
    grain, (rows, columns) = noise(2, 0.006), np.indices(X.shape, np.float32)
    smeared = sum(
        cv2.remap(
            grain,
            np.float32(columns - t * down / length),
            np.float32(rows + t * across / length),
            cv2.INTER_LINEAR,
        )
        for t in np.linspace(-0.07, 0.07, 41) / PIXEL
    )
    return smeared / smeared.std()


if __name__ == "__main__":
    free = np.maximum(both_sides(inside(EYE_AND_BROW)), inside(outline("lips")) + 0.022)
    depth = blur(np.minimum(inside(outline("face")) - 0.03, -free), 0.008) + ramp(-np.abs(X), -0.5, -0.3) * (
        0.003 * noise(1, 0.02) + 0.001 * strokes()
    )
    nostrils = np.minimum(3 * spot(0.055, 0.308, 0.055, 0.028), 1)
    save("creamy-facial-mask", "cream.png", ramp(depth, -0.002, 0.007) * (1 - nostrils) * 0.97)
    height = np.sqrt(np.clip(depth / 0.025, 0, 1)) * (0.42 + 0.05 * strokes() + 0.06 * noise(3, 0.025))
    save("creamy-facial-mask", "strokes.png", np.ones_like(height), height[..., None])
