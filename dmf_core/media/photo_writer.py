"""Encoding photos. Of the input's metadata, only the colour profile is carried over."""

import zlib
from pathlib import Path

import cv2
import numpy as np
from PIL import Image, PngImagePlugin

from dmf_core.media.formats import Quality
from dmf_core.media.photo import Photo, eight_bit
from dmf_core.media.photo_formats import PHOTO_QUALITY, PhotoFormat

_PNG_HEADER_BYTES = 33  # the signature and the IHDR chunk
_LOSSY = ("JPEG", "WEBP", "AVIF", "HEIF")


def write_photo(path: Path, photo: Photo, target: PhotoFormat, quality: Quality) -> list[str]:
    """Gives notes on what the format could not hold."""
    if photo.stored.itemsize == 2 and target.name == "PNG":
        _write_deep_png(path, photo)
        return []
    pixels, profile, notes = eight_bit(photo.stored), photo.profile, []
    if profile and not target.profile:
        pixels, profile = np.dstack([photo.read(photo.whole), pixels[..., 3:]]), None
    image = Image.fromarray(pixels)
    if image.mode == "RGBA" and not target.alpha:
        image = Image.alpha_composite(Image.new("RGBA", image.size, "white"), image).convert("RGB")
        notes.append(f"{target.name} has no transparency, so the background is white")
    options = {**target.options, **({"quality": PHOTO_QUALITY[quality]} if target.name in _LOSSY else {})}
    image.save(path, target.name, icc_profile=profile, **options)
    return notes


def _write_deep_png(path: Path, photo: Photo) -> None:
    order = cv2.COLOR_RGBA2BGRA if photo.stored.shape[2] == 4 else cv2.COLOR_RGB2BGR
    data = cv2.imencode(".png", cv2.cvtColor(photo.stored, order))[1].tobytes()
    with path.open("wb") as file:
        file.write(data[:_PNG_HEADER_BYTES])
        if photo.profile:
            PngImagePlugin.putchunk(file, b"iCCP", b"ICC profile\0\0", zlib.compress(photo.profile))
        file.write(data[_PNG_HEADER_BYTES:])
