"""Encoding photos. Of the input's metadata, only the colour profile and the resolution are carried over."""

import struct
import zlib
from dataclasses import replace
from pathlib import Path

import cv2
import numpy as np
import pillow_heif
from PIL import ExifTags, Image, PngImagePlugin

from dmf_core.interfaces import Quality
from dmf_plugins.media.photo.formats import PHOTO_QUALITY, PhotoFormat
from dmf_plugins.media.photo.frame import Photo, eight_bit, on_white

_PNG_HEADER_BYTES = 33  # the signature and the IHDR chunk
_INCH = 0.0254  # metres
_EXIF_INCHES = 2
_DPI_IN_EXIF = ("WEBP", "AVIF", "HEIF")


def write_photo(path: Path, photo: Photo, target: PhotoFormat, quality: Quality) -> list[str]:
    """Gives notes on what the format could not hold."""
    lossless = photo.lossless and target.name == "WEBP" and quality in ("high", "best")
    fitted, notes = _fitted(photo, target)
    if target.lossy and not lossless and fitted.stored.shape[2] == 4:
        fitted.stored = _without_hidden_colours(fitted.stored)
    level = PHOTO_QUALITY[quality]
    if fitted.bits > 8:
        _DEEP_WRITERS[target.name](path, fitted, level)
        return notes
    options = {**target.options, "icc_profile": fitted.profile}
    if target.lossy:
        options |= {"lossless": True, "exact": True} if lossless else {"quality": level}
    if fitted.dpi:
        options |= {"exif": _exif(fitted.dpi)} if target.name in _DPI_IN_EXIF else {"dpi": fitted.dpi}
    Image.fromarray(fitted.stored).save(path, target.name, **options)
    return notes


def _fitted(photo: Photo, target: PhotoFormat) -> tuple[Photo, list[str]]:
    """As much of the photo as the format holds."""
    fitted, notes = replace(photo, bits=min(photo.bits, 8 * photo.stored.itemsize)), []
    if fitted.bits > target.max_bits:
        fitted.bits = min(target.max_bits, 10)  # more viewers show 10 bits than 12
    if fitted.bits < photo.bits:
        notes.append(f"{photo.bits} bits were reduced to {fitted.bits}")
    if photo.stored.shape[2] == 4 and not target.alpha:
        fitted.stored = on_white(photo.stored)
        if photo.stored[..., 3].min() < np.iinfo(photo.stored.dtype).max:
            notes.append(f"{target.name} has no transparency, so the background is white")
    if photo.profile and not target.profile:
        fitted.stored, fitted.profile = photo.read(photo.whole), None
        notes.append(f"{target.name} has no colour profile, so the colours were converted to sRGB")
    if fitted.bits == 8:
        fitted.stored = eight_bit(fitted.stored)
    return fitted, notes


def _without_hidden_colours(stored: np.ndarray) -> np.ndarray:
    """A lossy encoder would let them seep into the pixels beside them, and through its inexact alpha."""
    cleared = stored.copy()
    np.copyto(cleared[..., :3], np.iinfo(stored.dtype).max // 2, where=stored[..., 3:] == 0)
    return cleared


def _exif(dpi: tuple[float, float]) -> bytes:
    exif = Image.Exif()
    exif[ExifTags.Base.XResolution], exif[ExifTags.Base.YResolution] = dpi
    exif[ExifTags.Base.ResolutionUnit] = _EXIF_INCHES
    return exif.tobytes()


def _write_deep_png(path: Path, photo: Photo, level: int) -> None:
    data = cv2.imencode(".png", _as_bgr(photo.stored))[1].tobytes()
    with path.open("wb") as file:
        file.write(data[:_PNG_HEADER_BYTES])
        if photo.profile:
            PngImagePlugin.putchunk(file, b"iCCP", b"ICC profile\0\0", zlib.compress(photo.profile))
        if photo.dpi:
            PngImagePlugin.putchunk(
                file, b"pHYs", struct.pack(">IIB", *(round(d / _INCH) for d in photo.dpi), 1)
            )
        file.write(data[_PNG_HEADER_BYTES:])


def _write_deep_tiff(path: Path, photo: Photo, level: int) -> None:
    import tifffile  # only this needs it

    tifffile.imwrite(
        path,
        photo.stored,
        photometric="rgb",
        compression="zlib",
        predictor=True,
        iccprofile=photo.profile,
        resolution=photo.dpi,
        metadata=None,
        software=False,
    )


def _write_deep_heif(path: Path, photo: Photo, level: int) -> None:
    mode = "RGBA;16" if photo.stored.shape[2] == 4 else "RGB;16"
    tags = {"icc_profile": photo.profile, "exif": photo.dpi and _exif(photo.dpi), "bit_depth": photo.bits}
    pillow_heif.encode(mode, (photo.width, photo.height), photo.stored.tobytes(), path, quality=level, **tags)


def _write_deep_avif(path: Path, photo: Photo, level: int) -> None:
    exif = photo.dpi and _exif(photo.dpi).removeprefix(b"Exif\0\0")
    tags = {cv2.IMAGE_METADATA_ICCP: photo.profile, cv2.IMAGE_METADATA_EXIF: exif}
    given = {kind: np.frombuffer(tag, np.uint8) for kind, tag in tags.items() if tag}
    settings = cv2.IMWRITE_AVIF_DEPTH, photo.bits, cv2.IMWRITE_AVIF_QUALITY, level
    pixels = _as_bgr(photo.stored) >> 16 - photo.bits
    done, data = cv2.imencodeWithMetadata(".avif", pixels, list(given), list(given.values()), settings)
    if not done:
        raise RuntimeError("the AVIF encoder failed")
    path.write_bytes(data.tobytes())


def _as_bgr(stored: np.ndarray) -> np.ndarray:
    return cv2.cvtColor(stored, cv2.COLOR_RGBA2BGRA if stored.shape[2] == 4 else cv2.COLOR_RGB2BGR)


_DEEP_WRITERS = {
    "PNG": _write_deep_png,
    "TIFF": _write_deep_tiff,
    "HEIF": _write_deep_heif,
    "AVIF": _write_deep_avif,
}
