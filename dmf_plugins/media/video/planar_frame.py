"""Frames that keep their depth, chroma, alpha and HDR while the pipeline sees 8-bit sRGB."""

from collections.abc import Iterator
from functools import cached_property

import av
import cv2
import numpy as np

from dmf_core.frame import Lut, Pixels, Rect, resized, warp_part
from dmf_plugins.media.colour import BT709, HDR_TRANSFERS, Colour, rgb_maps
from dmf_plugins.media.outline import move_outline
from dmf_plugins.media.tone_mapping import tone_map, undo_tone_map
from dmf_plugins.media.video.frame import VideoFrame
from dmf_plugins.media.video.pixel_format import PixelFormat
from dmf_plugins.media.video.planes import cell_means

_BAND_PIXELS = 100_000  # larger scratch arrays leave the cache, and come from the system as fresh pages
FAINT = 32  # levels; a change below this keeps a share of the detail that 8-bit sRGB can't show
_TINY = 1e-4


class PlanarFrame(VideoFrame):
    """Any planar YUV or RGB. A transparent one reads as it shows over black, so hidden pixels are never seen.

    Chroma is repeated on reading and averaged on writing, so one undoes the other. A `signal` is the stored
    colour as RGB from 0 to 255, neither rounded nor clipped.
    """

    def __init__(self, image: av.VideoFrame, colour: Colour, ticks: int, duration: int) -> None:
        super().__init__(image, colour, ticks, duration)
        self._from_signal, self._to_signal = rgb_maps(colour, self._format.depth)
        self._hdr, self._wide_gamut = HDR_TRANSFERS.get(colour.transfer), colour.primaries != BT709

    @cached_property
    def _format(self) -> PixelFormat:
        return PixelFormat.of(self.image.format)

    def read(self, rect: Rect) -> Pixels:
        pixels = np.empty((rect.height, rect.width, 3), np.uint8)
        for block, inner, rows in self._bands(rect):
            self._read_band(block, inner, pixels[rows])
        return pixels

    def write(self, rect: Rect, pixels: Pixels, cover: np.ndarray | None = None) -> None:
        self._own_pixels()
        for block, inner, rows in self._bands(rect):
            self._write_band(block, inner, pixels[rows], 0 if cover is None else cover[rows, :, None])

    def thumbnail(self, width: int, height: int) -> Pixels:
        if (width, height) not in self._thumbnails:  # cuts and light both ask for one
            if self._format.alpha:  # averaging the planes would mix hidden pixels in
                small = resized(self.read(Rect(0, 0, self.width, self.height)), width, height)
            else:
                small = self._to_rgb(cv2.merge([resized(plane, width, height) for plane in self._planes]))
            self._thumbnails[width, height] = small
        return self._thumbnails[width, height]

    def view(self, to_frame: np.ndarray, size: tuple[int, int]) -> Pixels:
        """A view is mostly smaller than what it shows, so it is converted last."""
        if self._format.alpha:
            return super().view(to_frame, size)

        def warped(plane: np.ndarray, spacing: tuple[int, int]) -> np.ndarray:
            to_plane = to_frame / np.reshape(spacing, (2, 1))
            return warp_part(lambda rect: plane[rect.slices], (plane.shape[1], len(plane)), to_plane, size)

        cell = self._format.chroma
        return self._to_rgb(cv2.merge(list(map(warped, self._planes, ((1, 1), cell, cell)))))

    def apply_lut(self, lut: Lut, strength: float = 1.0) -> None:
        """The LUT's change is added to the stored colour, so a smooth sky gets no bands."""
        self._own_pixels()
        for block, _, _ in self._bands(Rect(0, 0, self.width, self.height)):
            signal = self._signal(self._values(block))
            before = self._pixels(signal)
            signal += self._as_signal(lut.look_up(before, strength)) - self._as_signal(before)
            self._store(block, cv2.transform(signal, self._from_signal), self._opacity(block))

    def displace_alpha(self, rect: Rect, pixels: Pixels, moves: np.ndarray) -> None:
        if self._format.alpha:
            self._own_pixels()
            move_outline(self, rect, pixels, moves, self._planes[3], self._format.peak)

    def _bands(self, rect: Rect) -> Iterator[tuple[Rect, Rect, slice]]:
        """Blocks of whole chroma samples, the rectangle's place in each, and its rows that lie there."""
        across, down = self._format.chroma
        left, right = rect.left - rect.left % across, rect.right + -rect.right % across
        step = down * max(_BAND_PIXELS // rect.width // down, 1)
        for edge in range(rect.top - rect.top % down, rect.bottom, step):
            top, bottom = max(edge, rect.top), min(edge + step, rect.bottom)
            block = Rect(left, edge, right, bottom + -bottom % down).within(self.width, self.height)
            inner = Rect(rect.left, top, rect.right, bottom).relative_to(block)
            yield block, inner, slice(top - rect.top, bottom - rect.top)

    def _in_chroma(self, block: Rect) -> Rect:
        return Rect(*(-(-edge // side) for edge, side in zip(block, self._format.chroma * 2, strict=True)))

    def _values(self, block: Rect) -> np.ndarray:
        """Three for each pixel."""
        samples, cell = self._in_chroma(block).slices, self._format.chroma
        chroma = [cv2.resize(p[samples], None, None, *cell, cv2.INTER_NEAREST) for p in self._planes[1:3]]
        return cv2.merge([self._planes[0][block.slices], *(c[: block.height, : block.width] for c in chroma)])

    def _read_band(self, block: Rect, inner: Rect, pixels: Pixels) -> None:
        pixels[:] = self._pixels(self._signal(self._values(block)), self._opacity(block))[inner.slices]

    def _write_band(self, block: Rect, inner: Rect, pixels: Pixels, cover_inside: np.ndarray | float) -> None:
        values, opacity = self._values(block), self._opacity(block)
        signal = self._signal(values)
        before = self._pixels(signal, opacity)
        after, cover = before.copy(), np.zeros_like(opacity)
        after[inner.slices], cover[inner.slices] = pixels, cover_inside
        raised = opacity + cover * (1 - opacity)
        change = np.maximum.reduce(cv2.split(cv2.absdiff(after, before)))[..., None]
        kept = (1 - cover) * np.maximum(1 - change / np.float32(FAINT), 0) * (opacity == 1)
        painted = self._as_signal(np.minimum(after / np.maximum(raised, _TINY), 255), cover)
        painted += kept * (signal - self._as_signal(before))
        changed = ((change > 0) | (raised > opacity)) & (raised > 0)
        self._store(block, np.where(changed, cv2.transform(painted, self._from_signal), values), raised)

    def _store(self, block: Rect, values: np.ndarray, opacity: np.ndarray) -> None:
        cell, peak = self._format.chroma, self._format.peak
        first, *others = cv2.split(np.clip(values, 0, peak))
        self._planes[0][block.slices] = np.rint(first)
        weights = opacity[..., 0] + _TINY  # a hidden pixel has no say in the chroma that it shares
        total = cell_means(weights, cell)
        for plane, other in zip(self._planes[1:3], others, strict=True):
            plane[self._in_chroma(block).slices] = np.rint(cell_means(other * weights, cell) / total)
        if self._format.alpha:
            self._planes[3][block.slices] = np.rint(opacity[..., 0] * peak)

    def _opacity(self, block: Rect) -> np.ndarray:
        if not self._format.alpha:
            return np.ones((block.height, block.width, 1), np.float32)
        return self._planes[3][block.slices][..., None] / np.float32(self._format.peak)

    def _to_rgb(self, values: np.ndarray) -> Pixels:
        return self._pixels(self._signal(values))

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
