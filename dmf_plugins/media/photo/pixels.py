"""A photo's pixels as RGB or RGBA, cropped and upright, at the depth that the file has."""

from io import BytesIO

import av
import cv2
import numpy as np
import pillow_heif
from PIL import ExifTags, Image

from dmf_plugins.media.photo.formats import DEEP_AVIF
from dmf_plugins.media.photo.headers import SIDEWAYS, Header

_SEPARATE_PLANES, _PREMULTIPLIED = 2, (1, (1,))  # values of TIFF tags
_DEEPEST = 65535


def decode_pixels(image: Image.Image, data: bytes, header: Header) -> np.ndarray:
    """Pillow keeps only 8 bits of colour, so deeper photos go to other decoders."""
    if header.bits > 8 and image.mode != "CMYK" and (DEEP_AVIF or image.format != "AVIF"):
        pixels = _deep_pixels(image, data, header)
    else:
        mode = "RGBA" if image.has_transparency_data else "RGB"
        pixels = np.array(image if image.mode == mode else image.convert(mode))
    if header.crop:
        if header.crop.empty:
            raise ValueError("its crop leaves no pixels")
        pixels = pixels[header.crop.slices]
    is_upright = image.format in ("TIFF", "HEIF")  # their decoders turn them
    return np.ascontiguousarray(pixels if is_upright else _upright(pixels, header.orientation))


def _deep_pixels(image: Image.Image, data: bytes, header: Header) -> np.ndarray:
    if image.format == "HEIF":
        heif = pillow_heif.open_heif(BytesIO(data), convert_hdr_to_8bit=False, hdr_to_16bit=False)
        pixels = _sixteen_bit(_as_rgb(np.array(heif)), header.bits)
        return _straight(pixels) if heif.premultiplied_alpha else pixels
    if image.format == "TIFF":
        return _deep_tiff(image, data, header.orientation)
    image.load()  # finds a cut file, which OpenCV would not report
    pixels = _sixteen_bit(_by_opencv(data), header.bits)
    if image.mode == "I;16" and image.has_transparency_data:  # OpenCV overlooks a transparent grey
        return np.dstack([pixels, (pixels[..., 0] != image.info["transparency"]) * np.uint16(_DEEPEST)])
    return pixels


def _deep_tiff(image: Image.Image, data: bytes, orientation: int) -> np.ndarray:
    tags = image.getexif()
    if tags.get(ExifTags.Base.PlanarConfiguration) == _SEPARATE_PLANES:  # OpenCV jumbles these
        [frame] = av.VideoCodecContext.create("tiff", "r").decode(av.Packet(data))
        pixels = _upright(frame.to_ndarray(format="rgba64le"), orientation)
    else:
        pixels = _by_opencv(data)  # which turns a TIFF, alone among the formats, and widens it to 16 bits
    if not image.has_transparency_data:
        return pixels[..., :3]
    return _straight(pixels) if tags.get(ExifTags.Base.ExtraSamples) in _PREMULTIPLIED else pixels


def _by_opencv(data: bytes) -> np.ndarray:
    logging = cv2.utils.logging  # it would print a line for each of Photoshop's TIFF tags
    level = logging.setLogLevel(logging.LOG_LEVEL_SILENT)
    try:
        pixels = cv2.imdecode(np.frombuffer(data, np.uint8), cv2.IMREAD_UNCHANGED)
    finally:
        logging.setLogLevel(level)
    if pixels is None or pixels.dtype != np.uint16:
        raise ValueError("it is damaged")
    pixels = _as_rgb(pixels)
    return cv2.cvtColor(pixels, cv2.COLOR_BGRA2RGBA if pixels.shape[2] == 4 else cv2.COLOR_BGR2RGB, pixels)


def _as_rgb(pixels: np.ndarray) -> np.ndarray:
    return cv2.cvtColor(pixels, cv2.COLOR_GRAY2RGB) if pixels.ndim == 2 else pixels


def _sixteen_bit(pixels: np.ndarray, bits: int) -> np.ndarray:
    return pixels if bits == 16 else cv2.addWeighted(pixels, _DEEPEST / (2**bits - 1), pixels, 0, 0, pixels)


def _straight(premultiplied: np.ndarray) -> np.ndarray:
    colours, alpha = premultiplied[..., :3], premultiplied[..., 3]
    return np.dstack([cv2.divide(colours, cv2.cvtColor(alpha, cv2.COLOR_GRAY2RGB), scale=_DEEPEST), alpha])


def _upright(pixels: np.ndarray, orientation: int) -> np.ndarray:
    if orientation in SIDEWAYS:
        pixels = pixels.swapaxes(0, 1)
    down, across = (-1 if orientation in flips else 1 for flips in ((3, 4, 7, 8), (2, 3, 6, 7)))
    return pixels[::down, ::across]
