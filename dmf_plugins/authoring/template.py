"""The face template that make-up is painted on."""

import cv2
import numpy as np

from dmf_core.face import KEY_POINTS, OUTLINES, head

TEMPLATE_CORNER = np.array([-0.9, -0.65], np.float32)
TEMPLATE_WIDTH = 1.8  # face widths; it is square
_SUBPIXEL_BITS = 4
_BLUE = 20, 90, 200


def on_template(flat_points: np.ndarray, side: int) -> np.ndarray:
    """Template coordinates as pixels of a picture that is `side` pixels wide."""
    return (flat_points - TEMPLATE_CORNER) * (side / TEMPLATE_WIDTH)


def draw_template(side: int = 1024) -> np.ndarray:
    """The mesh, its outlines and its named points, as an RGB picture to paint over."""
    picture = np.full((side, side, 3), 255, np.uint8)
    points = on_template(head.FLAT, side) - 0.5
    fine = np.round(points * 2**_SUBPIXEL_BITS).astype(np.int32)
    cv2.fillPoly(picture, [fine[head.OVAL]], (244, 230, 220), cv2.LINE_AA, _SUBPIXEL_BITS)
    cv2.polylines(picture, list(fine[head.TRIANGLES]), True, (215, 200, 190), 1, cv2.LINE_AA, _SUBPIXEL_BITS)
    outlines = [fine[list(outline)] for outline in OUTLINES.values()]
    cv2.polylines(picture, outlines, True, (70, 60, 60), 1, cv2.LINE_AA, _SUBPIXEL_BITS)
    for name, indices in KEY_POINTS.items():
        x, y = np.round(points[list(indices)].mean(0)).astype(int).tolist()
        cv2.circle(picture, (x, y), 3, _BLUE, -1, cv2.LINE_AA)
        corner = x - 3 * len(name), y + 15
        cv2.putText(picture, name, corner, cv2.FONT_HERSHEY_SIMPLEX, 0.4, _BLUE, 1, cv2.LINE_AA)
    return picture
