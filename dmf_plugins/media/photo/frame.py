"""A photo, edited in its own colour space and depth."""

from dataclasses import dataclass, field
from functools import cached_property
from io import BytesIO

import cv2
import numpy as np
from PIL import Image, ImageCms

from dmf_core.frame import Frame, Pixels, Rect, resized
from dmf_plugins.media.outline import move_outline

SRGB = ImageCms.createProfile("sRGB")
_DEEP_SCALE = 257  # 65535 / 255
_WHOLE_CHANGE = 64  # levels by which a pixel must change to keep nothing of its old value
_BAND_PIXELS = 250_000  # are written at a time, so that a filter needs no copies of the photo as floats


@dataclass
class Photo(Frame):
    """A `Frame` whose untouched pixels keep their stored values, even those that sRGB can't show.

    It is read as it looks on white, so no stage ever sees what its alpha hides.
    """

    stored: np.ndarray  # upright RGB or RGBA, of 8 or 16 bits
    profile: bytes | None = None  # ICC, for RGB
    notes: list[str] = field(default_factory=list)
    time: float = 0.0
    bits: int = 8  # in each sample of the file
    dpi: tuple[float, float] | None = None
    lossless: bool = False  # in a format that could have been lossy

    def __post_init__(self) -> None:
        self.height, self.width = self.stored.shape[:2]

    @property
    def whole(self) -> Rect:
        return Rect(0, 0, self.width, self.height)

    def read(self, rect: Rect) -> Pixels:
        return self._in_srgb(on_white(self.stored[rect.slices]))

    def write(self, rect: Rect, pixels: Pixels, cover: np.ndarray | None = None) -> None:
        stored, step = self.stored[rect.slices], _BAND_PIXELS // rect.width + 1
        for rows in (slice(top, top + step) for top in range(0, rect.height, step)):
            self._write_band(stored[rows], pixels[rows], None if cover is None else cover[rows])

    def thumbnail(self, width: int, height: int) -> Pixels:
        return self._in_srgb(resized(on_white(self.stored), width, height))

    def displace_alpha(self, rect: Rect, pixels: Pixels, moves: np.ndarray) -> None:
        if self.stored.shape[2] == 4:
            move_outline(self, rect, pixels, moves, self.stored[..., 3], np.iinfo(self.stored.dtype).max)

    def without_profile(self) -> np.ndarray:
        """The stored values or, if they have a profile, 8-bit sRGB with the same alpha."""
        if not self.profile:
            return self.stored
        return np.dstack([self._in_srgb(self.stored[..., :3]), eight_bit(self.stored)[..., 3:]])

    def _write_band(self, stored: np.ndarray, pixels: Pixels, cover: np.ndarray | None) -> None:
        colours = stored[..., :3]
        if stored.shape[2] == 4 and cover is not None:  # paint raises the alpha, which must reveal nothing
            colours[(cover > 0) & (stored[..., 3] < np.iinfo(stored.dtype).max)] = 0
        before = self._in_srgb(colours)
        if stored.shape[2] == 4:
            pixels = self._off_white(stored, before, pixels, cover)
        changed = (pixels != before).any(axis=2, keepdims=True)
        values = self._as_stored(pixels)
        if self.profile or stored.itemsize == 2:
            # A glow or a filter must not cost the gamut and the depth that 8-bit sRGB can't carry.
            beyond_srgb = colours.astype(np.float32) - self._as_stored(before)
            change = cv2.absdiff(pixels, before).max(axis=2, keepdims=True)
            kept = np.maximum(1 - change / np.float32(_WHOLE_CHANGE), 0)
            kept *= 1 if cover is None else 1 - cover[..., None]
            values = (values + beyond_srgb * kept).round().clip(0, np.iinfo(stored.dtype).max)
        np.copyto(colours, values, "unsafe", changed)

    def _off_white(
        self, stored: np.ndarray, before: Pixels, pixels: Pixels, cover: np.ndarray | None
    ) -> np.ndarray:
        """The colours that belong under the alpha, given an edit made on white. Paint raises the alpha."""
        alpha = stored[..., 3:]
        change = (pixels.astype(np.int16) - self._in_srgb(on_white(stored))) * (alpha > 0)
        colours = (before + change).clip(0, 255).astype(np.uint8)
        if cover is None:
            return colours
        opaque = np.iinfo(alpha.dtype).max
        clear = (1 - cover[..., None]) * (1 - alpha / opaque)
        alpha[:] = np.round((1 - clear) * opaque)
        painted = np.clip((pixels - 255 * clear) / np.maximum(1 - clear, 1e-6), 0, 255).round()
        return np.where(cover[..., None] > 0, painted, colours).astype(np.uint8)

    def _in_srgb(self, colours: np.ndarray) -> Pixels:
        pixels = eight_bit(colours).copy()
        return _transformed(pixels, self._to_srgb) if self.profile else pixels

    def _as_stored(self, pixels: Pixels) -> np.ndarray:
        values = _transformed(pixels, self._from_srgb) if self.profile else pixels
        return values * np.uint16(_DEEP_SCALE) if self.stored.itemsize == 2 else values

    @cached_property
    def _to_srgb(self) -> ImageCms.ImageCmsTransform:
        return ImageCms.buildTransform(BytesIO(self.profile or b""), SRGB, "RGB", "RGB")

    @cached_property
    def _from_srgb(self) -> ImageCms.ImageCmsTransform:
        return ImageCms.buildTransform(SRGB, BytesIO(self.profile or b""), "RGB", "RGB")


def eight_bit(stored: np.ndarray) -> np.ndarray:
    return cv2.convertScaleAbs(stored, alpha=1 / _DEEP_SCALE) if stored.itemsize == 2 else stored


def on_white(stored: np.ndarray) -> np.ndarray:
    """RGB, from RGB or RGBA."""
    if stored.shape[2] == 3:
        return stored
    ink = cv2.bitwise_not(cv2.cvtColor(stored, cv2.COLOR_RGBA2RGB))
    alpha = cv2.cvtColor(cv2.extractChannel(stored, 3), cv2.COLOR_GRAY2RGB)
    return cv2.bitwise_not(cv2.multiply(ink, alpha, ink, 1 / np.iinfo(stored.dtype).max), ink)


def _transformed(pixels: Pixels, transform: ImageCms.ImageCmsTransform) -> Pixels:
    return np.array(transform.apply(Image.fromarray(pixels)))
