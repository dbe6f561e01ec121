"""Keeps an effect behind what is in front of the face."""

from dataclasses import dataclass

import cv2
import numpy as np

from dmf_core.frame import Frame, Pixels, Rect, mix_in


@dataclass(frozen=True)
class Occlusion:
    """How far each part of a rectangle of the frame is hidden, from 0 to 1. The mask may be smaller."""

    rect: Rect
    mask: np.ndarray

    def reach(self, rect: Rect) -> Rect:
        """The part of another rectangle in which anything may be hidden."""
        left, top, width, height = cv2.boundingRect((self.mask > 0).view(np.uint8))
        corners = np.array([[left - 1, top - 1], [left + width + 1, top + height + 1]]) * bool(width)
        scale = np.divide((self.rect.width, self.rect.height), self.mask.shape[::-1])
        found = Rect.around(corners * scale + self.rect[:2])
        return found & rect

    def over(self, rect: Rect) -> np.ndarray:
        """The mask for each pixel of another rectangle."""
        across, down = self.mask.shape[1] / self.rect.width, self.mask.shape[0] / self.rect.height
        to_mask = np.array(
            [
                [across, 0, (rect.left + 0.5 - self.rect.left) * across - 0.5],
                [0, down, (rect.top + 0.5 - self.rect.top) * down - 0.5],
            ]
        )
        flags = cv2.INTER_LINEAR | cv2.WARP_INVERSE_MAP
        return cv2.warpAffine(self.mask, to_mask, (rect.width, rect.height), flags=flags)


class Behind(Frame):
    """A frame on which hidden pixels cannot be changed."""

    def __init__(self, frame: Frame, occlusion: Occlusion) -> None:
        self._frame, self._occlusion = frame, occlusion
        self.time, self.width, self.height = frame.time, frame.width, frame.height

    def read(self, rect: Rect) -> Pixels:
        return self._frame.read(rect)

    def write(self, rect: Rect, pixels: Pixels, cover: np.ndarray | None = None) -> None:
        part = self._occlusion.reach(rect)
        if not part.empty:
            inner, hidden = part.relative_to(rect).slices, self._occlusion.over(part)
            pixels, cover = pixels.copy(), None if cover is None else cover.copy()
            mix_in(pixels[inner], self.read(part), hidden)
            if cover is not None:
                cover[inner] *= 1 - hidden
        self._frame.write(rect, pixels, cover)

    def displace_alpha(self, rect: Rect, pixels: Pixels, moves: np.ndarray) -> None:
        shown = (self._occlusion.over(rect) < 0.5).view(np.uint8)
        self._frame.displace_alpha(rect, pixels, cv2.copyTo(moves, shown))

    def thumbnail(self, width: int, height: int) -> Pixels:
        return self._frame.thumbnail(width, height)
