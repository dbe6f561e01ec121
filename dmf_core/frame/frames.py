"""The picture that the pipeline edits, whatever its pixel format."""

from typing import Protocol

import numpy as np

from dmf_core.errors import DmfError
from dmf_core.frame.lut import Lut
from dmf_core.frame.rect import Pixels, Rect
from dmf_core.frame.resample import warp_part
from dmf_core.frame.resizing import resized


class Frame(Protocol):
    """An upright picture with square pixels. Rectangles lie inside it and are not empty.

    `view` and `apply_lut` are optional, for a pixel format that has a quicker way. So is
    `displace_alpha`, which only a transparent picture needs.
    """

    time: float  # seconds from the start of the video
    width: int
    height: int

    def read(self, rect: Rect) -> Pixels:
        """A copy of the rectangle."""

    def write(self, rect: Rect, pixels: Pixels, cover: np.ndarray | None = None) -> None:
        """Replace the rectangle. Pixels equal to those that `read` gives keep their stored value.

        `cover` is the opacity, from 0 to 1, of what was painted on; a transparent picture needs it.
        """

    def thumbnail(self, width: int, height: int) -> Pixels:
        """The whole frame at a smaller size."""

    def view(self, to_frame: np.ndarray, size: tuple[int, int]) -> Pixels:
        """The frame seen through a 2x3 map from a view of `size` (width, height) to the frame."""
        return warp_part(self.read, (self.width, self.height), to_frame, size)

    def apply_lut(self, lut: Lut, strength: float = 1.0) -> None:
        whole = Rect(0, 0, self.width, self.height)
        self.write(whole, lut.look_up(self.read(whole), strength))

    def displace_alpha(self, rect: Rect, pixels: Pixels, moves: np.ndarray) -> None:
        """Move the alpha with a warp, which fetched the rectangle's `pixels` from `moves` away."""
        return None


class ArrayFrame(Frame):
    """A frame held as an RGB array, which is edited in place."""

    def __init__(self, pixels: Pixels, time: float = 0.0) -> None:
        self.pixels = pixels
        self.time = time
        self.height, self.width = pixels.shape[:2]

    @classmethod
    def copy_of(cls, image: object, time: float = 0.0) -> "ArrayFrame":
        pixels = np.array(image, order="C")
        if pixels.dtype != np.uint8 or pixels.ndim != 3 or pixels.shape[2] != 3 or not pixels.size:
            raise DmfError(f"Expected uint8 RGB, height x width x 3, but got {pixels.dtype} {pixels.shape}.")
        return cls(pixels, time)

    def read(self, rect: Rect) -> Pixels:
        return self.pixels[rect.slices].copy()

    def write(self, rect: Rect, pixels: Pixels, cover: np.ndarray | None = None) -> None:
        self.pixels[rect.slices] = pixels

    def thumbnail(self, width: int, height: int) -> Pixels:
        return resized(self.pixels, width, height)

    def view(self, to_frame: np.ndarray, size: tuple[int, int]) -> Pixels:
        return warp_part(lambda rect: self.pixels[rect.slices], (self.width, self.height), to_frame, size)


def read_around(frame: Frame, points: np.ndarray) -> tuple[Pixels, np.ndarray]:
    """The part of the frame nearest to the points, never empty, and its top left corner."""
    inside = np.clip(np.reshape(Rect.around(points), (2, 2)), 0, (frame.width - 1, frame.height - 1))
    rect = Rect.around(inside, margin=2).within(frame.width, frame.height)
    return frame.read(rect), np.array([rect.left, rect.top], np.float32)
