"""Paints an iris in grey; the pack colours it."""

import cv2
import numpy as np
from painting import ramp
from sculpting import Sheet
from shapes import EFFECTS

from dmf_plugins.reactions.anchors import IRIS_RADIUS

if __name__ == "__main__":
    sheet = Sheet(-0.05, -0.05, 0.05, 0.05, 5120)
    out, around = np.hypot(sheet.x, sheet.y) / IRIS_RADIUS, np.arctan2(sheet.y, sheet.x) / (2 * np.pi) % 1

    def fibres(seed, count, rings):
        """Noise that is drawn out along the radii."""
        cells = np.random.default_rng(seed).normal(size=(rings + 2, count)).astype(np.float32)
        places = np.dstack([around * count, out * rings]).astype(np.float32)
        return cv2.remap(cells, places, None, cv2.INTER_CUBIC, borderMode=cv2.BORDER_WRAP)

    grey = 0.74 + 0.085 * fibres(1, 70, 3) + 0.06 * fibres(2, 22, 4)
    grey *= 1 + 0.25 * np.exp(-(((out - 0.66) / 0.18) ** 2)) * ramp(
        sheet.y, -0.01, 0.025
    )  # light gathers low
    grey *= (1 - 0.62 * ramp(out, 0.76, 1.0)) * (0.6 + 0.4 * ramp(out, 0.35, 0.58))
    pupil = ramp(out + 0.025 * fibres(3, 40, 1), 0.3, 0.48)
    sheet.paint(grey[..., None], 0.8 * pupil * ramp(out, 1.06, 0.92))
    sheet.picture().save(EFFECTS / "eye-colour" / "assets" / "iris.png")
