"""Photos with the depths, tags and crops that Pillow does not write."""

import re
import struct

import cv2
import numpy as np
import pillow_heif
import tifffile
from PIL import Image, PngImagePlugin

SUFFIXES = [".jpg", ".png", ".webp", ".heic", ".avif", ".tif", ".bmp"]


def save_deep(path, signal):
    """`signal` is RGB from 0 to 1. HEIC and AVIF get 10 bits, and the others 16."""
    ten, sixteen = (np.round(signal * top).astype(np.uint16) for top in (1023, 65535))
    if path.suffix == ".heic":
        tags = {"color_primaries": 1, "transfer_characteristics": 13, "matrix_coefficients": 6}
        pillow_heif.encode("RGB;16", ten.shape[1::-1], (ten << 6).tobytes(), path, quality=-1, **tags)
    elif path.suffix == ".avif":
        cv2.imwrite(str(path), ten[..., ::-1], [cv2.IMWRITE_AVIF_DEPTH, 10, cv2.IMWRITE_AVIF_QUALITY, 100])
    elif path.suffix == ".tif":
        tifffile.imwrite(path, sixteen)
    else:
        cv2.imwrite(str(path), sixteen[..., ::-1])
    return path


def add_png_chunk(path, kind, body):
    data = path.read_bytes()
    with path.open("wb") as file:
        file.write(data[:33])
        PngImagePlugin.putchunk(file, kind, body)
        file.write(data[33:])


def tag_colours(path, primaries, transfer):
    if path.suffix == ".png":
        add_png_chunk(path, b"cICP", bytes([primaries, transfer, 0, 1]))
    else:
        before, nclx, after = path.read_bytes().partition(b"colrnclx")
        path.write_bytes(before + nclx + struct.pack(">HH", primaries, transfer) + after[4:])
    return path


def save_cropped(path, pixels, left, top, width, height, **options):
    """A HEIC or AVIF with a `clap` box, which takes the place of a profile of the same length."""
    Image.fromarray(pixels).save(path, icc_profile=b"?" * 28, quality=100, **options)
    offsets = 2 * left + width - pixels.shape[1], 2, 2 * top + height - pixels.shape[0], 2
    clap = b"clap" + struct.pack(">8i", width, 1, height, 1, *offsets)
    data = bytearray(path.read_bytes().replace(b"colrprof" + b"?" * 28, clap))
    kinds = re.findall(rb"ispe|pixi|av1C|hvcC|colr|clap|irot", data[data.index(b"ipco") :])
    data[data.index(kinds.index(b"clap") + 1, data.index(b"ipma") + 15)] |= 0x80  # marks it essential
    path.write_bytes(data)
    return path
