"""Bringing frames to the one form that outputs take."""

import math
from dataclasses import replace

import av

from dmf_plugins.media.colour import LIMITED, Colour, is_rgb
from dmf_plugins.media.filters import FilterChain, describe
from dmf_plugins.media.timeline import TICK
from dmf_plugins.media.video.frame import VideoFrame
from dmf_plugins.media.video.normalizing import Normalizer


class Converter:
    """Gives limited-range YUV 4:2:0 of even size. Most frames are that already, and pass untouched."""

    def __init__(
        self, picture: Normalizer, largest: tuple[int, int] | None, matrix: int | None = None
    ) -> None:
        """A picture shrinks until it fits `largest`, whichever way up either lies."""
        sides = picture.width, picture.height
        scale = min(1, max(largest) / max(sides), min(largest) / min(sides)) if largest else 1
        self.width, self.height = (2 * max(math.ceil(round(side * scale) / 2), 1) for side in sides)
        self.colour: Colour = replace(picture.colour, range=LIMITED, matrix=matrix or picture.colour.matrix)
        self._chain: FilterChain[av.VideoFrame] | None = None

    def convert(self, frame: VideoFrame) -> av.VideoFrame:
        image = frame.image
        image.time_base = TICK
        if (image.format.name, image.width, image.height, frame.colour) != self._form:
            if not is_rgb(image):
                replace(frame.colour, matrix_is_tagged=True).tag(image)
            scale = f"scale={self.width}:{self.height}:out_color_matrix={self.colour.matrix}:out_range=tv"
            if self._chain is None or self._chain.source != describe(image):
                self._chain = FilterChain(image, [scale, "format=yuv420p"])
            (image,) = self._chain.run(image)
        self.colour.tag(image)
        return image

    @property
    def _form(self) -> tuple[str, int, int, Colour]:
        return "yuv420p", self.width, self.height, self.colour
