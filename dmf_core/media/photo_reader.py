"""Decoding photos."""

import warnings
from collections.abc import Iterator
from contextlib import contextmanager
from io import BytesIO
from pathlib import Path

import cv2
import numpy as np
import pillow_heif
from PIL import ExifTags, Image, ImageCms, ImageOps, UnidentifiedImageError

from dmf_core.errors import DmfError
from dmf_core.frame import Pixels
from dmf_core.media.checks import MAX_PHOTO_PIXELS, check_input, explained
from dmf_core.media.formats import PHOTO_OUTPUTS
from dmf_core.media.photo import SRGB, Photo

pillow_heif.register_heif_opener()
Image.MAX_IMAGE_PIXELS = MAX_PHOTO_PIXELS  # Pillow's own limit refuses the photos of 200-megapixel phones

# Only these: some of Pillow's other readers start outside programs.
_READERS = tuple(dict.fromkeys(target.name for target in PHOTO_OUTPUTS.values()))
_DECODER_ERRORS = (ValueError, SyntaxError, EOFError, RuntimeError, ImageCms.PyCMSError, cv2.error)
_PROFILE_SPACES = {"CMYK": "CMYK", "L": "GRAY", "LA": "GRAY"}


def is_photo(path: Path) -> bool:
    """Judged by content, since downloads often carry the wrong suffix."""
    check_input(path)
    with _decoding(path):
        try:
            with Image.open(path, formats=_READERS):
                return True
        except UnidentifiedImageError:
            return False


def read_photo(path: Path) -> Pixels:
    """The photo, upright and in sRGB."""
    photo = open_photo(path)
    return photo.read(photo.whole)


def open_photo(path: Path) -> Photo:
    check_input(path)
    with _decoding(path), Image.open(path, formats=_READERS) as image:
        several = getattr(image, "n_frames", 1) > 1
        if several and image.format in ("PNG", "WEBP", "AVIF"):
            raise DmfError(f"{path} is an animated {image.format}; convert it to GIF or MP4 first")
        notes = ["only the first page was kept"] if several and image.format == "TIFF" else []
        profile = _usable_profile(image)
        if _is_deep_png(image):
            image.load()  # finds a cut file, which OpenCV would not report
            return Photo(_deep_pixels(path, image), profile if image.mode.startswith("RGB") else None)
        ImageOps.exif_transpose(image, in_place=True)
        if image.mode in _PROFILE_SPACES and profile:
            return Photo(np.array(_to_srgb(image, profile)), None, notes)
        if image.mode.startswith("I;16"):
            return Photo(cv2.cvtColor(np.asarray(image, np.uint16), cv2.COLOR_GRAY2RGB), None, notes)
        if image.mode in ("I", "F"):
            raise DmfError(f"{path} has 32-bit samples; export it with 8 or 16 bits first")
        return Photo(
            np.array(image.convert("RGBA" if image.has_transparency_data else "RGB")), profile, notes
        )


@contextmanager
def _decoding(path: Path) -> Iterator[None]:
    with explained(f"Cannot read the photo {path}", *_DECODER_ERRORS), warnings.catch_warnings():
        warnings.simplefilter("ignore")  # about odd metadata, which we drop anyway
        warnings.simplefilter("error", Image.DecompressionBombWarning)
        try:
            yield
        except (Image.DecompressionBombWarning, Image.DecompressionBombError) as error:
            raise DmfError(f"{path} is past the limit of {MAX_PHOTO_PIXELS:,} pixels a photo") from error


def _usable_profile(image: Image.Image) -> bytes | None:
    """Viewers ignore a profile that is broken or made for other channels, and so do we."""
    data: bytes | None = image.info.get("icc_profile")
    try:
        profile = ImageCms.ImageCmsProfile(BytesIO(data or b""))
    except OSError:
        return None
    return data if profile.profile.xcolor_space.strip() == _PROFILE_SPACES.get(image.mode, "RGB") else None


def _to_srgb(image: Image.Image, profile: bytes) -> Image.Image:
    opaque = image.convert("L") if image.mode == "LA" else image
    converted = ImageCms.buildTransform(BytesIO(profile), SRGB, opaque.mode, "RGB").apply(opaque)
    if image.mode == "LA":
        converted.putalpha(image.getchannel("A"))
    return converted


def _is_deep_png(image: Image.Image) -> bool:
    tiles = getattr(image, "tile", ())
    return image.format == "PNG" and any(str(tile.args).endswith(";16B") for tile in tiles)


def _deep_pixels(path: Path, image: Image.Image) -> np.ndarray:
    """Pillow keeps only the high byte of 16-bit colour."""
    pixels = cv2.imdecode(np.fromfile(path, np.uint8), cv2.IMREAD_UNCHANGED)
    if pixels is None:
        raise DmfError(f"{path} is damaged")
    pixels = cv2.cvtColor(pixels, cv2.COLOR_BGRA2RGBA if pixels.shape[2:] == (4,) else cv2.COLOR_BGR2RGB)
    orientation = image.getexif().get(ExifTags.Base.Orientation)
    if orientation in (5, 6, 7, 8):
        pixels = pixels.swapaxes(0, 1)
    down, across = (-1 if orientation in flips else 1 for flips in ((3, 4, 7, 8), (2, 3, 6, 7)))
    return np.ascontiguousarray(pixels[::down, ::across])
