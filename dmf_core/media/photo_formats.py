"""The photo formats that we write, and each one's settings."""

from collections.abc import Mapping
from dataclasses import dataclass, field

from dmf_core.media.formats import Quality


@dataclass(frozen=True)
class PhotoFormat:
    name: str  # Pillow's
    options: Mapping[str, object] = field(default_factory=dict)
    alpha: bool = True
    profile: bool = True
    max_side: int = 2**31 - 1


_JPEG = PhotoFormat("JPEG", {"subsampling": "4:4:4"}, alpha=False, max_side=65500)
_HEIF = PhotoFormat("HEIF", max_side=16384)
_TIFF = PhotoFormat("TIFF", {"compression": "tiff_adobe_deflate"})
PHOTO_OUTPUTS = {
    ".jpg": _JPEG,
    ".jpeg": _JPEG,
    ".png": PhotoFormat("PNG", {"compress_level": 3}),
    ".webp": PhotoFormat("WEBP", max_side=16383),
    ".avif": PhotoFormat("AVIF", max_side=16384),
    ".heic": _HEIF,
    ".heif": _HEIF,
    ".tif": _TIFF,
    ".tiff": _TIFF,
    ".bmp": PhotoFormat("BMP", alpha=False, profile=False),
}
PHOTO_QUALITY: Mapping[Quality, int] = {"low": 70, "medium": 85, "high": 95, "best": 100}

PHOTO_SUFFIXES = frozenset({*PHOTO_OUTPUTS, ".jfif", ".hif"})
