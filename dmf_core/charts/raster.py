"""Maps points through a triangle mesh."""

import numpy as np

from dmf_core.frame import Rect

OUTSIDE = -1e4


def signed_areas(corners: np.ndarray) -> np.ndarray:
    """Twice the area of each triangle (n x 3 x 2); the sign tells its front from its back."""
    first, second = corners[:, 1] - corners[:, 0], corners[:, 2] - corners[:, 0]
    return first[:, 0] * second[:, 1] - first[:, 1] * second[:, 0]


def rasterize(corners: np.ndarray, values: np.ndarray, rect: Rect) -> np.ndarray:
    """Interpolate the corners' values (both n x 3 x 2) at each pixel centre; later triangles win.

    OpenCV's polygons spill over their edges, which on the slivers of closed lips gives wild values.
    """
    solid = np.abs(signed_areas(corners)) > 1e-6
    corners, values = corners[solid] - (rect.left + 0.5, rect.top + 0.5), values[solid] @ np.array([1, 1j])
    (x1, y1), (x2, y2) = (corners[:, 1:] - corners[:, :1]).transpose(1, 2, 0)
    first, second = (values[:, 1:] - values[:, :1]).T / (x1 * y2 - y1 * x2)
    per_x, per_y = first * y2 - second * y1, second * x1 - first * x2
    constant = values[:, 0] - per_x * corners[:, 0, 0] - per_y * corners[:, 0, 1]

    triangle, y, left, right = _spans(corners, rect)
    lengths = right - left
    span_start = np.cumsum(lengths) - lengths
    along = np.arange(lengths.sum(), dtype=np.int32) - np.repeat(span_start.astype(np.int32), lengths)
    first_value = (constant[triangle] + per_y[triangle] * y + per_x[triangle] * left).astype(np.complex64)
    pixels = np.repeat(per_x.astype(np.complex64)[triangle], lengths)
    pixels *= along.astype(np.float32)
    pixels += np.repeat(first_value, lengths)

    result = np.full(rect.height * rect.width, OUTSIDE * (1 + 1j), np.complex64)
    result[np.repeat(y * rect.width + left, lengths) + along] = pixels
    return result.view(np.float32).reshape(rect.height, rect.width, 2)


def _spans(corners: np.ndarray, rect: Rect) -> tuple[np.ndarray, ...]:
    """For each row of each triangle: the triangle, the row, its first column and the one after its last."""
    by_height = np.take_along_axis(corners, np.argsort(corners[..., 1])[..., None], axis=1)
    top, bottom = np.clip(np.ceil(by_height[:, ::2, 1]), 0, rect.height).astype(np.intp).T
    rows = bottom - top
    triangle = np.repeat(np.arange(len(corners)), rows)
    y = np.arange(rows.sum()) + np.repeat(top - np.cumsum(rows) + rows, rows)
    (x0, y0), (x1, y1), (x2, y2) = by_height.transpose(1, 2, 0)[..., triangle]

    def edge(xa: np.ndarray, ya: np.ndarray, xb: np.ndarray, yb: np.ndarray) -> np.ndarray:
        return xa + (y - ya) * (xb - xa) / np.maximum(yb - ya, 1e-12)

    long, short = edge(x0, y0, x2, y2), np.where(y < y1, edge(x0, y0, x1, y1), edge(x1, y1, x2, y2))
    ends = np.stack([np.minimum(long, short), np.maximum(long, short)])
    left, right = np.clip(np.ceil(ends), 0, rect.width).astype(np.intp)
    return triangle, y, left, right
