"""Decoded frames, edited where they lie."""

from abc import abstractmethod
from collections.abc import Iterator

import av
import cv2
import numpy as np

from dmf_core.frame import Frame, Lut, Pixels, Rect, halved, resized, warp_part
from dmf_plugins.media.colour import Colour
from dmf_plugins.media.planes import planes_of
from dmf_plugins.media.timeline import TICKS_PER_SECOND

_GREYS = np.array([[(level, 128, 128) for level in range(256)]], np.uint8)
_CELL = (2, 2)
_BAND_PIXELS = 100_000  # larger scratch arrays leave the cache, and come from the system as fresh pages


class VideoFrame(Frame):
    """A `Frame` over a decoded image. `ticks` and `duration` are on the clock of `timeline`."""

    def __init__(self, image: av.VideoFrame, colour: Colour, ticks: int, duration: int) -> None:
        self.image = image
        self.colour = colour
        self.ticks = ticks
        self.duration = duration
        self.time = ticks / TICKS_PER_SECOND
        self.width, self.height = image.width, image.height
        self.planes = planes_of(image)
        self._thumbnails: dict[tuple[int, int], Pixels] = {}

    @abstractmethod
    def read(self, rect: Rect) -> Pixels: ...

    @abstractmethod
    def write(self, rect: Rect, pixels: Pixels, cover: np.ndarray | None = None) -> None: ...

    @abstractmethod
    def thumbnail(self, width: int, height: int) -> Pixels: ...

    def _own_pixels(self) -> None:
        # The decoder may still be predicting later frames from this memory.
        self.planes = []  # PyAV moves no memory of which there are views
        self.image.make_writable()
        self.planes = planes_of(self.image)
        self._thumbnails.clear()

    def _values(self, block: Rect, cell: tuple[int, int]) -> np.ndarray:
        """Three for each pixel, with each chroma sample repeated over its `cell`."""
        chroma = [
            cv2.resize(plane[in_chroma(block, cell).slices], None, None, *cell, cv2.INTER_NEAREST)
            for plane in self.planes[1:3]
        ]
        return cv2.merge([self.planes[0][block.slices], *(c[: block.height, : block.width] for c in chroma)])

    def _warped_planes(
        self, to_frame: np.ndarray, size: tuple[int, int], cell: tuple[int, int]
    ) -> np.ndarray:
        def warped(plane: np.ndarray, spacing: tuple[int, int]) -> np.ndarray:
            to_plane = to_frame / np.reshape(spacing, (2, 1))
            return warp_part(lambda rect: plane[rect.slices], (plane.shape[1], len(plane)), to_plane, size)

        return cv2.merge(list(map(warped, self.planes, ((1, 1), cell, cell))))


class RgbaFrame(VideoFrame):
    """Opaque 8-bit RGB."""

    def read(self, rect: Rect) -> Pixels:
        return np.asarray(cv2.cvtColor(self.planes[0][rect.slices], cv2.COLOR_RGBA2RGB), np.uint8)

    def write(self, rect: Rect, pixels: Pixels, cover: np.ndarray | None = None) -> None:
        self._own_pixels()
        self.planes[0][rect.slices][..., :3] = pixels

    def thumbnail(self, width: int, height: int) -> Pixels:
        return np.asarray(cv2.cvtColor(resized(self.planes[0], width, height), cv2.COLOR_RGBA2RGB), np.uint8)


class YuvFrame(VideoFrame):
    """8-bit 4:2:0. Chroma is repeated on reading and averaged on writing, so one undoes the other."""

    def read(self, rect: Rect) -> Pixels:
        pixels = np.empty((rect.height, rect.width, 3), np.uint8)
        for band, rows in bands(rect, 2):
            block, inner = on_chroma_grid(band, _CELL, self.width, self.height)
            cv2.transform(self._values(block, _CELL)[inner.slices], self.colour.to_rgb, pixels[rows])
        return pixels

    def write(self, rect: Rect, pixels: Pixels, cover: np.ndarray | None = None) -> None:
        self._own_pixels()
        for band, rows in bands(rect, 2):
            self._write_band(band, pixels[rows])

    def thumbnail(self, width: int, height: int) -> Pixels:
        if (width, height) not in self._thumbnails:  # cuts and light both ask for one
            planes = [resized(plane, width, height) for plane in self.planes]
            self._thumbnails[width, height] = self._to_rgb(cv2.merge(planes))
        return self._thumbnails[width, height]

    def view(self, to_frame: np.ndarray, size: tuple[int, int]) -> Pixels:
        """A view is mostly smaller than what it shows, so it is converted last."""
        return self._to_rgb(self._warped_planes(to_frame, size, _CELL))

    def apply_lut(self, lut: Lut, strength: float = 1.0) -> None:
        """Colours are looked up at the chroma's size; finer detail takes the curve of grey."""
        self._own_pixels()
        in_yuv, (luma, *chroma) = lut.in_space(self.colour.to_rgb), self.planes
        curve = in_yuv.look_up(_GREYS, strength)[0, :, 0].copy()
        coarse = halved(luma)
        yuv = np.asarray(cv2.merge([coarse, *chroma]), np.uint8)
        graded, chroma[0][:], chroma[1][:] = cv2.split(in_yuv.look_up(yuv, strength))
        from_colour = cv2.addWeighted(graded, 1, cv2.LUT(coarse, curve), -1, 128)
        from_colour = cv2.resize(from_colour, None, fx=2, fy=2)[: self.height, : self.width]
        cv2.addWeighted(cv2.LUT(luma, curve), 1, from_colour, 1, -128, luma)

    def _write_band(self, rect: Rect, pixels: Pixels) -> None:
        block, inner = on_chroma_grid(rect, _CELL, self.width, self.height)
        yuv = self._values(block, _CELL)
        target = yuv[inner.slices]
        changed = cv2.cvtColor(cv2.compare(self._to_rgb(target), pixels, cv2.CMP_NE), cv2.COLOR_RGB2GRAY)
        cv2.copyTo(cv2.transform(pixels, self.colour.from_rgb), changed, target)
        luma, *chroma = cv2.split(yuv)
        self.planes[0][block.slices] = luma
        for plane, values in zip(self.planes[1:], chroma, strict=True):
            plane[in_chroma(block, _CELL).slices] = halved(values)

    def _to_rgb(self, yuv: np.ndarray) -> Pixels:
        return np.asarray(cv2.transform(yuv, self.colour.to_rgb), np.uint8)


def bands(rect: Rect, cell_height: int) -> Iterator[tuple[Rect, slice]]:
    """The rectangle cut between rows of chroma, and the rows of it that each piece covers."""
    step = cell_height * max(_BAND_PIXELS // rect.width // cell_height, 1)
    for edge in range(rect.top - rect.top % cell_height, rect.bottom, step):
        top, bottom = max(edge, rect.top), min(edge + step, rect.bottom)
        yield Rect(rect.left, top, rect.right, bottom), slice(top - rect.top, bottom - rect.top)


def on_chroma_grid(rect: Rect, cell: tuple[int, int], width: int, height: int) -> tuple[Rect, Rect]:
    """The rectangle grown to whole chroma samples, and its place within that."""
    across, down = cell
    left, top = rect.left - rect.left % across, rect.top - rect.top % down
    block = Rect(left, top, rect.right + -rect.right % across, rect.bottom + -rect.bottom % down)
    return block.within(width, height), rect.relative_to(block)


def in_chroma(block: Rect, cell: tuple[int, int]) -> Rect:
    return Rect(*(-(-edge // side) for edge, side in zip(block, cell * 2, strict=True)))
