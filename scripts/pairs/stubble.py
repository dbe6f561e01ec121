"""Makes the pairs of the effect stubble."""

import cv2
import numpy as np
from hair_colour import has_hair
from making import LUMA, Subject, main, ramp

SIDE = 2000  # of the painting, which is two face widths
HAIRS = 26_000  # that are thrown at the lower face; those that miss the beard fall away


def growth(x: np.ndarray, y: np.ndarray) -> np.ndarray:
    """From 0 to 1 on the face template: how thickly a beard grows."""
    x = np.abs(x)
    cheek_line = np.interp(x, (0, 0.2, 0.3, 0.45, 0.56), (0.42, 0.42, 0.4, 0.28, 0.1))
    cheeks = ramp(y - cheek_line, -0.03, 0.13)
    moustache = ramp(y - 0.335 - 1.1 * x * x, 0, 0.035) * ramp(x, 0.27, 0.2) * (0.6 + 0.4 * ramp(x, 0, 0.04))
    lips = ramp(np.hypot(x / 0.222, (y - 0.503) / 0.098), 0.95, 1.15)
    under_lip = 1 - 0.7 * np.exp(-(((x - 0.12) / 0.06) ** 2) - ((y - 0.63) / 0.04) ** 2)
    jaw = ramp(np.hypot(x / 0.57, (y - 0.15).clip(min=0) / 0.68), 1.0, 0.92)
    return np.maximum(cheeks, moustache) * lips * under_lip * jaw


def unshaven(subject: Subject, rng: np.random.Generator) -> np.ndarray:
    """Three days' growth in the colour of the head's hair, lit as the skin beneath is."""
    roots = rng.uniform((-0.6, 0.05), (0.6, 0.85), (HAIRS, 2))
    roots = roots[rng.random(HAIRS) < 0.55 * growth(*roots.T)]
    angles = rng.normal(np.where(roots[:, 1] < 0.45, 2.5, -0.5) * roots[:, 0].clip(-0.3, 0.3), 0.4)
    tips = roots + rng.uniform(0.005, 0.016, (len(roots), 1)) * np.column_stack(
        [np.sin(angles), np.cos(angles)]
    )
    painting = np.zeros((SIDE, SIDE), np.uint8)
    strokes = np.round((np.stack([roots, tips], 1) + 1) * SIDE * 8).astype(np.int32)
    for strength, some in zip((150, 205, 255), np.array_split(strokes, 3), strict=True):
        cv2.polylines(painting, list(some), False, strength, 1, cv2.LINE_AA, 4)
    hairs = 1 - np.exp(-2.2 * subject.from_template(painting / np.float32(255)))
    on_skin = subject.blur(subject.area("face") * (1 - subject.area("lips")), 0.006) * (1 - subject.hair)
    cover = ((0.08 * growth(*np.moveaxis(subject.places, 2, 0)) + 0.92 * hairs) * on_skin)[..., None]
    hair, skin = subject.mean(subject.hair**4), subject.mean(subject.skin)
    colour = hair * np.interp(hair @ LUMA, (0.3, 0.6), (0.75, 1.0))
    return subject.pixels * (1 + cover * ((colour / skin).clip(0.08, 1.8) - 1))


if __name__ == "__main__":
    main({"after": unshaven}, 50, has_hair, width=300)
