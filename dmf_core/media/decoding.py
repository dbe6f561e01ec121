"""Turning a picture stream's packets into the images that its container means."""

import struct
from typing import cast

import av
from av.codec.context import ThreadType

from dmf_core.media.demuxing import DECODER_OPTIONS, alpha_decoder


class Decoder:
    """Adds what FFmpeg leaves to its caller: WebM's alpha, and the container's crop."""

    def __init__(self, stream: av.VideoStream) -> None:
        self._context = stated = stream.cctx
        self._crop = struct.unpack_from("<4I", stated.coded_side_data.get("frame_cropping", bytes(16)))
        if name := alpha_decoder(stream):
            self._context = context = cast(av.VideoCodecContext, av.CodecContext.create(name, "r"))
            context.color_primaries, context.color_trc = stated.color_primaries, stated.color_trc
            context.colorspace, context.color_range = stated.colorspace, stated.color_range
        self._context.options = dict(DECODER_OPTIONS)
        self._context.thread_type = ThreadType.AUTO

    def decode(self, packet: av.Packet | None) -> list[av.VideoFrame]:
        images = self._context.decode(packet)
        for image in images if any(self._crop) else ():
            image.crop_top, image.crop_bottom, image.crop_left, image.crop_right = self._crop
            image.apply_cropping(unaligned=True)
        return images
