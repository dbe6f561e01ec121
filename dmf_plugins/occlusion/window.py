"""The levelled square around a face, and what the network is shown of it."""

from dataclasses import dataclass
from functools import cached_property
from pathlib import Path

import cv2
import numpy as np

from dmf_core.face import OUTLINES, Face
from dmf_core.frame import Frame, Pixels

MODEL = Path(__file__).with_name("front-1.onnx")
SIDE = 128  # pixels
SPAN = 2.2  # face widths
CENTRE = np.array([0, 0.12, 0.15])  # in head space

_FEATURES = [np.array(OUTLINES[name]) for name in ("lips", "left-eye", "right-eye")]
_NOSE, _OVAL = np.array([168, 327, 2, 98]), np.array(OUTLINES["face"])
_MIDDLE = np.s_[SIDE * 5 // 16 : SIDE * 3 // 4, SIDE * 5 // 16 : SIDE * 11 // 16]
# Brightness and two colour differences. These are enlarged, since a hand differs little from a cheek.
_OPPONENTS = np.array([[0.3, 0.5, 0.2], [2.5, -2.5, 0], [1, 1, -2]], np.float32)
_SUBPIXEL_BITS = 4


def window_of(face: Face, side: int = SIDE, span: float = SPAN) -> np.ndarray:
    """The 2x3 map from the window's pixels to the frame."""
    return face.pose.square(CENTRE, span, side)


def moved(points: np.ndarray, affine: np.ndarray) -> np.ndarray:
    return points[:, :2] @ affine[:, :2].T + affine[:, 2]


def corners_of(width: float, height: float) -> np.ndarray:
    return np.array([[0, 0], [width, 0], [width, height], [0, height]], float)


def fill(image: np.ndarray, polygon: np.ndarray, value: int) -> np.ndarray:
    points = ((polygon - 0.5) * 2**_SUBPIXEL_BITS).astype(np.int32)
    return cv2.fillPoly(image, [points], (value,), shift=_SUBPIXEL_BITS)


def area_of(polygon: np.ndarray) -> np.ndarray:
    """1 on the window's pixels that a polygon covers, 0 elsewhere."""
    return fill(np.zeros((SIDE, SIDE), np.uint8), polygon, 1)


def hull_of(mesh: np.ndarray) -> np.ndarray:
    """The area of a face. Its oval would leave out the nose of one that is turned."""
    return area_of(cv2.convexHull(mesh.astype(np.float32))[:, 0])


def network_input(pixels: Pixels, mesh: np.ndarray, filmed: np.ndarray) -> np.ndarray:
    """SIDE x SIDE x 4: colours free of exposure and cast, and a sketch of where the face should be.

    `mesh` is in the window's pixels; `filmed` is 0 where the window reaches past the frame, else 1.
    """
    colours = cv2.transform(pixels.astype(np.float32), _OPPONENTS)
    mean, spread = cv2.meanStdDev(colours[_MIDDLE])
    colours = cv2.transform(colours, np.column_stack([np.eye(3), -mean]) / (1.5 * spread[0, 0] + 4))
    sketch = fill(np.full((SIDE, SIDE), 2, np.uint8), mesh[_OVAL], 4)
    fill(sketch, mesh[_NOSE], 5)
    for feature in _FEATURES:
        fill(sketch, mesh[feature], 6)
    stack = cv2.cvtColor(colours, cv2.COLOR_RGB2RGBA)
    stack[..., 3] = sketch * np.float32(0.5)
    return cv2.copyTo(stack, filmed)


@dataclass(frozen=True)
class Window:
    time: float
    to_frame: np.ndarray
    pixels: Pixels
    mesh: np.ndarray  # in the window's pixels
    filmed: np.ndarray

    @classmethod
    def of(cls, frame: Frame, face: Face) -> "Window":
        to_frame = window_of(face)
        from_frame = cv2.invertAffineTransform(to_frame)
        filmed = area_of(moved(corners_of(frame.width, frame.height), from_frame))
        pixels = frame.view(to_frame, (SIDE, SIDE))
        return cls(frame.time, to_frame, pixels, moved(face.mesh, from_frame), filmed)

    @cached_property
    def face_area(self) -> np.ndarray:
        return (hull_of(self.mesh) & self.filmed).view(bool)

    @cached_property
    def grey(self) -> np.ndarray:
        return cv2.cvtColor(self.pixels, cv2.COLOR_RGB2GRAY)
