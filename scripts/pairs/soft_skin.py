"""Makes the pairs of the effect soft-skin."""

import cv2
import numpy as np
from making import LUMA, Subject, main, ramp


def softened(subject: Subject, _: np.random.Generator) -> np.ndarray:
    """Frequency separation: blotches and lines go, pores stay, and the skin's mean colour does not change."""
    pixels, skin = subject.pixels, subject.skin[..., None]
    level = float(subject.mean(subject.skin) @ LUMA)
    even = pixels
    for _ in range(2):
        even = cv2.bilateralFilter(even, 0, 0.22 * level + 0.03, 0.022 * subject.width)
    difference = even - pixels
    pores = difference - subject.blur(difference, 0.006)
    change = 0.85 * (difference - 0.8 * pores)
    change -= (change * skin).sum((0, 1)) / skin.sum()
    return _whitened(subject, pixels + change * skin, level)


def _whitened(subject: Subject, pixels: np.ndarray, level: float) -> np.ndarray:
    """Teeth are what is bright in the mouth and not red."""
    soft, skin = subject.blur(pixels, 0.004), subject.mean(subject.skin)
    bright = ramp(soft @ LUMA / level, 0.45, 0.8)
    pale = ramp(soft[..., 1] / (soft[..., 0] + 0.02) / (skin[1] / skin[0]) ** 0.5, 0.8, 0.92)
    teeth = subject.blur(subject.area("mouth") * bright * pale, 0.005)[..., None]
    white = (1 - (1 - pixels @ LUMA) ** 1.3)[..., None] * (1, 1, 0.99)
    return pixels + 0.7 * teeth * (white - pixels)


def shows_teeth(subject: Subject) -> bool:
    return subject.area("mouth").sum() > 0.012 * subject.width**2


if __name__ == "__main__":
    main({"after": softened}, 40, shows_teeth)
