"""What the image-control model sees of a person."""

from typing import Literal, Protocol

import numpy as np

from dmf_core.frame import Rect

MatteName = Literal["hair", "person", "skin", "eyewear", "headwear", "front"]


class Mattes(Protocol):
    """Each matte runs from 0 to 1. They cover a levelled window round the head, and are 0 beyond it."""

    to_frame: np.ndarray  # the 2x3 map from the window's pixels

    def coarse(self, name: MatteName) -> np.ndarray:
        """The matte in the window, for measuring."""

    def over(self, name: MatteName, rect: Rect) -> np.ndarray:
        """The matte for each pixel of a rectangle, along the frame's edges. Ask before those are edited."""
