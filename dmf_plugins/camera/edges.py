"""Measures blur by how much steeper an edge is than a blurred copy of it (Zhuo and Sim, 2011)."""

from typing import NamedTuple

import cv2
import numpy as np

from dmf_core.face import Face
from dmf_core.frame import Frame, Rect, halved

FINE, COARSE = 0.7, 2.2  # the sigmas that are compared
WIDEST_FACE = 400  # pixels; no chart is finer, so a larger face is measured at half size or less
WIDEST_EDGE = 1.6  # beyond this sigma noise passes for steepness, and half the size is measured instead
MOST_EDGES, FEWEST_EDGES, SMALLEST_SIDE = 96, 6, 16
FAINTEST_SLOPE = 1.0  # levels in two pixels
SHARPER_SHARE = 0.35
_RIM = 3
_DIFFERENCING = 1 / 3  # the variance that a central difference adds


class Edges(NamedTuple):
    """The strongest edges of a face."""

    variances: np.ndarray  # of the Gaussian that would give each its width, in square pixels
    normals: np.ndarray
    weights: np.ndarray

    def variance(self, chosen: np.ndarray | slice = slice(None)) -> float:
        """That of the sharper edges. Lines seem sharper than steps are, and shadows softer."""
        variances, weights = self.variances[chosen], self.weights[chosen]
        order = np.argsort(variances)
        ranks = np.cumsum(weights[order]) - weights[order] / 2
        return max(float(np.interp(SHARPER_SHARE * weights.sum(), ranks, variances[order])), 0)


def measure_edges(frame: Frame, face: Face) -> Edges | None:
    """Only the face counts: what lies behind it may be out of focus, or be pasted in."""
    rect = Rect.around(face.mesh[:, :2], 0.05 * face.pose.scale).within(frame.width, frame.height)
    step = 1 << int(face.pose.scale / WIDEST_FACE).bit_length()
    size = rect.width // step, rect.height // step
    if min(size) < SMALLEST_SIDE:
        return None
    # Whole steps from a whole pixel, since any other resampling would blur it.
    to_frame = np.array([[step, 0, rect.left], [0, step, rect.top]], float)
    pixels = frame.read(rect) if step == 1 else frame.view(to_frame, size)
    grey = cv2.cvtColor(pixels, cv2.COLOR_RGB2GRAY).astype(np.float32)
    edges = _edges_in(grey, step)
    while edges and edges.variance() > (WIDEST_EDGE * step) ** 2 and min(grey.shape) >= 4 * SMALLEST_SIDE:
        grey, step = halved(grey), 2 * step
        edges = _edges_in(grey, step)
    return edges


def _edges_in(grey: np.ndarray, step: int) -> Edges | None:
    fine, coarse = cv2.GaussianBlur(grey, (5, 5), FINE), cv2.GaussianBlur(grey, (15, 15), COARSE)
    across, down = cv2.Sobel(coarse, -1, 1, 0, ksize=1), cv2.Sobel(coarse, -1, 0, 1, ksize=1)
    slope = cv2.magnitude(across, down)
    inner = slope[_RIM:-_RIM, _RIM:-_RIM]
    peaks = np.flatnonzero(inner >= np.maximum(cv2.dilate(inner, np.ones((3, 3), np.uint8)), FAINTEST_SLOPE))
    if len(peaks) < FEWEST_EDGES:
        return None
    y, x = np.add(np.divmod(peaks, inner.shape[1]), _RIM)
    strongest = np.argsort(-slope[y, x])[:MOST_EDGES]
    y, x = y[strongest], x[strongest]
    slopes = slope[y, x]
    normals = np.stack([across[y, x], down[y, x]]) / slopes
    # Blur moves an uneven edge, so its steepest point may be a pixel to either side.
    x, y = np.stack([x, y])[:, None] + np.rint(normals[:, None] * [[-1], [0], [1]]).astype(int)
    steep = (fine[y, x + 1] - fine[y, x - 1]) * normals[0] + (fine[y + 1, x] - fine[y - 1, x]) * normals[1]
    ratios = np.maximum(steep.max(0) / slopes, 1.01) ** 2
    variances = (COARSE**2 - FINE**2) / (ratios - 1) - FINE**2 - _DIFFERENCING
    return Edges(variances * step**2, normals.T, slopes**2)
