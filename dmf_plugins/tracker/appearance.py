"""The colours of a face and its hair: enough to tell the people of one video apart, not to know anyone."""

from collections.abc import Iterable

import cv2
import numpy as np

from dmf_core import head
from dmf_core.frame import Pixels
from dmf_core.resample import sample

SIDE = 24
HAIR_RINGS = (1.15, 1.35)  # times the face's outline
HUE_WEIGHT = 3


def appearance_of(view: Pixels, mesh: np.ndarray) -> np.ndarray:
    """Taken at points of the mesh, so that it turns with the head; a change of exposure cancels."""
    centre = mesh[head.OVAL].mean(0)
    points = np.vstack([mesh[::6], *(centre + (mesh[head.OVAL] - centre) * ring for ring in HAIR_RINGS)])
    small = cv2.resize(view, (SIDE, SIDE), interpolation=cv2.INTER_AREA)
    colours = np.log(sample(small, points[None] * SIDE / len(view))[0] + np.float32(16))
    brightness = colours.mean(1, keepdims=True)
    return np.hstack([brightness - brightness.mean(), HUE_WEIGHT * (colours - brightness)])


def unlikeness(appearance: np.ndarray, known: Iterable[np.ndarray]) -> float:
    """The distance to the nearest of the known appearances."""
    return float(np.abs(np.array(list(known)) - appearance).mean((1, 2)).min())
