"""A pack's pictures: still, animated, or a folder of frames."""

import os
import re
from collections.abc import Iterator
from dataclasses import replace
from functools import cache
from io import BytesIO
from pathlib import Path

import cv2
import numpy as np
from PIL import Image, ImageCms, ImageOps, ImageSequence, UnidentifiedImageError

from dmf_core import DmfError
from dmf_core.effects.effect import file_inside
from dmf_core.frame import remap
from dmf_core.layer import ALPHA, COLOUR, TINT, Layer, empty_layer
from dmf_plugins.authoring.pack import Picture
from dmf_plugins.media.photo.frame import Photo, eight_bit
from dmf_plugins.media.photo.reader import open_photo
from dmf_plugins.reactions.playing import PLAYS_ONCE, progress_at

FORMATS = ("PNG", "WEBP", "GIF", "JPEG")
MAX_PIXELS = 500_000_000  # over all frames
MAX_SECONDS = 30
LONGEST_SIDE = 2048  # larger art is reduced on reading; no chart shows more
DEFAULT_FPS = 24
FLUID_FPS = 24  # from this rate on, frames fade into each other


def asset(assets: Path, name: str) -> Path:
    path = file_inside(assets, name.replace("\\", "/").replace("\0", ""))
    if not (os.path.isfile(path) or os.path.isdir(path)):  # noqa: PTH112, PTH113 (Path raises on long names)
        raise DmfError(f"{path}: no such file")
    return path


def read_within(path: Path, max_bytes: int) -> bytes:
    if not path.is_file() or path.stat().st_size > max_bytes:
        raise DmfError(f"{path}: not a file within the limit of {max_bytes:,} bytes")
    return path.read_bytes()


class Frames:
    """Premultiplied RGBA frames."""

    def __init__(self, assets: Path, name: str, fps: float | None = None, once: bool = False) -> None:
        path, self._once = asset(assets, name), once
        self._frames, durations = zip(*_read_frames(assets, path), strict=True)
        if len({frame.shape for frame in self._frames}) > 1:
            raise DmfError(f"{path}: its frames differ in size")
        self._ends = np.cumsum([1 / fps if fps else duration or 1 / DEFAULT_FPS for duration in durations])
        self.period = float(self._ends[-1]) if len(self._frames) > 1 else 0.0
        if self.period > MAX_SECONDS:
            raise DmfError(f"{path}: longer than the limit of {MAX_SECONDS} seconds")
        if once and not self.period:
            raise DmfError(f"{path}: it is a still picture, so it can't play")
        self.height, self.width = self._frames[0].shape[:2]
        self._resized = cache(self._resize)

    def at(self, places: np.ndarray, shown_width: float, phase: float = 0.0) -> np.ndarray:
        """RGBA at `places`, which run from 0 to 1 across the picture as it is `shown_width` pixels wide."""
        # A few sizes serve all faces; rounding up keeps the picture sharp.
        width = min(self.width, round(1.19 ** np.ceil(np.log(max(shown_width, 2)) / np.log(1.19))))
        time = progress_at(phase) * self._ends[-2] if self._once else phase % 1 * self.period
        position = np.interp(time, [0, *self._ends], np.arange(len(self._ends) + 1))
        index, between = divmod(float(position), 1)
        picture = self._resized(int(index) % len(self._frames), width).astype(np.float32)
        if self.period and len(self._frames) / self.period >= FLUID_FPS - 0.5:
            picture += between * (self._resized((int(index) + 1) % len(self._frames), width) - picture)
        points = places * np.array(picture.shape[1::-1], np.float32)
        return np.clip(remap(picture / 255, points, outside=0), 0, 1)

    def _resize(self, index: int, width: int) -> np.ndarray:
        size = width, max(1, round(self.height * width / self.width))
        return cv2.resize(self._frames[index], size, interpolation=cv2.INTER_AREA)


