"""The levelled square round a head, which is all that the encoder sees."""

from dataclasses import dataclass
from functools import cached_property

import cv2
import numpy as np

from dmf_core.face import OUTLINES, Face
from dmf_core.frame import Frame, Pixels

SIDE = 160  # pixels
SPAN = 3.0  # face widths
CENTRE = (0.0, 0.1, 0.25)  # in head space

_FEATURES = [np.array(OUTLINES[name]) for name in ("lips", "left-eye", "right-eye")]
_NOSE, _OVAL = np.array([168, 327, 2, 98]), np.array(OUTLINES["face"])
_SUBPIXEL_BITS = 4


def moved(points: np.ndarray, affine: np.ndarray) -> np.ndarray:
    return points[:, :2] @ affine[:, :2].T + affine[:, 2]


def corners_of(width: float, height: float) -> np.ndarray:
    return np.array([[0, 0], [width, 0], [width, height], [0, height]], float)


def fill(image: np.ndarray, polygon: np.ndarray, value: int) -> np.ndarray:
    points = ((polygon - 0.5) * 2**_SUBPIXEL_BITS).astype(np.int32)
    return cv2.fillPoly(image, [points], (value,), shift=_SUBPIXEL_BITS)


def area_of(polygon: np.ndarray, side: int = SIDE) -> np.ndarray:
    """1 on the window's pixels that a polygon covers, 0 elsewhere."""
    return fill(np.zeros((side, side), np.uint8), polygon, 1)


def hull_of(mesh: np.ndarray, side: int = SIDE) -> np.ndarray:
    """The area of a face. Its oval would leave out the nose of one that is turned."""
    return area_of(cv2.convexHull(mesh.astype(np.float32))[:, 0], side)


def sketch_of(mesh: np.ndarray, side: int = SIDE) -> np.ndarray:
    """Tells the encoder which face is meant: 2 round it, 4 on it, 5 on its nose, 6 on its lips and eyes."""
    sketch = fill(np.full((side, side), 2, np.uint8), mesh[_OVAL], 4)
    fill(sketch, mesh[_NOSE], 5)
    for feature in _FEATURES:
        fill(sketch, mesh[feature], 6)
    return sketch


@dataclass(frozen=True)
class Window:
    time: float
    to_frame: np.ndarray  # 2x3
    pixels: Pixels
    mesh: np.ndarray  # in the window's pixels
    filmed: np.ndarray  # 0 where the window reaches past the frame, else 1

    @classmethod
    def of(
        cls,
        frame: Frame,
        face: Face,
        span: float = SPAN,
        centre: tuple[float, ...] = CENTRE,
        side: int = SIDE,
    ) -> "Window":
        to_frame = face.pose.square(centre, span, side)
        from_frame = cv2.invertAffineTransform(to_frame)
        filmed = area_of(moved(corners_of(frame.width, frame.height), from_frame), side)
        pixels = frame.view(to_frame, (side, side))
        return cls(frame.time, to_frame, pixels, moved(face.mesh, from_frame), filmed)

    @cached_property
    def face_area(self) -> np.ndarray:
        return (hull_of(self.mesh) & self.filmed).view(bool)

    @cached_property
    def grey(self) -> np.ndarray:
        return cv2.cvtColor(self.pixels, cv2.COLOR_RGB2GRAY)
