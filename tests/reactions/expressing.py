"""The canonical head with expressions put on it."""

import numpy as np

from dmf_core.face import OUTLINES, head
from dmf_plugins.authoring.faces import posed

LOWER_FACE = head.POINTS[:, 1] > 0.49
BROWS = [*OUTLINES["left-brow"], *OUTLINES["right-brow"]]
UPPER_LIDS = [*OUTLINES["left-eye"][1:8], *OUTLINES["right-eye"][1:8]]
CORNERS = [61, 291]


def expressing(trigger=None, amount=1.0, angles=(0, 0, 0), scale=100, centre=(128, 110), own=0.0):
    """`own` is how much of the expression the person has at rest."""
    points, amount = head.POINTS.copy(), amount + own
    points[CORNERS] += (0.02, 0.01, 0), (-0.02, 0.01, 0)  # the mean face smiles a little
    if trigger == "mouth-open":
        points[LOWER_FACE, 1] += 0.16 * amount - 0.03
    elif trigger == "blink":
        points[UPPER_LIDS, 1] += 0.04 * amount
    elif trigger == "smile":
        points[CORNERS] += amount * np.array([(-0.05, -0.05, 0), (0.05, -0.05, 0)])
    elif trigger == "brows-raised":
        points[BROWS, 1] -= 0.045 * amount
    return posed(points, np.array(angles), scale, centre)
