"""Spaces a fitted net's rows and columns, so that a chart spends few pixels on the prop's unseen back."""

import numpy as np
from scipy import ndimage
from scipy.interpolate import make_interp_spline

NODES = 33, 49  # rows and columns
LEAST_SHARE = 0.35  # of an even share, for what is never seen


def respaced(grid: np.ndarray, seen: np.ndarray) -> tuple[np.ndarray, float]:
    """The new grid and its chart's aspect, from how many rays enter each cell of the old.

    Blur costs the square of a pixel's length, so it is least if widths go as the cube root of their costs.
    """
    blur = []
    for axis, costs in enumerate(_costs(grid, seen)):
        widths = np.cbrt(ndimage.uniform_filter1d(costs, 3, mode="nearest").clip(0))
        widths = np.maximum(widths, LEAST_SHARE * widths.mean())
        edges = np.append(0, widths.cumsum() / widths.sum())
        old = np.arange(len(edges))
        # Curved, since chords would cut corners off the prop.
        grid = make_interp_spline(old, grid, axis=axis)(np.interp(np.linspace(0, 1, NODES[axis]), edges, old))
        blur.append((costs / np.diff(edges) ** 2).sum())
    return grid, float(np.sqrt(blur[1] / blur[0]))


def _costs(grid: np.ndarray, seen: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    """Of each row of cells, and of each column."""
    down, across = (np.square(np.diff(grid, axis=axis)).sum(2) for axis in (0, 1))
    return (seen * (down[:, 1:] + down[:, :-1])).sum(1), (seen * (across[1:] + across[:-1])).sum(0)
