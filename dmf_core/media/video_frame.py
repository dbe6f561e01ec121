"""Decoded frames, edited where they lie."""

from abc import ABC, abstractmethod
from collections.abc import Iterator

import av
import cv2
import numpy as np

from dmf_core.frame import Pixels, Rect
from dmf_core.media.colour import Colour
from dmf_core.media.planes import paint_on_transparent, planes_of
from dmf_core.media.timeline import TICKS_PER_SECOND
from dmf_core.resizing import halved, resized

_BAND_PIXELS = 100_000  # larger scratch arrays leave the cache, and come from the system as fresh pages


class VideoFrame(ABC):
    """A `Frame` over a decoded image. `ticks` and `duration` are on the clock of `timeline`."""

    def __init__(self, image: av.VideoFrame, colour: Colour, ticks: int, duration: int) -> None:
        self.image = image
        self.colour = colour
        self.ticks = ticks
        self.duration = duration
        self.time = ticks / TICKS_PER_SECOND
        self.width, self.height = image.width, image.height
        self.planes = planes_of(image)

    @abstractmethod
    def read(self, rect: Rect) -> Pixels: ...

    @abstractmethod
    def write(self, rect: Rect, pixels: Pixels, cover: np.ndarray | None = None) -> None: ...

    @abstractmethod
    def thumbnail(self, width: int, height: int) -> Pixels: ...

    def _own_pixels(self) -> None:
        # The decoder may still be predicting later frames from this memory.
        self.image.make_writable()
        self.planes = planes_of(self.image)


class RgbaFrame(VideoFrame):
    def read(self, rect: Rect) -> Pixels:
        return np.asarray(cv2.cvtColor(self.planes[0][rect.slices], cv2.COLOR_RGBA2RGB), np.uint8)

    def write(self, rect: Rect, pixels: Pixels, cover: np.ndarray | None = None) -> None:
        self._own_pixels()
        if cover is not None:
            pixels = paint_on_transparent(
                self.read(rect), pixels, cover, self.planes[0][rect.slices][..., 3:]
            )
        self.planes[0][rect.slices][..., :3] = pixels

    def thumbnail(self, width: int, height: int) -> Pixels:
        return np.asarray(cv2.cvtColor(resized(self.planes[0], width, height), cv2.COLOR_RGBA2RGB), np.uint8)


class YuvFrame(VideoFrame):
    """8-bit 4:2:0. Chroma is repeated on reading and averaged on writing, so one undoes the other."""

    def read(self, rect: Rect) -> Pixels:
        pixels = np.empty((rect.height, rect.width, 3), np.uint8)
        for band, rows in _bands(rect):
            block, inner = self._on_chroma_grid(band)
            cv2.transform(self._yuv(block)[inner.slices], self.colour.to_rgb, pixels[rows])
        return pixels

    def write(self, rect: Rect, pixels: Pixels, cover: np.ndarray | None = None) -> None:
        self._own_pixels()
        for band, rows in _bands(rect):
            self._write_band(band, pixels[rows])

    def thumbnail(self, width: int, height: int) -> Pixels:
        return self._to_rgb(cv2.merge([resized(plane, width, height) for plane in self.planes]))

    def _write_band(self, rect: Rect, pixels: Pixels) -> None:
        block, inner = self._on_chroma_grid(rect)
        yuv = self._yuv(block)
        target = yuv[inner.slices]
        differs = np.not_equal(self._to_rgb(target), pixels).view(np.uint8) * np.uint8(255)
        changed = cv2.cvtColor(differs, cv2.COLOR_RGB2GRAY)
        cv2.copyTo(cv2.transform(pixels, self.colour.from_rgb), changed, target)
        luma, *chroma = cv2.split(yuv)
        self.planes[0][block.slices] = luma
        for plane, values in zip(self.planes[1:], chroma, strict=True):
            plane[_in_chroma(block).slices] = halved(values)

    def _on_chroma_grid(self, rect: Rect) -> tuple[Rect, Rect]:
        """The rectangle grown to whole chroma samples, and its place within that."""
        left, top = rect.left % 2, rect.top % 2
        block = Rect(
            rect.left - left, rect.top - top, rect.right + rect.right % 2, rect.bottom + rect.bottom % 2
        )
        return block.within(self.width, self.height), Rect(left, top, left + rect.width, top + rect.height)

    def _yuv(self, block: Rect) -> np.ndarray:
        chroma = [
            cv2.resize(plane[_in_chroma(block).slices], None, fx=2, fy=2, interpolation=cv2.INTER_NEAREST)
            for plane in self.planes[1:]
        ]
        return cv2.merge([self.planes[0][block.slices], *(c[: block.height, : block.width] for c in chroma)])

    def _to_rgb(self, yuv: np.ndarray) -> Pixels:
        return np.asarray(cv2.transform(yuv, self.colour.to_rgb), np.uint8)


def _bands(rect: Rect) -> Iterator[tuple[Rect, slice]]:
    """The rectangle cut between rows of chroma, and the rows of it that each piece covers."""
    step = 2 * max(_BAND_PIXELS // rect.width // 2, 1)
    for edge in range(rect.top - rect.top % 2, rect.bottom, step):
        top, bottom = max(edge, rect.top), min(edge + step, rect.bottom)
        yield Rect(rect.left, top, rect.right, bottom), slice(top - rect.top, bottom - rect.top)


def _in_chroma(block: Rect) -> Rect:
    return Rect(*((edge + 1) // 2 for edge in block))
