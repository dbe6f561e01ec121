"""Compressing the effect alone, with its alpha."""

from dataclasses import replace

import av
import cv2
import numpy as np

from dmf_core.frame import Frame, Rect
from dmf_core.interfaces import CodecName, Quality
from dmf_plugins.media.colour import LIMITED, Colour
from dmf_plugins.media.overlay import Overlay, Traced, highest_in_cells
from dmf_plugins.media.timeline import TICK
from dmf_plugins.media.video.encoder import Encode, VideoEncoder
from dmf_plugins.media.video.encoding import Encoding, overlay_encoding
from dmf_plugins.media.video.frame import VideoFrame
from dmf_plugins.media.video.pixel_format import USUAL
from dmf_plugins.media.video.planes import cell_means, planes_of

CHROMA_SPREAD = 1.5  # levels within a cell; rounding alone gives less


class OverlayEncoder(VideoEncoder):
    carries_tracks = False  # laid over the source, it would double the sound

    @property
    def colour(self) -> Colour:
        """The source's matrix, so that a program which blends in YUV need convert neither."""
        picture = self.source.picture
        return replace(
            picture.colour, matrix=Colour.matrix if picture.rgb else picture.colour.matrix, range=LIMITED
        )

    def before_edit(self, frame: VideoFrame) -> tuple[Frame, Encode]:
        traced = Traced(frame)

        def encode() -> list[av.Packet]:
            image = self._image_of(overlay := traced.overlay(self._encoding.pixels.chroma))
            if self._encoding.pixels.chroma != (1, 1) and self._has_planes_like(frame):
                _mend_clipped(image, overlay, frame, self.colour)
            image.pts, image.duration, image.time_base = frame.ticks, frame.duration, TICK
            return self._packets(image)

        return traced, encode

    def _prepare(self, codec: CodecName | None, quality: Quality) -> Encoding:
        self.source.keep_own_pixels()
        return overlay_encoding(self.source, self.target, codec, quality)

    def _has_planes_like(self, frame: VideoFrame) -> bool:
        return frame.image.format.name == "yuv420p" and frame.colour == self.colour

    def _image_of(self, overlay: Overlay) -> av.VideoFrame:
        image, pixels = av.VideoFrame(self.width, self.height, self._encoding.pix_fmt), self._encoding.pixels
        self.colour.tag(image)
        from_rgb, (*planes, alpha) = self.colour.from_rgb(pixels.depth), planes_of(image)
        values = cv2.split(cv2.transform(overlay.colour * 255, from_rgb))
        for plane, black, part, cell in zip(
            planes, from_rgb[:, 3], values, ((1, 1), *[pixels.chroma] * 2), strict=True
        ):
            plane[:] = black
            plane[_in_cells(overlay.rect, cell).slices] = np.rint(cell_means(part, cell))
        alpha[:] = 0
        alpha[overlay.rect.slices] = np.rint(overlay.alpha * pixels.peak)
        return image


def _mend_clipped(image: av.VideoFrame, overlay: Overlay, frame: VideoFrame, colour: Colour) -> None:
    """Where RGB has clipped, a cell's pixels no longer share one chroma. There the result itself is shown."""
    rect, cell = overlay.rect, USUAL.chroma
    chroma = cv2.transform(overlay.colour * 255, colour.from_rgb(8)[1:])
    spread = highest_in_cells(chroma, cell) + highest_in_cells(-chroma, cell)
    clipped = spread.max(2) * overlay.alpha > CHROMA_SPREAD
    *planes, alpha = planes_of(image)
    alpha[rect.slices][clipped] = 255
    for plane, edited, step in zip(planes, planes_of(frame.image), (1, 2, 2), strict=True):
        part = _in_cells(rect, (step, step)).slices
        np.copyto(plane[part], edited[part], where=clipped[::step, ::step])


def _in_cells(rect: Rect, cell: tuple[int, int]) -> Rect:
    return Rect(*(-(-edge // side) for edge, side in zip(rect, cell * 2, strict=True)))
