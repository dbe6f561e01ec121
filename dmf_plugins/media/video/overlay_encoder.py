"""Compressing the effect alone, with its alpha."""

from dataclasses import replace

import av
import cv2
import numpy as np

from dmf_core.frame import Frame, Rect
from dmf_core.interfaces import CodecName, Quality
from dmf_plugins.media.colour import LIMITED, Colour
from dmf_plugins.media.overlay import Overlay, Traced
from dmf_plugins.media.timeline import TICK
from dmf_plugins.media.video.encoder import Encode, VideoEncoder
from dmf_plugins.media.video.encoding import Encoding, overlay_encoding
from dmf_plugins.media.video.frame import VideoFrame
from dmf_plugins.media.video.planes import cell_means, planes_of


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
            image = self._image_of(traced.overlay(self._encoding.pixels.chroma))
            image.pts, image.duration, image.time_base = frame.ticks, frame.duration, TICK
            return self._packets(image)

        return traced, encode

    def _prepare(self, codec: CodecName | None, quality: Quality) -> Encoding:
        self.source.keep_own_pixels()
        return overlay_encoding(self.source, self.target, codec, quality)

    def _image_of(self, overlay: Overlay) -> av.VideoFrame:
        image, pixels = av.VideoFrame(self.width, self.height, self._encoding.pix_fmt), self._encoding.pixels
        self.colour.tag(image)
        from_rgb, (*planes, alpha) = self.colour.from_rgb(pixels.depth), planes_of(image)
        values = cv2.split(cv2.transform(overlay.colour * 255, from_rgb))
        for plane, black, part, cell in zip(
            planes, from_rgb[:, 3], values, ((1, 1), *[pixels.chroma] * 2), strict=True
        ):
            rect = Rect(*(-(-edge // side) for edge, side in zip(overlay.rect, cell * 2, strict=True)))
            plane[:] = black
            plane[rect.slices] = np.rint(cell_means(part, cell))
        alpha[:] = 0
        alpha[overlay.rect.slices] = np.rint(overlay.alpha * pixels.peak)
        return image
