"""What a photo's stored values mean, and bringing those that can't be edited as they are into SDR RGB."""

from fractions import Fraction
from io import BytesIO

import av
import numpy as np
from PIL import Image, ImageCms

from dmf_plugins.media.colour import BT709, BT2020, HDR_TRANSFERS, UNSPECIFIED
from dmf_plugins.media.filters import FilterChain
from dmf_plugins.media.photo import profiles
from dmf_plugins.media.photo.frame import SRGB, Photo, eight_bit
from dmf_plugins.media.photo.headers import Cicp, Header, cicp_in_profile
from dmf_plugins.media.tone_mapping import TONE_MAPPED_NOTE, tone_mapping_steps

_BAND_ROWS = 256
_ADOBE_RGB_GAMMA = 563 / 256
_SRGB_GAMMA = 0.45455  # as a PNG's gAMA chunk states it


def interpret_colours(photo: Photo, image: Image.Image, header: Header) -> None:
    """Give the photo its profile, or else convert its pixels."""
    profile, cicp = image.info.get("icc_profile") or b"", header.cicp
    if cicp and not cicp.full_range:
        levels = np.arange(256**photo.stored.itemsize) / 256 ** (photo.stored.itemsize - 1)
        _apply_curve(photo, (levels - 16) / 219)
    hdr = [tags for tags in (cicp, cicp_in_profile(profile)) if tags and tags.transfer in HDR_TRANSFERS]
    if hdr:
        _tone_map(photo, hdr[0])
    elif cicp and (image.format == "PNG" or not profile):  # only in PNG do the numbers outrank a profile
        photo.profile = profiles.cicp_profile(cicp.primaries, cicp.transfer)
    else:
        _use_profile(photo, image, profile or _implied_profile(image, header))


def _use_profile(photo: Photo, image: Image.Image, profile: bytes) -> None:
    """Viewers ignore a profile that is broken or made for other channels, and so do we."""
    if image.mode == "CMYK":
        photo.notes.append("CMYK was converted to sRGB")
        if to_srgb := _transform(profile, "CMYK"):
            photo.stored = np.array(to_srgb.apply(image))
    elif to_srgb := _transform(profile, "L"):
        greys = np.asarray(to_srgb.apply(Image.frombytes("L", (256, 1), bytes(range(256)))))[0, :, 1]
        levels = np.linspace(0, 255, 256**photo.stored.itemsize)
        _apply_curve(photo, np.interp(levels, range(256), greys / 255))
    elif to_srgb := _transform(profile, "RGB"):
        try:
            ImageCms.buildTransform(SRGB, BytesIO(profile), "RGB", "RGB")
            photo.profile = profile
        except ImageCms.PyCMSError:  # editing converts both ways, and a scanner's profile may go only one
            photo.stored = eight_bit(photo.stored)
            photo.stored[..., :3] = np.asarray(to_srgb.apply(Image.fromarray(photo.stored[..., :3])))
            photo.notes.append("its colours were converted to sRGB")


def _implied_profile(image: Image.Image, header: Header) -> bytes:
    """A PNG may give only its gamma and its primaries."""
    if header.is_adobe_rgb:
        curve = profiles.power_curve(_ADOBE_RGB_GAMMA)
        return profiles.rgb_profile("Compatible with Adobe RGB", profiles.ADOBE_RGB_PRIMARIES, curve)
    if image.format != "PNG" or "srgb" in image.info:
        return b""
    stated = (image.info.get("gamma", _SRGB_GAMMA), *image.info.get("chromaticity", profiles.SRGB_PRIMARIES))
    if (
        len(stated) != 9
        or min(stated) <= 0
        or np.allclose(stated, (_SRGB_GAMMA, *profiles.SRGB_PRIMARIES), 0.02)
    ):
        return b""
    return profiles.rgb_profile("PNG gamma and primaries", stated[1:], profiles.power_curve(1 / stated[0]))


def _tone_map(photo: Photo, cicp: Cicp) -> None:
    """BT.2020 becomes BT.709, as in a video. A narrower gamut, such as P3, is kept."""
    transfer, is_bt2020 = HDR_TRANSFERS[cicp.transfer], cicp.primaries in (BT2020, UNSPECIFIED)
    is_deep = photo.stored.itemsize == 2
    layout = "rgb48le" if is_deep else "rgb24"
    band = av.VideoFrame.from_ndarray(np.zeros((_BAND_ROWS, photo.width, 3), photo.stored.dtype), layout)
    band.time_base = Fraction(1)
    with tone_mapping_steps(transfer, is_bt2020) as steps:
        chain = FilterChain(band, [*steps, "format=rgb48le"])
    for top in range(0, photo.height, _BAND_ROWS):
        colours = photo.stored[top : top + _BAND_ROWS, :, :3]
        padded = np.pad(colours, ((0, _BAND_ROWS - len(colours)), (0, 0), (0, 0)))
        [mapped] = chain.run(av.VideoFrame.from_ndarray(padded, layout))
        values = mapped.to_ndarray()[: len(colours)]
        colours[:] = values if is_deep else eight_bit(values)
    photo.profile = profiles.cicp_profile(BT709 if is_bt2020 else cicp.primaries, BT709)
    photo.notes.append(TONE_MAPPED_NOTE.format(transfer))


def _apply_curve(photo: Photo, curve: np.ndarray) -> None:
    """`curve` has a value from 0 to 1 for each stored level."""
    table = (curve.clip(0, 1) * (len(curve) - 1)).round().astype(photo.stored.dtype)
    for row in photo.stored[..., :3]:
        row[:] = table[row]


def _transform(profile: bytes, mode: str) -> ImageCms.ImageCmsTransform | None:
    try:
        return ImageCms.buildTransform(BytesIO(profile), SRGB, mode, "RGB")
    except ImageCms.PyCMSError:
        return None
