"""Opaque 8-bit 4:2:0 in SDR, as nearly all video is."""

import math

import cv2
import numpy as np

from dmf_core.frame import Lut, Pixels, Rect, halved, resized, warp_part
from dmf_plugins.media.video.pixel_format import USUAL
from dmf_plugins.media.video.planar_frame import PlanarFrame
from dmf_plugins.media.video.yuv_kernels import read_rgb, write_rgb

_GREYS = np.array([[(level, 128, 128) for level in range(256)]], np.uint8)


class YuvFrame(PlanarFrame):
    _format = USUAL
    _pyramid: tuple[np.ndarray, ...] = ()  # YUV at half the size, a quarter, and so on
    _last_read: tuple[Rect, np.ndarray] | None = None

    def read(self, rect: Rect) -> Pixels:
        return np.asarray(cv2.merge(list(self._rgb_planes(rect))), np.uint8)

    def write(self, rect: Rect, pixels: Pixels, cover: np.ndarray | None = None) -> None:
        assert pixels.shape == (rect.height, rect.width, 3)
        new, old = cv2.split(np.asarray(pixels, np.uint8)), self._rgb_planes(rect)
        changes = (new[0] ^ old[0]) | (new[1] ^ old[1]) | (new[2] ^ old[2])
        self._own_pixels()
        sums, to_yuv = np.zeros((3, rect.width + 2), np.float32), self._from_signal.astype(np.float32)
        write_rgb(*self._planes, sums, *new, changes, to_yuv, *rect[:2], self.width)

    def thumbnail(self, width: int, height: int) -> Pixels:
        level = int(math.log2(max(min(self.width / width, self.height / height), 1)))
        if level and (width, height) not in self._thumbnails and not (self.width | self.height) % 2**level:
            self._thumbnails[width, height] = self._to_rgb(resized(self._reduced(level), width, height))
        return super().thumbnail(width, height)

    def view(self, to_frame: np.ndarray, size: tuple[int, int]) -> Pixels:
        """Each stage takes its own view of a face, so the halvings that they have in common are kept."""
        (a, b, _), (c, d, _) = to_frame.tolist()
        level = int(math.log2(max(abs(a * d - b * c), 1)) / 2)
        if not level:
            return self._to_rgb(warp_part(self._whole_yuv, (self.width, self.height), to_frame, size))
        yuv = self._reduced(level)
        return self._to_rgb(
            warp_part(lambda rect: yuv[rect.slices], yuv.shape[1::-1], to_frame / 2**level, size)
        )

    def apply_lut(self, lut: Lut, strength: float = 1.0) -> None:
        """Colours are looked up at the chroma's size; finer detail takes the curve of grey."""
        self._own_pixels()
        in_yuv, (luma, *chroma) = lut.in_space(self._to_signal), self._planes
        curve = in_yuv.look_up(_GREYS, strength)[0, :, 0].copy()
        coarse = halved(luma)
        yuv = np.asarray(cv2.merge([coarse, *chroma]), np.uint8)
        graded, chroma[0][:], chroma[1][:] = cv2.split(in_yuv.look_up(yuv, strength))
        from_colour = cv2.addWeighted(graded, 1, cv2.LUT(coarse, curve), -1, 128)
        from_colour = cv2.resize(from_colour, None, fx=2, fy=2)[: self.height, : self.width]
        cv2.addWeighted(cv2.LUT(luma, curve), 1, from_colour, 1, -128, luma)

    def _rgb_planes(self, rect: Rect) -> np.ndarray:
        """The last are kept, since a write follows a read of the same rectangle or a larger one."""
        assert rect == rect.within(self.width, self.height)
        if (last := self._last_read) and rect & last[0] == rect:
            return last[1][:, *rect.relative_to(last[0]).slices]
        planes, chroma = (
            np.empty((3, rect.height, rect.width), np.uint8),
            np.empty((2, rect.width + 2), np.uint8),
        )
        read_rgb(*planes, chroma, *self._planes, self._to_signal.astype(np.float32), *rect[:2], rect.width)
        self._last_read = rect, planes
        return planes

    def _whole_yuv(self, rect: Rect) -> np.ndarray:
        """With chroma for every pixel."""
        samples = self._in_chroma(Rect(rect.left - rect.left % 2, rect.top - rect.top % 2, *rect[2:]))
        chroma = (cv2.resize(plane[samples.slices], None, fx=2, fy=2) for plane in self._planes[1:])
        within = rect.relative_to(Rect(2 * samples.left, 2 * samples.top, 0, 0))
        return cv2.merge([self._planes[0][rect.slices], *(plane[within.slices] for plane in chroma)])

    def _reduced(self, level: int) -> np.ndarray:
        pyramid = self._pyramid or (cv2.merge([halved(self._planes[0]), *self._planes[1:]]),)
        while len(pyramid) < level:
            pyramid += (halved(pyramid[-1]),)
        self._pyramid = pyramid
        return pyramid[level - 1]

    def _own_pixels(self) -> None:
        self._pyramid, self._last_read = (), None
        super()._own_pixels()

    def _to_rgb(self, values: np.ndarray) -> Pixels:
        return np.asarray(cv2.transform(values, self._to_signal), np.uint8)
