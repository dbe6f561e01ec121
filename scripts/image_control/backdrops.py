"""What stands behind a sitter: views of panoramas, and clutter in the colours of hair and skin."""

from pathlib import Path

import cv2
import numpy as np
from hands import mottle

SIDE = 192
_BROWNS = np.array([[1, 0.75, 0.55], [1, 0.85, 0.6], [1, 0.55, 0.3], [1, 1, 1]])


def read_panoramas(folder: Path) -> list[np.ndarray]:
    """Exposed for their median, in sRGB from 0 to 255."""
    import mitsuba

    mitsuba.set_variant("scalar_rgb")
    lights = [
        np.array(mitsuba.Bitmap(str(path)), np.float32)[..., :3] for path in sorted(folder.glob("*.exr"))
    ]
    exposed = [(light.clip(0) * 0.2 / np.median(light)) ** (1 / 2.2) for light in lights]
    return [cv2.convertScaleAbs(np.tanh(picture * 1.15), alpha=255) for picture in exposed]


def backdrop(rng: np.random.Generator, panoramas: list[np.ndarray]) -> np.ndarray:
    picture = _view(rng, panoramas) if rng.random() < 0.7 else _plain(rng)
    for _ in range(rng.choice([0, 0, 2, 6, 14])):
        shape, size = np.zeros((SIDE, SIDE), np.uint8), np.exp(rng.uniform(1, 5, 2))
        box = (tuple(rng.uniform(0, SIDE, 2)), tuple(size), rng.normal(0, rng.choice([3, 50])))
        if rng.random() < 0.3:
            cv2.ellipse(shape, box, (255,), -1, cv2.LINE_AA)
        else:
            cv2.fillConvexPoly(shape, cv2.boxPoints(box).astype(np.int32), (255,), cv2.LINE_AA)
        filling = _view(rng, panoramas) if rng.random() < 0.4 else _plain(rng)
        picture += (filling - picture) * (shape[..., None] / np.float32(255))
    return cv2.GaussianBlur(picture, (0, 0), np.exp(rng.uniform(-1, 1))).clip(0, 255).astype(np.uint8)


def _view(rng: np.random.Generator, panoramas: list[np.ndarray]) -> np.ndarray:
    panorama = panoramas[rng.integers(len(panoramas))]
    height, width = panorama.shape[:2]
    side = int(height * rng.uniform(0.15, 0.6))
    top = int(np.clip(rng.normal(0.5, 0.12) * height - side / 2, 0, height - side))
    piece = np.take(panorama[top : top + side], np.arange(side) + rng.integers(width), 1, mode="wrap")
    return cv2.resize(piece, (SIDE, SIDE)) * np.exp(rng.normal(0, 0.4) + rng.normal(0, 0.1, 3)).astype("f")


def _plain(rng: np.random.Generator) -> np.ndarray:
    hue = _BROWNS[rng.integers(len(_BROWNS))] if rng.random() < 0.6 else rng.uniform(0.2, 1, 3)
    grain = cv2.resize(rng.standard_normal(rng.integers(2, 60, 2), np.float32), (SIDE, SIDE))
    shade = 1 + mottle(rng, 3, SIDE) * 0.12 + grain * rng.choice([0, 0, 0.05, 0.2])
    return (shade[..., None] * hue * rng.uniform(10, 255)).astype(np.float32)
