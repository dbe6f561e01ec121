"""A closed net of nodes: its rows run from pole to pole, and its columns from the back round by the left."""

import numpy as np
from scipy import ndimage, sparse

from dmf_core.effects.manifest import ShellSpec

ROWS, COLUMNS = 28, 36  # of cells
FINENESS = 3  # places along a cell's side, with which points are matched
PLACES = ROWS * FINENESS, COLUMNS * FINENESS
STIFFNESS = 0.3  # against a tension of 1
LEAST_ATTENTION, EMPHASIS = 0.015, 0.8  # for what is never seen; and how closely density follows attention
MIRROR = np.array([-1, 1, 1])

# The node at each point of the grid. The sides meet, and each pole is one node.
NODES = 1 + np.arange(-COLUMNS, ROWS * COLUMNS).reshape(-1, COLUMNS)[:, np.arange(COLUMNS + 1) % COLUMNS]
NODES = NODES.clip(0, (ROWS - 1) * COLUMNS + 1)
_EACH = sparse.eye_array(NODES.max() + 1, format="csr")
_ACROSS = _EACH[NODES[1:-1, 1:].ravel()] - _EACH[NODES[1:-1, :-1].ravel()]
_DOWN = _EACH[NODES[1:, :-1].ravel()] - _EACH[NODES[:-1, :-1].ravel()]
_BENDS = (_ACROSS.T @ _ACROSS + _DOWN.T @ _DOWN)[1:-1]


def _shares(cells: int) -> sparse.csr_array:
    places = (np.arange(cells * FINENESS) + 0.5) / FINENESS
    return sparse.csr_array(np.maximum(1 - np.abs(places[:, None] - np.arange(cells + 1)), 0))


TO_PLACES = sparse.kron(_shares(ROWS), _shares(COLUMNS), "csr") @ _EACH[NODES.ravel()]


def shell_spec(grid: np.ndarray) -> ShellSpec:
    return ShellSpec(grid=tuple(tuple(map(tuple, row)) for row in (grid.round(3) + 0.0).tolist()))


def ellipsoid_around(points: np.ndarray, clearance: float) -> np.ndarray:
    middle, radii = (points.min(0) + points.max(0)) / 2, np.ptp(points, axis=0) / 2 + 3 * clearance
    radii *= max(np.linalg.norm((points - middle) / radii, axis=1).max(), 1)
    down, around = np.mgrid[0 : np.pi : (ROWS + 1) * 1j, -np.pi : np.pi : (COLUMNS + 1) * 1j]
    nodes = np.empty((NODES.max() + 1, 3))
    nodes[NODES] = np.dstack([np.sin(down) * np.sin(around), -np.cos(down), -np.sin(down) * np.cos(around)])
    return middle + radii * nodes


def tension_of(nodes: np.ndarray, areas: np.ndarray, entries: np.ndarray) -> sparse.csr_array:
    """The net's own energy as a matrix, at the aspect that makes it least.

    A cell pulls harder the more rays enter it, so nodes gather where the prop is seen (Winslow's method).
    """
    counts, areas = rays_by_cell(entries), _by_cell(areas)
    attention = counts / areas
    pulls = areas * (attention / np.average(attention, weights=counts) + LEAST_ATTENTION) ** EMPHASIS
    pulls /= pulls.mean()
    across, down = (pulls[1:] + pulls[:-1]).ravel() / 2, (pulls + np.roll(pulls, 1, 1)).ravel() / 2
    stretch = np.sqrt((across @ np.square(_ACROSS @ nodes)).sum() / (down @ np.square(_DOWN @ nodes)).sum())
    tension = _ACROSS.T @ (_ACROSS * across[:, None]) / stretch + _DOWN.T @ (_DOWN * down[:, None]) * stretch
    return tension + STIFFNESS * _BENDS.T @ _BENDS


def rays_by_cell(entries: np.ndarray) -> np.ndarray:
    return _by_cell(np.bincount(entries, minlength=PLACES[0] * PLACES[1]).astype(float))


def _by_cell(values: np.ndarray) -> np.ndarray:
    sums = values.reshape(ROWS, FINENESS, COLUMNS, FINENESS).sum((1, 3))
    return ndimage.gaussian_filter(sums, 1, mode=("nearest", "wrap"))