def frames_of(part: Picture, assets: Path) -> Frames:
    return Frames(assets, part.file, part.fps, once=part.does in PLAYS_ONCE)


def _read_frames(assets: Path, path: Path) -> Iterator[tuple[np.ndarray, float]]:
    files = [path]
    if path.is_dir():
        files = [file_inside(assets, str(p.absolute())) for p in path.iterdir() if _is_frame(p)]
        files.sort(key=lambda file: re.sub(r"\d+", lambda number: number.group().zfill(12), file.name))
        if not files:
            raise DmfError(f"{path}: the folder holds no frames")
    pixels = 0
    for file in files:
        try:
            with Image.open(file, formats=FORMATS) as image:
                count = 1 if image.format == "MPO" else getattr(image, "n_frames", 1)  # a phone's JPEG
                pixels += image.width * image.height * count
                if pixels > MAX_PIXELS:
                    raise DmfError(f"{path}: more than the limit of {MAX_PIXELS:,} pixels")
                moves = count > 1 or image.format == "GIF"
                for frame in ImageSequence.Iterator(image) if moves else [image]:
                    photo = _frame_as_photo(frame) if moves else open_photo(file)
                    yield _premultiplied(photo), frame.info.get("duration", 0) / 1000
        except (OSError, ValueError, SyntaxError, ImageCms.PyCMSError, Image.DecompressionBombError) as error:
            raise DmfError(f"{file}: not a whole PNG, WebP, GIF or JPEG picture ({error})") from error


def _is_frame(path: Path) -> bool:
    return Image.registered_extensions().get(path.suffix.lower()) in FORMATS and not path.name.startswith(".")


def _frame_as_photo(frame: Image.Image) -> Photo:
    profile = frame.info.get("icc_profile") if frame.mode in ("RGB", "RGBA", "P") else None
    return Photo(texture_pixels(ImageOps.exif_transpose(frame)), profile)


def _premultiplied(photo: Photo) -> np.ndarray:
    colours = replace(photo, stored=photo.stored[..., :3]).read(photo.whole)
    picture = Image.fromarray(np.dstack([colours, eight_bit(photo.stored)[..., 3:]]))
    picture = picture.convert("RGBA").convert("RGBa")
    picture.thumbnail((LONGEST_SIDE, LONGEST_SIDE), Image.Resampling.BOX)
    return np.asarray(picture)


def open_texture(content: bytes) -> Image.Image:
    try:
        return Image.open(BytesIO(content), formats=(*FORMATS, "BMP", "TIFF", "DDS", "TGA"))
    except UnidentifiedImageError as error:
        raise ValueError("a texture is not a picture, such as a PNG or JPEG") from error


def texture_pixels(image: Image.Image) -> np.ndarray:
    """RGBA as it is stored: glTF has colour profiles ignored."""
    if image.mode.startswith("I;16"):  # Pillow clips 16-bit grey when it converts it
        image = Image.fromarray((np.asarray(image) >> 8).astype(np.uint8))
    return np.asarray(image.convert("RGBA"))


def blended(rgba: np.ndarray, part: Picture) -> Layer:
    """The layer that puts premultiplied RGBA on the picture as a paint program's blend mode would."""
    colour, alpha = rgba[..., :3] * (part.rgb * part.opacity), rgba[..., 3:] * part.opacity
    layer = empty_layer(*rgba.shape[1::-1])
    if part.blend == "normal":
        layer[..., COLOUR], layer[..., ALPHA] = colour, alpha
    elif part.blend == "screen":
        # Screen dims each channel by its own amount and alpha dims all alike; the tint makes up the rest.
        layer[..., COLOUR], layer[..., ALPHA] = colour, colour.max(2, keepdims=True)
        layer[..., TINT] = np.minimum((1.001 - colour) / (1.001 - layer[..., ALPHA]) - 1, 1)
    else:
        layer[..., TINT] = colour * (2 if part.blend == "overlay" else 1) - alpha
    return layer
