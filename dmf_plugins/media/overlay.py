"""The effect alone: the picture with straight alpha that, laid over the source, gives the edited frame."""

from typing import NamedTuple

import cv2
import numpy as np

from dmf_core.frame import Frame, Lut, Pixels, Rect
from dmf_plugins.media.photo.frame import Photo, on_white

MOVED = 0.25  # pixels; where a warp moves the picture further, the overlay is opaque
BORDER = 4  # clear pixels keep a colour this far out, or scaling and codecs would draw a dark line
# So near to black or white, this much of a change is let go, or rounding would make opaque specks.
CRAMPED, ROUNDING = 16 / 255, 1 / 255

_NEAR = np.ones((2 * BORDER + 1,) * 2, np.uint8)


class Overlay(NamedTuple):
    """Outside its rectangle it is clear."""

    size: tuple[int, int]  # the frame's
    rect: Rect
    colour: np.ndarray  # from 0 to 1, not premultiplied
    alpha: np.ndarray

    def as_array(self, dtype: type[np.generic]) -> np.ndarray:
        """RGBA for the whole frame."""
        rgba, values = np.zeros((*self.size[::-1], 4), dtype), np.dstack([self.colour, self.alpha])
        rgba[self.rect.slices] = (
            np.rint(values * np.iinfo(rgba.dtype).max) if rgba.dtype.kind == "u" else values
        )
        return rgba


class Traced(Frame):
    """Passes edits on to a frame, and remembers how it was and what has been covered."""

    def __init__(self, frame: Frame) -> None:
        self.time, self.width, self.height = frame.time, frame.width, frame.height
        self._frame, self._whole = frame, Rect(0, 0, frame.width, frame.height)
        self._before: np.ndarray | None = None
        self._cover = np.zeros((frame.height, frame.width), np.float32)
        self._moved = np.zeros((frame.height, frame.width), np.uint8)

    def read(self, rect: Rect) -> Pixels:
        return self._frame.read(rect)

    def thumbnail(self, width: int, height: int) -> Pixels:
        return self._frame.thumbnail(width, height)

    def view(self, to_frame: np.ndarray, size: tuple[int, int]) -> Pixels:
        return self._frame.view(to_frame, size)

    def write(self, rect: Rect, pixels: Pixels, cover: np.ndarray | None = None) -> None:
        self._remember()
        self._frame.write(rect, pixels, cover)
        if cover is not None:
            self._cover[rect.slices] += cover * (1 - self._cover[rect.slices])

    def apply_lut(self, lut: Lut, strength: float = 1.0) -> None:
        self._remember()
        self._frame.apply_lut(lut, strength)

    def displace_alpha(self, rect: Rect, pixels: Pixels, moves: np.ndarray) -> None:
        self._remember()
        self._frame.displace_alpha(rect, pixels, moves)
        self._moved[rect.slices] |= cv2.magnitude(*cv2.split(moves.astype(np.float32))) > MOVED

    def overlay(self, cell: tuple[int, int] = (1, 1)) -> Overlay:
        """Paint has its own opacity, and a shadow or a tint the least that can make its change.

        Pixels of a `cell` share their chroma, and must then share their alpha for the sum to come out.
        """
        size = self.width, self.height
        if self._before is None:
            return Overlay(
                size, Rect(0, 0, 1, 1), np.zeros((1, 1, 3), np.float32), np.zeros((1, 1), np.float32)
            )
        edited = self._shown()
        changed = np.maximum.reduce(cv2.split(cv2.compare(edited, self._before, cv2.CMP_NE)))
        rect = _around(changed | cv2.convertScaleAbs(self._cover, alpha=255), cell) & self._whole
        before, after = (
            each[rect.slices] / np.float32(np.iinfo(each.dtype).max) for each in (self._before, edited)
        )
        warped = np.minimum(self._moved[rect.slices], cv2.dilate(changed[rect.slices], _NEAR))
        alpha = np.maximum(_least_alpha(before, after), np.maximum(self._cover[rect.slices], warped))
        alpha = np.ceil(highest_in_cells(alpha, cell) * 255 - 0.01) / 255  # which every format holds
        colour = before + (after - before) / np.maximum(alpha, 1 / 255)[..., None]
        near = cv2.dilate((alpha > 0).view(np.uint8), _NEAR)
        return Overlay(size, rect, colour.clip(0, 1) * near[..., None], alpha)

    def _remember(self) -> None:
        if self._before is None:
            self._before = self._shown().copy()

    def _shown(self) -> np.ndarray:
        """A photo's overlay is in its own colour space and depth."""
        return (
            on_white(self._frame.stored) if isinstance(self._frame, Photo) else self._frame.read(self._whole)
        )


def _around(mask: np.ndarray, cell: tuple[int, int]) -> Rect:
    """With the border, and in whole cells."""
    left, top, width, height = cv2.boundingRect(mask)
    edges = left - BORDER, top - BORDER, left + width + BORDER + 1, top + height + BORDER + 1
    return Rect(*(edge - edge % side for edge, side in zip(edges, cell * 2, strict=True)))


def _least_alpha(before: np.ndarray, after: np.ndarray) -> np.ndarray:
    """Each channel can be pulled no further than to black or to white."""
    room = np.where(after > before, 1 - before, before)
    change = np.maximum(cv2.absdiff(after, before) - ROUNDING * (room < CRAMPED), 0, dtype=np.float32)
    return np.maximum.reduce(cv2.split(change / np.maximum(room, 1e-6)))


def highest_in_cells(values: np.ndarray, cell: tuple[int, int]) -> np.ndarray:
    across, down = cell
    highest = cv2.dilate(values, np.ones((down, across), np.uint8), anchor=(0, 0))[::down, ::across]
    return highest.repeat(down, 0).repeat(across, 1)[: len(values), : values.shape[1]]
