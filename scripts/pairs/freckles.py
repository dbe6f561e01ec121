"""Makes the pairs of the effect freckles."""

from functools import partial

import cv2
import numpy as np
from making import Subject, main

SIDE = 1600  # of the painting, which is two face widths
FRECKLES = 520
MELANIN = np.array([0.27, 0.42, 0.54], np.float32)  # how much red, green and blue the darkest one takes


def freckled(subject: Subject, rng: np.random.Generator, strength: float = 1.0) -> np.ndarray:
    """Thickest over the nose and the cheekbones, with many small and faint and a few large."""
    patches = np.array(
        [(0, 0.12, 0.07, 0.06), (-0.24, 0.17, 0.11, 0.065), (0.24, 0.17, 0.11, 0.065), (0, 0.12, 0.27, 0.15)]
    )
    chosen = patches[rng.choice(len(patches), FRECKLES, p=(0.16, 0.32, 0.32, 0.2))]
    painting = np.zeros((SIDE, SIDE), np.float32)
    marks = [(rng.uniform(0.2, 1) ** 1.3, place) for place in rng.normal(chosen[:, :2], chosen[:, 2:])]
    for depth, place in sorted(marks, key=lambda mark: mark[0]):
        radius = min(0.0042 * rng.lognormal(0, 0.35), 0.011)
        turns = np.linspace(0, 2 * np.pi, 7, endpoint=False)
        outline = place + radius * rng.uniform(0.75, 1.35, (7, 1)) * np.column_stack(
            [np.cos(turns), np.sin(turns)]
        )
        cv2.fillPoly(painting, [np.round((outline + 1) * SIDE * 8).astype(np.int32)], depth, shift=4)
    cover = subject.from_template(cv2.GaussianBlur(painting, (0, 0), 1.1)) * subject.skin
    return subject.pixels * (1 - cover[..., None] * strength * MELANIN)


if __name__ == "__main__":
    main({"after": partial(freckled, strength=0.65)}, 20, width=280)
