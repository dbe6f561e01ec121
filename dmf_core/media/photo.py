"""A photo, edited in its own colour space and depth."""

from dataclasses import dataclass, field
from functools import cached_property
from io import BytesIO

import cv2
import numpy as np
from PIL import Image, ImageCms

from dmf_core.frame import Pixels, Rect
from dmf_core.media.planes import paint_on_transparent
from dmf_core.resizing import resized

SRGB = ImageCms.createProfile("sRGB")
_DEEP_SCALE = 257  # 65535 / 255


@dataclass
class Photo:
    """A `Frame` whose untouched pixels keep their stored values, even those that sRGB can't show."""

    stored: np.ndarray  # upright RGB or RGBA, of 8 or 16 bits
    profile: bytes | None = None  # ICC, for RGB
    notes: list[str] = field(default_factory=list)
    time: float = 0.0

    @property
    def width(self) -> int:
        return self.stored.shape[1]

    @property
    def height(self) -> int:
        return self.stored.shape[0]

    @property
    def whole(self) -> Rect:
        return Rect(0, 0, self.width, self.height)

    def read(self, rect: Rect) -> Pixels:
        return self._shown(self.stored[rect.slices])

    def write(self, rect: Rect, pixels: Pixels, cover: np.ndarray | None = None) -> None:
        before = self.read(rect)
        if cover is not None and self.stored.shape[2] == 4:
            pixels = paint_on_transparent(before, pixels, cover, self.stored[rect.slices][..., 3:])
        changed = (pixels != before).any(axis=2, keepdims=True)
        values = _transformed(pixels, self._from_srgb) if self.profile else pixels
        scale = self.stored.dtype.type(_DEEP_SCALE if self.stored.itemsize == 2 else 1)
        np.copyto(self.stored[rect.slices][..., :3], values * scale, where=changed)

    def thumbnail(self, width: int, height: int) -> Pixels:
        return self._shown(resized(self.stored, width, height))

    def _shown(self, stored: np.ndarray) -> Pixels:
        pixels = eight_bit(stored)[..., :3].copy()
        return _transformed(pixels, self._to_srgb) if self.profile else pixels

    @cached_property
    def _to_srgb(self) -> ImageCms.ImageCmsTransform:
        return ImageCms.buildTransform(BytesIO(self.profile or b""), SRGB, "RGB", "RGB")

    @cached_property
    def _from_srgb(self) -> ImageCms.ImageCmsTransform:
        return ImageCms.buildTransform(SRGB, BytesIO(self.profile or b""), "RGB", "RGB")


def eight_bit(stored: np.ndarray) -> np.ndarray:
    return cv2.convertScaleAbs(stored, alpha=1 / _DEEP_SCALE) if stored.itemsize == 2 else stored


def _transformed(pixels: Pixels, transform: ImageCms.ImageCmsTransform) -> Pixels:
    return np.array(transform.apply(Image.fromarray(pixels)))
