"""Maps points through a triangle mesh."""

import numpy as np

from dmf_core.frame import Rect, kernel

OUTSIDE = -1e4


def signed_areas(corners: np.ndarray) -> np.ndarray:
    """Twice the area of each triangle (n x 3 x 2); the sign tells its front from its back."""
    first, second = corners[:, 1] - corners[:, 0], corners[:, 2] - corners[:, 0]
    return first[:, 0] * second[:, 1] - first[:, 1] * second[:, 0]


def rasterize(corners: np.ndarray, values: np.ndarray, rect: Rect) -> np.ndarray:
    """Interpolate the corners' values (both n x 3 x 2) at each pixel centre; later triangles win.

    OpenCV's polygons spill over their edges, which on the slivers of closed lips gives wild values.
    """
    result = np.full((rect.height, rect.width), OUTSIDE * (1 + 1j), np.complex64).view(np.float32)
    centred = np.asarray(corners, float) - (rect.left + 0.5, rect.top + 0.5)
    by_height = np.argsort(centred[..., 1])
    _fill(result, np.dstack([centred, values])[np.arange(len(centred))[:, None], by_height], rect.width)
    return result.reshape(rect.height, rect.width, 2)


@kernel
def _fill(result: np.ndarray, triangles: np.ndarray, width: int) -> None:
    """Each corner of a triangle has x, y and its two values; the highest comes first."""

    def crossing(start: np.ndarray, end: np.ndarray, y: int) -> float:
        return start[0] + (y - start[1]) * (end[0] - start[0]) / max(end[1] - start[1], 1e-12)

    def whole(edge: float, limit: int) -> int:
        return int(np.ceil(min(edge, limit))) if edge > 0 else 0

    for triangle in triangles:
        a, b, c = triangle[:4], triangle[4:8], triangle[8:]
        x1, y1, x2, y2 = b[0] - a[0], b[1] - a[1], c[0] - a[0], c[1] - a[1]
        area = x1 * y2 - y1 * x2
        if not abs(area) > 1e-6:
            continue
        u1, v1, u2, v2 = (
            (b[2] - a[2]) / area,
            (b[3] - a[3]) / area,
            (c[2] - a[2]) / area,
            (c[3] - a[3]) / area,
        )
        u_per_x, v_per_x = u1 * y2 - u2 * y1, v1 * y2 - v2 * y1
        for y in range(whole(a[1], len(result)), whole(c[1], len(result))):
            long, short = crossing(a, c, y), crossing(a, b, y) if y < b[1] else crossing(b, c, y)
            left, right = whole(min(long, short), width), whole(max(long, short), width)
            u = a[2] + (u2 * x1 - u1 * x2) * (y - a[1]) + u_per_x * (left - a[0])
            v = a[3] + (v2 * x1 - v1 * x2) * (y - a[1]) + v_per_x * (left - a[0])
            span = result[y, 2 * left :]
            for x in range(right - left):
                span[2 * x], span[2 * x + 1] = u + u_per_x * x, v + v_per_x * x
