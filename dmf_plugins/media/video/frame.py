"""Decoded frames, edited where they lie."""

import av
import cv2
import numpy as np

from dmf_core.frame import Frame, Pixels, Rect, resized
from dmf_plugins.media.colour import Colour
from dmf_plugins.media.timeline import TICKS_PER_SECOND
from dmf_plugins.media.video.planes import planes_of


class VideoFrame(Frame):
    """A `Frame` over a decoded image. `ticks` and `duration` are on the clock of `timeline`."""

    def __init__(self, image: av.VideoFrame, colour: Colour, ticks: int, duration: int) -> None:
        self.image = image
        self.colour = colour
        self.ticks = ticks
        self.duration = duration
        self.time = ticks / TICKS_PER_SECOND
        self.width, self.height = image.width, image.height
        self._planes = planes_of(image)
        self._thumbnails: dict[tuple[int, int], Pixels] = {}

    def _own_pixels(self) -> None:
        # The decoder may still be predicting later frames from this memory.
        self._planes = []  # PyAV moves no memory of which there are views
        self.image.make_writable()
        self._planes = planes_of(self.image)
        self._thumbnails.clear()


class RgbaFrame(VideoFrame):
    """Opaque 8-bit RGB."""

    def read(self, rect: Rect) -> Pixels:
        return np.asarray(cv2.cvtColor(self._planes[0][rect.slices], cv2.COLOR_RGBA2RGB), np.uint8)

    def write(self, rect: Rect, pixels: Pixels, cover: np.ndarray | None = None) -> None:
        self._own_pixels()
        self._planes[0][rect.slices][..., :3] = pixels

    def thumbnail(self, width: int, height: int) -> Pixels:
        return np.asarray(cv2.cvtColor(resized(self._planes[0], width, height), cv2.COLOR_RGBA2RGB), np.uint8)
