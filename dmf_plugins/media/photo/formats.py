"""The photo formats that we write, and each one's settings."""

from collections.abc import Mapping
from dataclasses import dataclass, field

import cv2

from dmf_core.interfaces import Quality

DEEP_AVIF = cv2.haveImageWriter(".avif")  # not every build of OpenCV has it, and Pillow stops at 8 bits


@dataclass(frozen=True)
class PhotoFormat:
    name: str  # Pillow's
    options: Mapping[str, object] = field(default_factory=dict)
    alpha: bool = True
    profile: bool = True
    lossy: bool = True
    max_bits: int = 8
    max_side: int = 2**31 - 1


_JPEG = PhotoFormat("JPEG", {"subsampling": "4:4:4"}, alpha=False, max_side=65500)
_HEIF = PhotoFormat("HEIF", max_bits=12, max_side=16384)
_TIFF = PhotoFormat("TIFF", {"compression": "tiff_adobe_deflate"}, lossy=False, max_bits=16)
PHOTO_OUTPUTS = {
    ".jpg": _JPEG,
    ".jpeg": _JPEG,
    ".png": PhotoFormat("PNG", {"compress_level": 3}, lossy=False, max_bits=16),
    ".webp": PhotoFormat("WEBP", max_side=16383),
    ".avif": PhotoFormat("AVIF", max_bits=12 if DEEP_AVIF else 8, max_side=16384),
    ".heic": _HEIF,
    ".heif": _HEIF,
    ".tif": _TIFF,
    ".tiff": _TIFF,
    ".bmp": PhotoFormat("BMP", alpha=False, profile=False, lossy=False),
}
OVERLAY_PHOTOS = {suffix: kind for suffix, kind in PHOTO_OUTPUTS.items() if kind.alpha and not kind.lossy}
PHOTO_QUALITY: Mapping[Quality, int] = {"low": 70, "medium": 85, "high": 95, "best": 100}

PHOTO_SUFFIXES = frozenset({*PHOTO_OUTPUTS, ".jfif", ".hif"})
