"""Making decoded images what a player shows: progressive, upright, square-pixelled and not HDR."""

from collections.abc import Iterable, Iterator
from contextlib import ExitStack
from dataclasses import replace
from fractions import Fraction

import av
import numpy as np

from dmf_core.media.colour import BT709, HDR_TRANSFERS, Colour, is_rgb
from dmf_core.media.filters import FilterChain, describe
from dmf_core.media.tone_mapping import tone_mapping_steps


class Straightener:
    """Gives every image of a stream one size and colour, in 8-bit YUV 4:2:0, or RGBA if it is RGB."""

    def __init__(self, first: av.VideoFrame, pixel_aspect: Fraction) -> None:
        self.hdr = HDR_TRANSFERS.get(first.color_trc)
        self.rgb = is_rgb(first) and not self.hdr
        self.colour = Colour() if self.hdr else Colour.of(first)
        self.deinterlaced = False
        self._turns = _turns(first)
        self._stored_shape = first.width / first.height
        self._unturned_size = _square_pixel_size(first, pixel_aspect)
        self.width, self.height = self._unturned_size[:: -1 if _swaps_sides(self._turns) else 1]

    def run(self, images: Iterable[av.VideoFrame]) -> Iterator[av.VideoFrame]:
        """One image out for each one in."""
        chain: FilterChain[av.VideoFrame] | None = None
        built_for = None
        for image in images:
            self.deinterlaced |= bool(image.interlaced_frame)
            source = self._retag(image)
            if built_for != (kind := (describe(image), source, self.deinterlaced)):
                if chain:
                    yield from chain.run(None)
                chain, built_for = self._chain(image, source), kind
            yield from chain.run(image) if chain else [image]
        if chain:
            yield from chain.run(None)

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
            return FilterChain(image, steps) if steps else None

    def _scaling_steps(self, image: av.VideoFrame, source: Colour) -> list[str]:
        steps = []
        width, height = self._fitted_size(image)
        wanted = ("rgba",) if self.rgb else ("yuv420p", "yuvj420p")
        recoloured = self.hdr or (source.matrix, source.range) != (self.colour.matrix, self.colour.range)
        if recoloured or image.format.name not in wanted or (width, height) != (image.width, image.height):
            scale = f"scale={width}:{height}:flags=bicubic+accurate_rnd"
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


def _turns(image: av.VideoFrame) -> list[str]:
    """The filters for a display matrix, which shows (x, y) at (ax + cy, bx + dy)."""
    matrix = image.side_data.get("DISPLAYMATRIX")
    if matrix is None:
        return []
    a, b, _, c, d = np.frombuffer(bytes(matrix), np.int32)[:5].tolist()
    steps = []
    if abs(b) > abs(a):
        steps, a, d = ["transpose=cclock_flip"], c, b
    steps += ["hflip"] * (a < 0)
    # vflip only negates the row stride; the copy stores the rows top down again.
    return steps + ["vflip", "copy"] * (d < 0)


def _swaps_sides(turns: list[str]) -> bool:
    return any(turn.startswith("transpose") for turn in turns)
