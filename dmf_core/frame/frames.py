"""The picture that the pipeline edits, whatever its pixel format."""

import math
from typing import NamedTuple, Protocol

import numpy as np
from numpy.typing import NDArray

from dmf_core.resizing import resized

Pixels = NDArray[np.uint8]  # height x width x 3, sRGB


class Rect(NamedTuple):
    """Whole pixels; `right` and `bottom` are excluded."""

    left: int
    top: int
    right: int
    bottom: int

    @property
    def width(self) -> int:
        return self.right - self.left

    @property
    def height(self) -> int:
        return self.bottom - self.top

    @property
    def empty(self) -> bool:
        return self.width <= 0 or self.height <= 0

    @property
    def slices(self) -> tuple[slice, slice]:
        return slice(self.top, self.bottom), slice(self.left, self.right)

    @classmethod
    def around(cls, points: np.ndarray, margin: float = 0) -> "Rect":
        """The smallest rectangle that holds the points (x, y in the last axis) and a margin."""
        x, y = points.reshape(-1, 2).T
        left, top = (math.floor(axis.min() - margin) for axis in (x, y))
        return cls(left, top, *(math.ceil(axis.max() + margin) for axis in (x, y)))

    def relative_to(self, other: "Rect") -> "Rect":
        return Rect(
            self.left - other.left, self.top - other.top, self.right - other.left, self.bottom - other.top
        )

    def within(self, width: int, height: int) -> "Rect":
        return Rect(max(self.left, 0), max(self.top, 0), min(self.right, width), min(self.bottom, height))


class Frame(Protocol):
    """An upright picture with square pixels. Rectangles lie inside it and are not empty."""

    @property
    def time(self) -> float:
        """Seconds from the start of the video."""

    @property
    def width(self) -> int: ...

    @property
    def height(self) -> int: ...

    def read(self, rect: Rect) -> Pixels:
        """A copy of the rectangle."""

    def write(self, rect: Rect, pixels: Pixels, cover: np.ndarray | None = None) -> None:
        """Replace the rectangle. Pixels equal to those that `read` gives keep their stored value.

        `cover` is the opacity, from 0 to 1, of what was painted on; a transparent picture needs it.
        """

    def thumbnail(self, width: int, height: int) -> Pixels:
        """The whole frame at a smaller size."""


class ArrayFrame:
    """A frame held as an RGB array, which is edited in place."""

    def __init__(self, pixels: Pixels, time: float = 0.0) -> None:
        self.pixels = pixels
        self.time = time
        self.height, self.width = pixels.shape[:2]

    def read(self, rect: Rect) -> Pixels:
        return self.pixels[rect.slices].copy()

    def write(self, rect: Rect, pixels: Pixels, cover: np.ndarray | None = None) -> None:
        self.pixels[rect.slices] = pixels

    def thumbnail(self, width: int, height: int) -> Pixels:
        return resized(self.pixels, width, height)
