"""Cheap descriptors that say whether a face has changed from one frame to the next, not who it is."""

import cv2
import numpy as np

from dmf_core.face import head
from dmf_core.frame import Pixels, remap, warp
from dmf_plugins.recognition.embedders import DLIB_SIDE, dlib_embedder

SIDE, BORDER = 24, 3
HAIR_RINGS = (1.15, 1.35)  # times the face's outline
HUE_WEIGHT = 3
SHADING_SIGMA = 3  # pixels of the texture


def colours_of(view: Pixels, mesh: np.ndarray) -> np.ndarray:
    """Of skin and hair, at points of the mesh so that they turn with the head. Exposure cancels."""
    centre = mesh[head.OVAL].mean(0)
    points = np.vstack([mesh[::6], *(centre + (mesh[head.OVAL] - centre) * ring for ring in HAIR_RINGS)])
    small = cv2.resize(view, (SIDE, SIDE), interpolation=cv2.INTER_AREA)
    colours = np.log(remap(small, points[None] * SIDE / len(view))[0] + np.float32(16))
    brightness = colours.mean(1, keepdims=True)
    return np.hstack([brightness - brightness.mean(), HUE_WEIGHT * (colours - brightness)])


def texture_of(view: Pixels, mesh: np.ndarray) -> np.ndarray:
    """The aligned face without its shading, of unit length: the product of two is their correlation."""
    to_view = dlib_embedder().alignment(mesh)
    to_view[:, :2] *= DLIB_SIDE / SIDE
    grey = warp(cv2.cvtColor(view, cv2.COLOR_RGB2GRAY), to_view, (SIDE, SIDE)).astype(np.float32)
    detail = (grey - cv2.GaussianBlur(grey, (0, 0), SHADING_SIGMA))[BORDER:-BORDER, BORDER:-BORDER]
    return cv2.normalize(detail, detail).ravel()
