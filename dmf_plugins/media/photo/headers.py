"""What a photo's file says of it. Pillow passes on only a part."""

import struct
from collections.abc import Iterator
from contextlib import suppress
from dataclasses import dataclass, replace
from typing import NamedTuple

import numpy as np
from PIL import ExifTags, Image

from dmf_core.frame import Rect

SIDEWAYS = (5, 6, 7, 8)  # EXIF orientations
_PNG_BITS_AT = 24
_ICC_TAGS_AT = 128
_CENTIMETRES, _UNCALIBRATED = 3, 0xFFFF  # an EXIF unit and colour space
_HIGHEST_DPI = 65535


class Cicp(NamedTuple):
    """A colour space by the numbers of ITU-T H.273."""

    primaries: int
    transfer: int
    full_range: bool = True


@dataclass(frozen=True)
class Header:
    bits: int = 8
    cicp: Cicp | None = None
    crop: Rect | None = None  # which the decoder leaves undone
    lossless: bool = False
    orientation: int = 1
    dpi: tuple[float, float] | None = None  # once upright
    is_adobe_rgb: bool = False  # which cameras mark in EXIF alone


def read_header(image: Image.Image, data: bytes) -> Header:
    header = _format_header(image, data)
    with suppress(LookupError, SyntaxError, TypeError, ValueError, struct.error):  # viewers skip broken EXIF
        exif = image.getexif()
        header = replace(header, orientation=exif.get(ExifTags.Base.Orientation, 1))
        header = replace(header, dpi=_dpi(image, exif))
        if exif.get_ifd(ExifTags.IFD.Exif).get(ExifTags.Base.ColorSpace) == _UNCALIBRATED:
            index = exif.get_ifd(ExifTags.IFD.Interop).get(ExifTags.Interop.InteropIndex)
            header = replace(header, is_adobe_rgb=index == "R03")
    return header


def _format_header(image: Image.Image, data: bytes) -> Header:
    match image.format:
        case "PNG":
            tags = next((body for kind, body in _png_chunks(data) if kind == b"cICP"), b"")
            cicp = Cicp(tags[0], tags[1], bool(tags[3])) if len(tags) == 4 else None
            return Header(max(data[_PNG_BITS_AT], 8), cicp)
        case "TIFF":
            return Header(int(np.max(image.getexif().get(ExifTags.Base.BitsPerSample, 1), initial=8)))
        case "WEBP":
            return Header(lossless=b"VP8L" in _webp_chunk_names(data))
        case "HEIF":
            return replace(_item_header(data, image.size), bits=image.info["bit_depth"], crop=None)
        case "AVIF":
            return _item_header(data, image.size)
    return Header()


def cicp_in_profile(profile: bytes) -> Cicp | None:
    """An ICC profile for HDR names its colour space in a tag, since its curves can't describe it."""
    count = int.from_bytes(profile[_ICC_TAGS_AT : _ICC_TAGS_AT + 4])
    table = profile[_ICC_TAGS_AT + 4 :][: 12 * count]
    for name, start, _ in struct.iter_unpack(">4sII", table[: len(table) // 12 * 12]):
        if name == b"cicp" and len(tags := profile[start + 8 : start + 12]) == 4:
            return Cicp(tags[0], tags[1])
    return None


def _dpi(image: Image.Image, exif: Image.Exif) -> tuple[float, float] | None:
    unit = 1.0
    if not (dpi := image.info.get("dpi")):
        dpi = exif.get(ExifTags.Base.XResolution), exif.get(ExifTags.Base.YResolution)
        unit = 2.54 if exif.get(ExifTags.Base.ResolutionUnit) == _CENTIMETRES else 1
    across, down = (float(value or 0) * unit for value in dpi)
    if not (1 < across <= _HIGHEST_DPI and 1 < down <= _HIGHEST_DPI):
        return None
    return (down, across) if exif.get(ExifTags.Base.Orientation) in SIDEWAYS else (across, down)


def _png_chunks(data: bytes) -> Iterator[tuple[bytes, memoryview]]:
    """Those before the pixels."""
    start = 8
    while (kind := data[start + 4 : start + 8]) not in (b"IDAT", b""):
        size = int.from_bytes(data[start : start + 4])
        yield kind, memoryview(data)[start + 8 : start + 8 + size]
        start += size + 12


def _webp_chunk_names(data: bytes) -> Iterator[bytes]:
    start = 12
    while name := data[start : start + 4]:
        yield name
        size = int.from_bytes(data[start + 4 : start + 8], "little")
        start += 8 + size + size % 2


def _item_header(data: bytes, size: tuple[int, int]) -> Header:
    header = Header()
    for kind, body in _primary_properties(memoryview(data)):
        if kind == b"colr" and body[:4] == b"nclx":  # the decoder sees to the range
            header = replace(header, cicp=Cicp(*struct.unpack_from(">HH", body, 4)))
        elif kind == b"pixi":
            header = replace(header, bits=body[5])
        elif kind == b"av1C" and body[2] & 0x40:  # early encoders wrote no `pixi`
            header = replace(header, bits=12 if body[2] & 0x20 else 10)
        elif kind == b"clap":
            header = replace(header, crop=_clean_aperture(body, size))
    return header


def _clean_aperture(body: memoryview, size: tuple[int, int]) -> Rect:
    """The box holds four fractions: a size, and how far its centre lies from the picture's."""
    width, height, across, down = (above / below for above, below in struct.iter_unpack(">iI", body))
    left, top = (int((size[0] - width) / 2 + across), int((size[1] - height) / 2 + down))
    return Rect(left, top, left + round(width), top + round(height)).within(*size)


def _primary_properties(data: memoryview) -> Iterator[tuple[bytes, memoryview]]:
    """The boxes that describe the main picture of a HEIF or AVIF file (ISO/IEC 23008-12)."""
    meta = dict(_boxes(dict(_boxes(data)).get(b"meta", data[:0])[4:]))
    if b"pitm" not in meta:
        return
    primary, tables = int.from_bytes(meta[b"pitm"][4:]), list(_boxes(meta[b"iprp"]))
    properties = list(_boxes(dict(tables)[b"ipco"]))
    for links in (body for kind, body in tables if kind == b"ipma"):
        id_size, link_size, start = 4 if links[0] else 2, 1 + (links[3] & 1), 8
        while start < len(links):
            item, count = int.from_bytes(links[start : start + id_size]), links[start + id_size]
            first = start + id_size + 1
            start = first + count * link_size
            for at in range(first, start, link_size) if item == primary else ():
                # The top bit marks a property as essential; the rest count from 1.
                if number := int.from_bytes(links[at : at + link_size]) % 2 ** (8 * link_size - 1):
                    yield properties[number - 1]


def _boxes(data: memoryview) -> Iterator[tuple[bytes, memoryview]]:
    while len(data) >= 8:
        size, kind, start = int.from_bytes(data[:4]) or len(data), bytes(data[4:8]), 8
        if size == 1:
            size, start = int.from_bytes(data[8:16]), 16
        yield kind, data[start:size]
        data = data[max(size, start) :]
