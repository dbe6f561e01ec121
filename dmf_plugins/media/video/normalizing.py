"""Making decoded images what a player shows: progressive, upright and square-pixelled."""

from collections.abc import Iterable, Iterator
from contextlib import ExitStack
from dataclasses import replace
from fractions import Fraction

import av
import numpy as np

from dmf_plugins.media.colour import BT709, BT2020, FULL, GBR, HDR_TRANSFERS, LIMITED, Colour, is_rgb
from dmf_plugins.media.filters import FilterChain, describe
from dmf_plugins.media.tone_mapping import tone_mapping_steps
from dmf_plugins.media.video.alpha import flatten, is_transparent
from dmf_plugins.media.video.frame import RgbaFrame, VideoFrame
from dmf_plugins.media.video.pixel_format import USUAL, PixelFormat
from dmf_plugins.media.video.planar_frame import PlanarFrame
from dmf_plugins.media.video.shown_frame import ShownFrame
from dmf_plugins.media.video.yuv_frame import YuvFrame

_HDR_DEPTH = 10
_FIRST_FIELDS = {2: "tff", 3: "bff", 4: "tff", 5: "bff"}  # by FFmpeg's field order
_PROGRESSIVE = 1


class Normalizer:
    """Gives every image of a stream one size, colour and pixel format.

    What `pixels` can't hold is resolved: HDR is tone-mapped, and a transparent picture is laid over black.
    With the usual ones, RGB comes as opaque RGBA.
    """

    def __init__(self, stream: av.VideoStream | None, first: av.VideoFrame) -> None:
        self._first = first
        self.deinterlaced = self.flattened = False
        # Not every decoder passes it on.
        stated_matrix = stream.cctx.coded_side_data.get("display_matrix") if stream else None
        self._turns = _turns(bytes(first.side_data.get("DISPLAYMATRIX") or stated_matrix or b""))
        self._stored_shape = first.width / first.height
        self._stated_aspect = ((stream.sample_aspect_ratio if stream else None) or Fraction(1)) * 1
        self._stated_order = stream.cctx.field_order if stream else _PROGRESSIVE
        self._unturned_size = _square_pixel_size(first, self._stated_aspect)
        self._way = -1 if _swaps_sides(self._turns) else 1
        self.turned = bool(self._turns)
        # These describe the images that `run` gives, while `width` and `height` are as shown.
        self.image_size, self.pixel_aspect = self._unturned_size[:: self._way], Fraction(1)
        self.width, self.height = self.image_size
        self.field_order, self.first_field = _PROGRESSIVE, ""
        self.convert_to(USUAL)

    def keep_samples(self, fields: bool) -> None:
        """Leave pixels their shape and, with `fields`, an unturned picture its interlacing."""
        self._unturned_size = self._first.width, self._first.height
        self.image_size, self.pixel_aspect = self._unturned_size[:: self._way], self._stated_aspect**self._way
        if fields and not self.turned and self._stated_order in _FIRST_FIELDS:
            self.field_order, self.first_field = self._stated_order, _FIRST_FIELDS[self._stated_order]

    def convert_to(self, pixels: PixelFormat) -> None:
        self.pixels, first = pixels, self._first
        self.hdr = HDR_TRANSFERS.get(first.color_trc) if pixels.depth < _HDR_DEPTH else None  # to be mapped
        self.rgb = is_rgb(first) and not self.hdr if pixels == USUAL else pixels.rgb
        self.colour = self._colour(first)

    def frame(self, image: av.VideoFrame, ticks: int, duration: int) -> VideoFrame:
        """`image` is one that `run` gave."""
        kind = PlanarFrame if self.pixels != USUAL else RgbaFrame if self.rgb else YuvFrame
        frame, size = kind(image, self.colour, ticks, duration), (self.width, self.height)
        is_as_shown = size == self.image_size and not self.first_field
        return frame if is_as_shown else ShownFrame(frame, size, bool(self.first_field))

    def run(self, images: Iterable[av.VideoFrame]) -> Iterator[av.VideoFrame]:
        """One image out for each one in."""
        chain: FilterChain[av.VideoFrame] | None = None
        built_for = None
        for image in images:
            self.deinterlaced |= bool(image.interlaced_frame) and not self.first_field
            source = self._retag(image)
            image = image if self.pixels.alpha else self._opaque(image, source)
            if built_for != (kind := (describe(image), source, self.deinterlaced)):
                if chain:
                    yield from chain.run(None)
                chain, built_for = self._chain(image, source), kind
            yield from chain.run(image) if chain else [image]
        if chain:
            yield from chain.run(None)

    def _colour(self, first: av.VideoFrame) -> Colour:
        if self.hdr:
            return Colour(GBR, FULL) if self.pixels.rgb else Colour()
        if self.pixels.rgb:
            return Colour.of_rgb(first, GBR)
        if is_rgb(first) and self.pixels != USUAL:
            return Colour.of_rgb(first, BT2020 if first.color_primaries == BT2020 else BT709)
        return replace(Colour.of(first), range=LIMITED) if self.pixels.limited else Colour.of(first)

    def _opaque(self, image: av.VideoFrame, source: Colour) -> av.VideoFrame:
        """This comes first, since any filter would mix hidden pixels into their neighbours."""
        stored = PixelFormat.of(image.format)
        if stored.alpha:
            image = image.reformat(format=stored.planar_name)
            if is_transparent(image):
                flatten(image, source)
                self.flattened = True
        return image

    def _retag(self, image: av.VideoFrame) -> Colour:
        """Spell out what the scaler would otherwise guess in its own way."""
        source = replace(Colour.of(image), matrix_is_tagged=True)
        if not is_rgb(image):
            source.tag(image)
        return source

    def _chain(self, image: av.VideoFrame, source: Colour) -> FilterChain[av.VideoFrame] | None:
        steps = ["bwdif=mode=send_frame:deint=interlaced"] if self.deinterlaced else []
        with ExitStack() as stack:
            if self.hdr:
                steps += stack.enter_context(tone_mapping_steps(self.hdr, source.primaries != BT709))
            steps += self._scaling_steps(image, source) + self._turns
            # A filter that can't take the format, as transpose can't take 4:2:2, gives back another.
            return FilterChain(image, [*steps, f"format={'|'.join(self._formats)}"]) if steps else None

    @property
    def _formats(self) -> tuple[str, ...]:
        if self.pixels != USUAL:
            return (self.pixels.planar_name,)
        return ("rgba",) if self.rgb else ("yuv420p", "yuvj420p")

    def _scaling_steps(self, image: av.VideoFrame, source: Colour) -> list[str]:
        steps = []
        width, height = self._fitted_size(image)
        wanted = self._formats
        recoded = not self.rgb and (source.matrix, source.range) != (self.colour.matrix, self.colour.range)
        recoloured = self.hdr or recoded
        if recoloured or image.format.name not in wanted or (width, height) != (image.width, image.height):
            scale = f"scale={width}:{height}:flags=bicubic+accurate_rnd:interl={int(bool(self.first_field))}"
            if not self.rgb:
                scale += f":out_color_matrix={self.colour.matrix}:out_range={self.colour.range}"
            steps += [scale, f"format={wanted[0]}"]
        if (width, height) != self._unturned_size:
            full_width, full_height = self._unturned_size
            steps += [f"pad={full_width + 1}:{full_height + 1}:-1:-1"]  # pad rounds odd sizes down
            steps += [f"scale={full_width}:{full_height}"]
        return steps

    def _fitted_size(self, image: av.VideoFrame) -> tuple[int, int]:
        """Calls and screen recordings change shape midway; such frames get bars, not a stretch."""
        width, height = self._unturned_size
        widening = image.width / image.height / self._stored_shape
        if abs(widening - 1) < 0.02:
            return width, height
        return max(round(width * min(widening, 1)), 2), max(round(height / max(widening, 1)), 2)


def _square_pixel_size(image: av.VideoFrame, pixel_aspect: Fraction) -> tuple[int, int]:
    """Stretches and never squeezes, so that no detail is lost."""
    if pixel_aspect > 1:
        return 2 * round(image.width * pixel_aspect / 2), image.height
    if pixel_aspect < 1:
        return image.width, 2 * round(image.height / pixel_aspect / 2)
    return image.width, image.height


def _turns(matrix: bytes) -> list[str]:
    """The filters for a display matrix, which shows (x, y) at (ax + cy, bx + dy)."""
    if not matrix:
        return []
    a, b, _, c, d = np.frombuffer(matrix, np.int32)[:5].tolist()
    steps = []
    if abs(b) > abs(a):
        steps, a, d = ["transpose=cclock_flip"], c, b
    steps += ["hflip"] * (a < 0)
    # vflip only negates the row stride; the copy stores the rows top down again.
    return steps + ["vflip", "copy"] * (d < 0)


def _swaps_sides(turns: list[str]) -> bool:
    return any(turn.startswith("transpose") for turn in turns)
