"""Opening photos."""

import struct
import warnings
from collections.abc import Iterator
from contextlib import contextmanager
from io import BytesIO
from pathlib import Path

import cv2
import pillow_heif
from PIL import Image, ImageCms, MpoImagePlugin, UnidentifiedImageError

from dmf_core import DmfError
from dmf_core.files import is_numbered
from dmf_core.frame import Pixels
from dmf_plugins.media.checks import MAX_PHOTO_PIXELS, check_input, explained
from dmf_plugins.media.photo.colour import interpret_colours
from dmf_plugins.media.photo.formats import PHOTO_OUTPUTS
from dmf_plugins.media.photo.frame import Photo
from dmf_plugins.media.photo.headers import read_header
from dmf_plugins.media.photo.pixels import decode_pixels

pillow_heif.register_heif_opener()
Image.MAX_IMAGE_PIXELS = MAX_PHOTO_PIXELS  # Pillow's own limit refuses the photos of 200-megapixel phones

# Only these: some of Pillow's other readers start outside programs.
_READERS = tuple(dict.fromkeys(target.name for target in PHOTO_OUTPUTS.values()))
_DECODER_ERRORS = (
    *(ValueError, TypeError, SyntaxError, EOFError, RuntimeError, LookupError, ZeroDivisionError),
    *(struct.error, ImageCms.PyCMSError, cv2.error),
)
_GAIN_MAP = "the HDR gain map"
# Each maker stores these in a way of its own, but always under one of these names.
_ATTACHMENTS = {
    _GAIN_MAP: (b"ns.adobe.com/hdr-gain-map", b"urn:iso:std:iso:ts:21496", b":aux:hdrgainmap", b"\0\0tmap"),
    "the depth map": (
        b"urn:mpeg:hevc:2015:auxid:2",
        b":auxiliary:depth",
        b"ns.google.com/photos/1.0/depthmap",
    ),
    "the motion photo's video": (b':MotionPhoto="1"', b':MicroVideo="1"', b"MotionPhoto_Data"),
}


def photo_format(path: Path) -> str | None:
    """Pillow's name for it, or None. Judged by content, since downloads often carry the wrong suffix."""
    check_input(path)
    with _decoding(path):
        try:
            with Image.open(path, formats=_READERS) as image:
                return "JPEG" if image.format == "MPO" else image.format
        except UnidentifiedImageError:
            return None


def is_photo(path: Path) -> bool:
    return not is_numbered(path) and photo_format(path) is not None


def read_photo(path: Path) -> Pixels:
    """The photo as it looks on white, upright and in sRGB."""
    photo = open_photo(path)
    return photo.read(photo.whole)


def open_photo(path: Path) -> Photo:
    if not is_photo(path):
        raise DmfError(f"Cannot read the photo {path}: it is damaged, or is none of {', '.join(_READERS)}")
    with _decoding(path), Image.open(BytesIO(data := path.read_bytes()), formats=_READERS) as image:
        if image.format in ("PNG", "WEBP", "AVIF") and _frame_count(image) > 1:
            raise DmfError(f"{path} is an animated {image.format}; convert it to GIF or MP4 first")
        if image.mode in ("I", "F"):
            raise DmfError(f"{path} has 32-bit samples; export it with 8 or 16 bits first")
        header, notes = read_header(image, data), _losses(image, data)
        pixels = decode_pixels(image, data, header)
        photo = Photo(pixels, notes=notes, bits=header.bits, dpi=header.dpi, lossless=header.lossless)
        interpret_colours(photo, image, header)
        return photo


def _losses(image: Image.Image, data: bytes) -> list[str]:
    """Notes on what the file holds besides its main picture. Unedited, that would show the face as it was."""
    from_camera = image.format in ("JPEG", "MPO", "HEIF", "AVIF")
    lost = [name for name, marks in _ATTACHMENTS.items() if from_camera and any(m in data for m in marks)]
    count = _frame_count(image)
    if isinstance(image, MpoImagePlugin.MpoImageFile) and image.mpinfo:
        kinds = [entry["Attribute"]["MPType"] for entry in image.mpinfo[0xB002]]
        count -= sum("Thumbnail" in kind for kind in kinds) + (_GAIN_MAP in lost)
    notes = [f"{name} was dropped" for name in lost]
    if count > 1:
        notes.append(
            f"only the {'first page' if image.format == 'TIFF' else 'main image'} of {count} was kept"
        )
    return notes


def _frame_count(image: Image.Image) -> int:
    return getattr(image, "n_frames", 1)  # Pillow's documented way; formats of one frame lack it


@contextmanager
def _decoding(path: Path) -> Iterator[None]:
    with explained(f"Cannot read the photo {path}", *_DECODER_ERRORS), warnings.catch_warnings():
        warnings.simplefilter("ignore")  # about odd metadata, which we drop anyway
        warnings.simplefilter("error", Image.DecompressionBombWarning)
        try:
            yield
        except (Image.DecompressionBombWarning, Image.DecompressionBombError) as error:
            raise DmfError(f"{path} is past the limit of {MAX_PHOTO_PIXELS:,} pixels a photo") from error
