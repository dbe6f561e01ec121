"""Maps points through a triangle mesh."""

import numpy as np

from dmf_core.frame import Rect, kernel

OUTSIDE = -1e4


def rasterize(corners: np.ndarray, values: np.ndarray, rect: Rect) -> np.ndarray:
    """Interpolate the corners' values (both n x 3 x 2) at each pixel centre; later triangles win.

    OpenCV's polygons spill over their edges, which on the slivers of closed lips gives wild values.
    """
    triangles = np.arange(3 * len(corners)).reshape(-1, 3)
    return rasterize_mesh(corners.reshape(-1, 2), values.reshape(-1, 2), triangles, rect, backs=True)


def rasterize_mesh(
    points: np.ndarray, values: np.ndarray, triangles: np.ndarray, rect: Rect, backs: bool = False
) -> np.ndarray:
    """The same for triangles that are three indices each, clockwise from the front."""
    assert values.shape == (len(points), 2)
    result = np.empty((rect.height, rect.width, 2), np.float32)
    arrays = np.asarray(points, float), np.asarray(values, float), np.asarray(triangles, np.int64)
    _fill(result, *arrays, rect.left, rect.top, rect.width, backs)
    return result


def far_to_near(triangles: np.ndarray, points: np.ndarray) -> np.ndarray:
    depths = points[:, 2].astype(np.float32).take(triangles) @ np.full(3, -1, np.float32)
    return triangles.take(depths.argsort(), 0)


@kernel
def _fill(
    result: np.ndarray,
    points: np.ndarray,
    values: np.ndarray,
    triangles: np.ndarray,
    left: int,
    top: int,
    width: int,
    backs: int,
) -> None:
    def corner(index: int) -> tuple[float, ...]:
        return points[index, 0] - left - 0.5, points[index, 1] - top - 0.5, values[index, 0], values[index, 1]

    def slope(start: tuple[float, ...], end: tuple[float, ...]) -> float:
        return (end[0] - start[0]) / max(end[1] - start[1], 1e-12)

    def whole(edge: float, limit: int) -> int:
        return int(np.ceil(min(edge, limit))) if edge > 0 else 0

    for y in range(len(result)):
        for x in range(2 * width):
            result[y, x] = OUTSIDE
    for triangle in triangles:
        a, b, c = corner(triangle[0]), corner(triangle[1]), corner(triangle[2])
        x1, y1, x2, y2 = b[0] - a[0], b[1] - a[1], c[0] - a[0], c[1] - a[1]
        area = x1 * y2 - y1 * x2
        if not (abs(area) if backs else area) > 1e-6:
            continue
        u1, v1, u2, v2 = b[2] - a[2], b[3] - a[3], c[2] - a[2], c[3] - a[3]
        u_per_x, v_per_x = (u1 * y2 - u2 * y1) / area, (v1 * y2 - v2 * y1) / area
        u_per_y, v_per_y = (u2 * x1 - u1 * x2) / area, (v2 * x1 - v1 * x2) / area
        u_step, v_step = np.float32(u_per_x), np.float32(v_per_x)
        a, b = (a, b) if a[1] < b[1] else (b, a)
        b, c = (b, c) if b[1] < c[1] else (c, b)
        a, b = (a, b) if a[1] < b[1] else (b, a)
        upper, lower, along = slope(a, b), slope(b, c), slope(a, c)
        for y in range(whole(a[1], len(result)), whole(c[1], len(result))):
            long = a[0] + (y - a[1]) * along
            short = a[0] + (y - a[1]) * upper if y < b[1] else b[0] + (y - b[1]) * lower
            start, end = whole(min(long, short), width), whole(max(long, short), width)
            u = np.float32(a[2] + u_per_y * (y - a[1]) + u_per_x * (start - a[0]))
            v = np.float32(a[3] + v_per_y * (y - a[1]) + v_per_x * (start - a[0]))
            span = result[y, 2 * start :]
            for x in range(end - start):
                along_x = np.float32(np.int32(x))
                span[2 * x], span[2 * x + 1] = u + u_step * along_x, v + v_step * along_x
