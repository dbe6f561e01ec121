"""Editing a frame that must keep its non-square pixels or its two fields."""

import cv2
import numpy as np

from dmf_core.frame import Lut, Pixels, Rect, pixel_centres, remap
from dmf_plugins.media.video.frame import VideoFrame
from dmf_plugins.media.video.planar_frame import FAINT


class ShownFrame(VideoFrame):
    """Reads as `stored` is shown: stretched to `size`, and with its fields blended if it is `interlaced`."""

    def __init__(self, stored: VideoFrame, size: tuple[int, int], interlaced: bool) -> None:
        self._stored, self._interlaced = stored, interlaced
        self.image, self.colour, self.time = stored.image, stored.colour, stored.time
        self.ticks, self.duration = stored.ticks, stored.duration
        self.width, self.height = size
        self._stretch = np.divide(size, (stored.width, stored.height), dtype=np.float32)

    def read(self, rect: Rect) -> Pixels:
        points = pixel_centres(rect) / self._stretch
        block = Rect.around(points, margin=4).within(self._stored.width, self._stored.height)
        pixels = self._stored.read(block)
        blended = cv2.GaussianBlur(pixels, (1, 3), 0) if self._interlaced else pixels
        return remap(blended, points - np.array(block[:2], np.float32), cubic=True)

    def write(self, rect: Rect, pixels: Pixels, cover: np.ndarray | None = None) -> None:
        """Only the change is resampled, so the stored detail and fields stay wherever they show through."""
        if (block := self._block(rect)).empty:
            return
        before, after = (self._squeezed(shown, rect) for shown in (self.read(rect), pixels))
        change = np.abs(after - before).max(2)
        cover = None if cover is None else self._squeezed(cover, rect)
        hidden = np.minimum(change / FAINT, 1) if cover is None else cover * (change > 0)
        after += (1 - hidden[..., None]) * (self._stored.read(block) - before)
        self._stored.write(block, np.rint(after).clip(0, 255).astype(np.uint8), cover)

    def thumbnail(self, width: int, height: int) -> Pixels:
        return self._stored.thumbnail(width, height)

    def apply_lut(self, lut: Lut, strength: float = 1.0) -> None:
        self._stored.apply_lut(lut, strength)

    def displace_alpha(self, rect: Rect, pixels: Pixels, moves: np.ndarray) -> None:
        if not (block := self._block(rect)).empty:
            moved = np.rint(self._squeezed(pixels, rect)).astype(np.uint8)
            self._stored.displace_alpha(block, moved, self._squeezed(moves, rect) / self._stretch)

    def _block(self, rect: Rect) -> Rect:
        """The stored pixels whose centres lie in the rectangle."""
        return Rect(*np.rint(rect / np.tile(self._stretch, 2)).astype(int).tolist())

    def _squeezed(self, shown: np.ndarray, rect: Rect) -> np.ndarray:
        return remap(shown.astype(np.float32), pixel_centres(self._block(rect)) * self._stretch - rect[:2])
