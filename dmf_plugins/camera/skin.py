"""The face's brightness on a small copy of the face template, where each cell has a known normal."""

from functools import cache
from typing import NamedTuple

import cv2
import numpy as np

from dmf_core.charts import OUTSIDE, SkinChart, rasterize
from dmf_core.effects.manifest import ChartSpec
from dmf_core.face import OUTLINES, Face, head
from dmf_core.frame import Frame, Rect, pixel_centres, remap
from dmf_plugins.image_control.window import area_of

SIDE = 64
TEMPLATE = ChartSpec("skin", (-0.7, -0.48, 0.7, 0.92), (SIDE, SIDE))
VIEW_CENTRE, VIEW_SPAN, VIEW_SIDE = (0, 0.22, 0.1), 1.6, 80
DARKEST = 0.03  # keeps noise in the shadows from passing for contrast

_FINER = 4  # outlines are drawn this many times as finely
_NOSTRILS = (64, 1, 294, 327, 2, 98)
_CORNER, _CELL = np.array(TEMPLATE.box[:2]), (TEMPLATE.box[2] - TEMPLATE.box[0]) / SIDE
PLACES = pixel_centres(Rect(0, 0, SIDE, SIDE)) * np.float32(_CELL) + _CORNER.astype(np.float32)


class Skin(NamedTuple):
    """Each is SIDE x SIDE."""

    levels: np.ndarray  # of the brightest channel, in which blood and freckles show least; from 0 to 1
    seen: np.ndarray  # how surely a cell shows skin, rather than a feature, hair or the far side


def measure_skin(frame: Frame, face: Face) -> Skin:
    to_frame = face.pose.square(VIEW_CENTRE, VIEW_SPAN, VIEW_SIDE)
    red, green, blue = cv2.split(frame.view(to_frame, (VIEW_SIDE, VIEW_SIDE)))
    points = SkinChart(TEMPLATE, face).frame_points()
    levels = seen_through(cv2.max(red, cv2.max(green, blue)), to_frame, points) / np.float32(255)
    facing = np.clip(-4 * (normals() @ face.pose.rotation[2].astype(np.float32)) - 0.8, 0, 1)
    seen = _bare() * facing * (cv2.inRange(points, (0, 0), (frame.width, frame.height)) > 0)
    if face.mattes:
        matte = seen_through(face.mattes.coarse("skin"), face.mattes.to_frame, points)
        seen *= np.clip(3 * matte - 0.6, 0, 1)  # leniently, since the matte doubts skin in deep shade
    return Skin(np.maximum(levels, DARKEST), seen)


def seen_through(view: np.ndarray, to_frame: np.ndarray, points: np.ndarray) -> np.ndarray:
    """A view's values at points of the frame."""
    return remap(view, cv2.transform(points, cv2.invertAffineTransform(to_frame)))


def on_chart(values: np.ndarray, spec: ChartSpec, size: tuple[int, int]) -> np.ndarray:
    """Values on the template, resampled to fill a skin chart of that size."""
    low, high = np.reshape(spec.box, (2, 2))
    cell = (high - low) / size / _CELL
    to_template = np.column_stack([np.diag(cell), (low - _CORNER) / _CELL + cell / 2 - 0.5])
    flags = cv2.INTER_LINEAR | cv2.WARP_INVERSE_MAP
    return cv2.warpAffine(values, to_template, size, flags=flags, borderMode=cv2.BORDER_REPLICATE)


def spread(values: np.ndarray, weights: np.ndarray, sigma: float, doubt: float = 1e-4) -> np.ndarray:
    """A weighted blur, which fills holes. Where the weights round a cell are under `doubt`, it tends to 0."""
    return cv2.GaussianBlur(values * weights, (0, 0), sigma) / (
        cv2.GaussianBlur(weights, (0, 0), sigma) + doubt
    )


def normals_of(places: np.ndarray) -> np.ndarray:
    """Of a grid of points whose rows run down a surface and whose columns run to the right."""
    crossed = np.cross(*np.gradient(places, axis=(0, 1)))
    return (crossed / (np.linalg.norm(crossed, axis=2, keepdims=True) + 1e-12)).astype(np.float32)


@cache
def normals() -> np.ndarray:
    """Of the canonical head. Cells beyond its outline take the nearest."""
    corners, points = _in_cells(head.FLAT)[head.TRIANGLES], head.POINTS[head.TRIANGLES]
    places = np.dstack(
        [rasterize(corners, points[..., [axis, axis]], Rect(0, 0, SIDE, SIDE))[..., 0] for axis in range(3)]
    )
    inside = cv2.erode((places[..., 0] > OUTSIDE).astype(np.float32), np.ones((3, 3)))
    rough, weights = normals_of(places), cv2.merge([inside] * 3)
    smooth = spread(rough, weights, 1.0, 0.01) + 0.01 * spread(rough, weights, 6.0, 1e-9)
    return smooth / np.linalg.norm(smooth, axis=2, keepdims=True)


@cache
def beard_zone() -> np.ndarray:
    """1 where stubble or a beard may darken the skin."""
    across, down = np.abs(PLACES[..., 0]), PLACES[..., 1]
    return np.clip((down - np.interp(across, [0.25, 0.48], [0.27, 0.06])) / 0.08, 0, 1).astype(np.float32)


@cache
def _bare() -> np.ndarray:
    """Without the eyes, brows, lips, nostrils and the face's outline, where the mesh is least sure."""

    def area(outline: tuple[int, ...], margin: float) -> np.ndarray:
        inside = area_of(_FINER * _in_cells(head.FLAT[list(outline)]), _FINER * SIDE)
        inward, outward = (cv2.distanceTransform(side, cv2.DIST_L2, 5) for side in (inside, 1 - inside))
        inset = cv2.resize(inward - outward, (SIDE, SIDE), interpolation=cv2.INTER_AREA) / _FINER
        return np.clip(inset + margin / _CELL + 0.5, 0, 1).astype(np.float32)

    margins = {"lips": 0.025, "left-eye": 0.04, "right-eye": 0.04, "left-brow": 0.04, "right-brow": 0.04}
    features = [area(OUTLINES[name], margin) for name, margin in margins.items()]
    return area(OUTLINES["face"], -0.04) * (1 - np.maximum.reduce([*features, area(_NOSTRILS, 0.02)]))


def _in_cells(places: np.ndarray) -> np.ndarray:
    return (places - _CORNER) / _CELL
