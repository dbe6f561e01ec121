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
from dmf_core.media.colour import BT709, HDR_TRANSFERS
from dmf_core.media.photo import SRGB, Photo
from dmf_core.media.photo_formats import PHOTO_OUTPUTS
from dmf_core.media.tone_mapping import TONE_MAPPED_NOTE, tone_mapped_photo

pillow_heif.register_heif_opener()
Image.MAX_IMAGE_PIXELS = MAX_PHOTO_PIXELS  # Pillow's own limit refuses the photos of 200-megapixel phones

# Only these: some of Pillow's other readers start outside programs.
_READERS = tuple(dict.fromkeys(target.name for target in PHOTO_OUTPUTS.values()))
_DECODER_ERRORS = (ValueError, TypeError, SyntaxError, EOFError, RuntimeError, ImageCms.PyCMSError, cv2.error)
_PROFILE_MODES = {"CMYK": "CMYK", "L": "L", "LA": "L"}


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
        if image.mode in ("I", "F"):
            raise DmfError(f"{path} has 32-bit samples; export it with 8 or 16 bits first")
        if _is_deep_png(image):
            image.load()  # finds a cut file, which OpenCV would not report
            profile = image.info.get("icc_profile")
            return Photo(_deep_pixels(path, image), profile if _can_edit_in(profile) else None)
        ImageOps.exif_transpose(image, in_place=True)
        photo = _as_photo(image)
        if several and image.format == "TIFF":
            photo.notes.append("only the first page was kept")
        return photo


def _as_photo(image: Image.Image) -> Photo:
    if image.mode.startswith("I;16"):
        return Photo(cv2.cvtColor(np.asarray(image, np.uint16), cv2.COLOR_GRAY2RGB))
    rgb = image.convert("RGBA" if image.has_transparency_data else "RGB")
    tags = image.info.get("nclx_profile") or {}
    if hdr := HDR_TRANSFERS.get(tags.get("transfer_characteristics", 0)):
        rgb = tone_mapped_photo(rgb, hdr, tags["color_primaries"] != BT709)
        return Photo(np.array(rgb), notes=[TONE_MAPPED_NOTE.format(hdr)])
    photo, profile = Photo(np.array(rgb)), image.info.get("icc_profile")
    mode = _PROFILE_MODES.get(image.mode, "RGB")
    if mode == "RGB" and _can_edit_in(profile):
        photo.profile = profile
    elif to_srgb := _transform(profile, mode):
        photo.stored[..., :3] = np.asarray(to_srgb.apply(image.convert(mode)))
    return photo


@contextmanager
def _decoding(path: Path) -> Iterator[None]:
    with explained(f"Cannot read the photo {path}", *_DECODER_ERRORS), warnings.catch_warnings():
        warnings.simplefilter("ignore")  # about odd metadata, which we drop anyway
        warnings.simplefilter("error", Image.DecompressionBombWarning)
        try:
            yield
        except (Image.DecompressionBombWarning, Image.DecompressionBombError) as error:
            raise DmfError(f"{path} is past the limit of {MAX_PHOTO_PIXELS:,} pixels a photo") from error


def _transform(profile: bytes | None, mode: str) -> ImageCms.ImageCmsTransform | None:
    """To sRGB. Viewers ignore a profile that is broken or made for other channels, and so do we."""
    try:
        return ImageCms.buildTransform(BytesIO(profile or b""), SRGB, mode, "RGB")
    except ImageCms.PyCMSError:
        return None


def _can_edit_in(profile: bytes | None) -> bool:
    """Editing converts both ways, and a scanner's or camera's profile may go only one."""
    try:
        ImageCms.buildTransform(SRGB, BytesIO(profile or b""), "RGB", "RGB")
    except ImageCms.PyCMSError:
        return False
    return _transform(profile, "RGB") is not None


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
