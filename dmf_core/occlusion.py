"""Keeps an effect behind what is in front of the face."""

from dataclasses import dataclass

import cv2
import numpy as np

from dmf_core.frame import Frame, Pixels, Rect


@dataclass(frozen=True)
class Occlusion:
    """How far each part of a rectangle of the frame is hidden, from 0 to 1. The mask may be smaller."""

    rect: Rect
    mask: np.ndarray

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


class Behind:
    """A frame on which hidden pixels cannot be changed."""

    def __init__(self, frame: Frame, occlusion: Occlusion) -> None:
        self._frame, self._occlusion = frame, occlusion
        self.time, self.width, self.height = frame.time, frame.width, frame.height

    def read(self, rect: Rect) -> Pixels:
        return self._frame.read(rect)

    def write(self, rect: Rect, pixels: Pixels, cover: np.ndarray | None = None) -> None:
        hidden = self._occlusion.over(rect)
        shown = 1 - hidden
        blended = np.asarray(cv2.blendLinear(pixels, self.read(rect), shown, hidden), np.uint8)
        self._frame.write(rect, blended, None if cover is None else cover * shown)

    def thumbnail(self, width: int, height: int) -> Pixels:
        return self._frame.thumbnail(width, height)
