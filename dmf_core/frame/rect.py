"""A rectangle of a picture."""

import math
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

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
        axes = points.reshape(-1, 2).T.copy()
        starts, ends = axes.min(1).tolist(), axes.max(1).tolist()
        return cls(
            *(math.floor(start - margin) for start in starts), *(math.ceil(end + margin) for end in ends)
        )

    def relative_to(self, other: "Rect") -> "Rect":
        return Rect(
            self.left - other.left, self.top - other.top, self.right - other.left, self.bottom - other.top
        )

    def within(self, width: int, height: int) -> "Rect":
        return Rect(max(self.left, 0), max(self.top, 0), min(self.right, width), min(self.bottom, height))

    def __and__(self, other: "Rect") -> "Rect":
        return Rect(*map(max, self[:2], other[:2]), *map(min, self[2:], other[2:]))
