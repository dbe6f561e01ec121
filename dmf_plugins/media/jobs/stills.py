"""Writing edited frames as pictures: a photo's one, or each of a sequence."""

from collections.abc import Callable
from dataclasses import replace
from pathlib import Path
from typing import cast

import cv2
import numpy as np

from dmf_core import DmfError, OutputOptions
from dmf_core.files import Destination
from dmf_core.frame import Frame
from dmf_plugins.media.checks import writing
from dmf_plugins.media.filters import FilterChain
from dmf_plugins.media.formats import format_for
from dmf_plugins.media.overlay import Traced
from dmf_plugins.media.photo.formats import OVERLAY_PHOTOS, PHOTO_OUTPUTS
from dmf_plugins.media.photo.frame import Photo, eight_bit
from dmf_plugins.media.photo.writer import write_photo
from dmf_plugins.media.video.frame import VideoFrame
from dmf_plugins.media.video.pixel_format import PixelFormat

ENCODER_ERRORS = (ValueError, KeyError, RuntimeError, cv2.error)


class StillWriter:
    """Making one tries the encoder, so do that before the model loads."""

    def __init__(self, destination: Destination, options: OutputOptions) -> None:
        kind, formats = (
            ("picture of an overlay", OVERLAY_PHOTOS) if options.overlay else ("photo", PHOTO_OUTPUTS)
        )
        self._path, self._options = destination.path, options
        self._target = target = format_for(destination.path, formats, kind)
        with destination.draft() as draft, writing(destination, *ENCODER_ERRORS):
            write_photo(draft, Photo(np.zeros((16, 16, 3), np.uint8)), target, options.quality)
        self.notes: list[str] = []
        if options.quality != OutputOptions.quality and not target.lossy:
            self.notes.append(f"--quality does not apply to {target.name}, which is lossless")

    def before_edit(self, frame: Frame) -> tuple[Frame, Callable[[], Photo]]:
        """What to hand to the editor, and what gives the picture to write once that is done."""
        options, target = self._options, self._target
        if max(frame.width * (2 if options.compare else 1), frame.height) > target.max_side:
            raise DmfError(
                f"Cannot write {self._path}: {target.name} holds {target.max_side:,} pixels a side"
            )
        if options.overlay:
            traced = Traced(frame)
            return traced, lambda: _overlay_photo(traced, frame, options.bits)
        before = [_as_photo(frame, options.bits).stored.copy()] if options.compare else []

        def result() -> Photo:
            photo = _as_photo(frame, options.bits)
            return replace(photo, stored=np.hstack([*before, photo.stored])) if before else photo

        return frame, result

    def write(self, path: Path, photo: Photo) -> None:
        losses = write_photo(path, photo, self._target, self._options.quality)
        self.notes[:0] = [note for note in losses if note not in self.notes]


def _bits_of(frame: Frame) -> int:
    if isinstance(frame, Photo):
        return 8 * frame.stored.itemsize
    return 16 if PixelFormat.of(cast(VideoFrame, frame).image.format).depth > 8 else 8


def _overlay_photo(traced: Traced, frame: Frame, bits: int | None) -> Photo:
    bits = bits or _bits_of(frame)
    stored = traced.overlay().as_array(np.uint16 if bits == 16 else np.uint8)
    return replace(frame, stored=stored, bits=bits) if isinstance(frame, Photo) else Photo(stored, bits=bits)


def _as_photo(frame: Frame, bits: int | None) -> Photo:
    if not isinstance(frame, Photo):
        return _converted(cast(VideoFrame, frame), bits or _bits_of(frame))
    if not bits:
        return frame
    widened = frame.stored * np.uint16(257) if frame.stored.itemsize == 1 else frame.stored
    return replace(frame, stored=widened if bits == 16 else eight_bit(frame.stored), bits=bits)


def _converted(frame: VideoFrame, bits: int) -> Photo:
    """Chroma is repeated, as FFmpeg does by default and as the effect saw it."""
    stored, colour = PixelFormat.of(frame.image.format), frame.colour
    packed = (("rgb24", "rgba"), ("rgb48le", "rgba64le"))[bits == 16][stored.alpha]
    from_yuv = "" if stored.rgb else f":in_color_matrix={colour.matrix}:in_range={colour.range}"
    steps = [
        f"scale=flags=neighbor+accurate_rnd+full_chroma_int:in_chroma_loc=center{from_yuv}",
        f"format={packed}",
    ]
    (image,) = FilterChain(frame.image, steps).run(frame.image)
    return Photo(np.array(image.to_ndarray()), bits=bits)
