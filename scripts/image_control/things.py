"""Cards, phones, cups, microphones and shapeless things, as sprites like those of `hands`."""

import cv2
import numpy as np
from hands import SIDE, UNIT, mottle


def thing_sprite(rng: np.random.Generator) -> np.ndarray:
    """Its top is a little above the sprite's centre, and it is too large to lie within a face."""
    solid = cv2.GaussianBlur(_outline(rng).astype(np.float32), (0, 0), rng.uniform(0.6, 4))
    solid = cv2.GaussianBlur((solid > 0.5).astype(np.float32), (3, 3), 0.6)
    rim = cv2.GaussianBlur(solid, (0, 0), rng.uniform(1, 6)) - 1
    shade = 1 + rim * rng.uniform(-0.4, 1) + mottle(rng, rng.integers(3, 9)) * rng.uniform(0, 0.16)
    shade += mottle(rng, rng.integers(20, 100)) * rng.choice([0, 0.02, 0.12, 0.3])
    for _ in range(rng.choice([0, 0, 4, 25])):
        corner, level = rng.integers(60, SIDE - 30, 2), (rng.uniform(0.2, 1.8),)
        if rng.random() < 0.5:
            cv2.rectangle(shade, corner, corner + rng.integers(-40, 40, 2), level, rng.choice([-1, 1, 2]))
        else:
            cv2.polylines(shade, [corner + rng.integers(-12, 12, (8, 2)).cumsum(0)], False, level)
    return cv2.merge([shade.clip(0.05), np.zeros_like(shade), np.ones_like(shade), solid])


def _outline(rng: np.random.Generator) -> np.ndarray:
    y, x = (np.mgrid[:SIDE, :SIDE] - SIDE / 2) / UNIT
    kind, half_width = rng.choice(4, p=[0.45, 0.15, 0.2, 0.2]), np.exp(rng.uniform(np.log(0.05), np.log(0.8)))
    if kind == 0:
        bar = np.abs(x) < half_width * (1 + y * rng.normal(0, 0.1))
        return bar & (y > x * rng.normal(0, 0.15) - 0.3) & (y < rng.uniform(0.8, 2.5))
    if kind == 1:
        return (np.hypot(x, y) < rng.uniform(0.14, 0.3)) | ((np.abs(x) < rng.uniform(0.05, 0.12)) & (y > 0))
    oval = np.hypot(x / rng.uniform(0.25, 0.8), (y - 0.35) / rng.uniform(0.5, 0.8))
    return oval + (kind == 3) * 0.22 * mottle(rng, rng.integers(6, 16)) < 1
