"""Frames that keep their depth, chroma, alpha and HDR while the pipeline sees 8-bit sRGB."""

import av
import cv2
import numpy as np

from dmf_core.frame import Lut, Pixels, Rect, resized
from dmf_plugins.media.colour import BT709, HDR_TRANSFERS, Colour
from dmf_plugins.media.planes import cell_means
from dmf_plugins.media.tone_mapping import tone_map, undo_tone_map
from dmf_plugins.media.video.frame import VideoFrame, bands, in_chroma, on_chroma_grid
from dmf_plugins.media.video.pixel_format import PixelFormat

_FAINT = 32  # levels; a change below this keeps a share of the detail that 8-bit sRGB can't show
_TINY = 1e-4


class PlanarFrame(VideoFrame):
    """Any planar YUV or RGB. A transparent one reads as it shows over black, so hidden pixels are never seen.

    A `signal` is the stored colour as RGB from 0 to 255, neither rounded nor clipped.
    """

    def __init__(self, image: av.VideoFrame, colour: Colour, ticks: int, duration: int) -> None:
        super().__init__(image, colour, ticks, duration)
        self._format = PixelFormat.of(image.format)
        self._cell = self._format.chroma
        self._from_signal = colour.from_rgb_at(self._format.depth)
        self._to_signal = np.linalg.inv(np.vstack([self._from_signal, (0, 0, 0, 1)]))[:3]
        self._hdr, self._wide_gamut = HDR_TRANSFERS.get(colour.transfer), colour.primaries != BT709

    def read(self, rect: Rect) -> Pixels:
        pixels = np.empty((rect.height, rect.width, 3), np.uint8)
        for band, rows in bands(rect, self._cell[1]):
            block, inner = self._on_chroma_grid(band)
            pixels[rows] = self._pixels(self._signal(self._values(block, self._cell)), self._opacity(block))[
                inner.slices
            ]
        return pixels

    def write(self, rect: Rect, pixels: Pixels, cover: np.ndarray | None = None) -> None:
        self._own_pixels()
        for band, rows in bands(rect, self._cell[1]):
            self._write_band(band, pixels[rows], 0 if cover is None else cover[rows, :, None])

    def thumbnail(self, width: int, height: int) -> Pixels:
        if (width, height) not in self._thumbnails:
            if self._format.alpha:  # averaging the planes would mix hidden pixels in
                small = resized(self.read(Rect(0, 0, self.width, self.height)), width, height)
            else:
                planes = [resized(plane, width, height) for plane in self.planes]
                small = self._pixels(self._signal(cv2.merge(planes)))
            self._thumbnails[width, height] = small
        return self._thumbnails[width, height]

    def view(self, to_frame: np.ndarray, size: tuple[int, int]) -> Pixels:
        """A view is mostly smaller than what it shows, so it is converted last."""
        if self._format.alpha:
            return super().view(to_frame, size)
        return self._pixels(self._signal(self._warped_planes(to_frame, size, self._cell)))

    def apply_lut(self, lut: Lut, strength: float = 1.0) -> None:
        """The LUT's change is added to the stored colour, so a smooth sky gets no bands."""
        self._own_pixels()
        for band, _ in bands(Rect(0, 0, self.width, self.height), self._cell[1]):
            signal = self._signal(self._values(band, self._cell))
            before = self._pixels(signal)
            signal += self._as_signal(lut.look_up(before, strength)) - self._as_signal(before)
            self._store(band, cv2.transform(signal, self._from_signal), self._opacity(band))

    def _write_band(self, rect: Rect, pixels: Pixels, cover_inside: np.ndarray | float) -> None:
        block, inner = self._on_chroma_grid(rect)
        values, opacity = self._values(block, self._cell), self._opacity(block)
        signal = self._signal(values)
        before = self._pixels(signal, opacity)
        after, cover = before.copy(), np.zeros_like(opacity)
        after[inner.slices], cover[inner.slices] = pixels, cover_inside
        raised = opacity + cover * (1 - opacity)
        change = np.maximum.reduce(cv2.split(cv2.absdiff(after, before)))[..., None]
        kept = (1 - cover) * np.maximum(1 - change / np.float32(_FAINT), 0) * (opacity == 1)
        painted = self._as_signal(np.minimum(after / np.maximum(raised, _TINY), 255), cover)
        painted += kept * (signal - self._as_signal(before))
        changed = ((change > 0) | (raised > opacity)) & (raised > 0)
        self._store(block, np.where(changed, cv2.transform(painted, self._from_signal), values), raised)

    def _store(self, block: Rect, values: np.ndarray, opacity: np.ndarray) -> None:
        cell, peak = self._cell, self._format.peak
        first, *others = cv2.split(np.clip(values, 0, peak))
        self.planes[0][block.slices] = np.rint(first)
        weights = opacity[..., 0] + _TINY  # a hidden pixel has no say in the chroma that it shares
        total = cell_means(weights, cell)
        for plane, other in zip(self.planes[1:3], others, strict=True):
            plane[in_chroma(block, cell).slices] = np.rint(cell_means(other * weights, cell) / total)
        if self._format.alpha:
            self.planes[3][block.slices] = np.rint(opacity[..., 0] * peak)

    def _on_chroma_grid(self, rect: Rect) -> tuple[Rect, Rect]:
        return on_chroma_grid(rect, self._cell, self.width, self.height)

    def _opacity(self, block: Rect) -> np.ndarray:
        if not self._format.alpha:
            return np.ones((block.height, block.width, 1), np.float32)
        return self.planes[3][block.slices][..., None] / np.float32(self._format.peak)

    def _signal(self, values: np.ndarray) -> np.ndarray:
        return cv2.transform(values.astype(np.float32), self._to_signal)

    def _pixels(self, signal: np.ndarray, opacity: np.ndarray | None = None) -> Pixels:
        shown = np.clip(signal, 0, 255)
        if self._hdr:
            shown = 255 * tone_map(shown / 255, self._hdr, self._wide_gamut)
        if opacity is not None and self._format.alpha:
            shown *= opacity
        return np.asarray(cv2.convertScaleAbs(shown), np.uint8)

    def _as_signal(self, pixels: np.ndarray, cover: np.ndarray | float = 0) -> np.ndarray:
        levels = pixels.astype(np.float32)
        if not self._hdr:
            return levels
        return 255 * undo_tone_map(levels / 255, self._hdr, self._wide_gamut, cover).astype(np.float32)
