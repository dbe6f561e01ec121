"""Turning a picture stream's packets into the images that its container means."""

import struct
from typing import Final, cast

import av
from av.codec.context import ThreadType

from dmf_core import DmfError
from dmf_plugins.media.colour import BT709, UNSTATED, is_rgb
from dmf_plugins.media.demuxing import DECODER_OPTIONS, has_alpha_mode
from dmf_plugins.media.video.frame_headers import has_dnxhr_alpha

ALPHA_SIDE_DATA: Final = "matroska_block_additional"
_ALPHA_DECODERS = {"vp8": "libvpx", "vp9": "libvpx-vp9"}  # FFmpeg's own two ignore alpha


class Decoder:
    """Adds what FFmpeg leaves to its caller: WebM's alpha, and the container's crop and colour tags."""

    def __init__(self, stream: av.VideoStream, name: str) -> None:
        self._name, self._codec = name, stream.cctx.codec.canonical_name
        self._alpha_mode = has_alpha_mode(stream)
        self._context = stated = stream.cctx
        self._crop = struct.unpack_from("<4I", stated.coded_side_data.get("frame_cropping", bytes(16)))
        self._tags = stated.color_primaries, stated.color_trc, stated.colorspace  # decoding overwrites them
        if self._alpha_mode and (decoder := _ALPHA_DECODERS.get(self._codec)):
            self._context = cast(av.VideoCodecContext, av.CodecContext.create(decoder, "r"))
            self._context.color_range = stated.color_range
        self._context.options = dict(DECODER_OPTIONS)
        self._context.thread_type = ThreadType.AUTO

    def decode(self, packet: av.Packet | None) -> list[av.VideoFrame]:
        if packet is not None and self._skips_alpha(packet):
            raise DmfError(
                f"{self._name} has alpha that cannot be decoded ({self._codec}), so hidden pixels "
                "would show; export it as ProRes 4444 or VP9"
            )
        images = self._context.decode(packet)
        for image in images:
            self._complete_tags(image)
            if any(self._crop):
                image.crop_top, image.crop_bottom, image.crop_left, image.crop_right = self._crop
                image.apply_cropping(unaligned=True)
        return images

    def _complete_tags(self, image: av.VideoFrame) -> None:
        primaries, transfer, matrix = self._tags
        if image.color_primaries in UNSTATED:
            image.color_primaries = primaries
        if image.color_trc in UNSTATED:
            image.color_trc = transfer
        is_default = self._codec == "dnxhd" and image.colorspace == BT709  # its header cannot say "unknown"
        if (is_default or image.colorspace in UNSTATED) and matrix not in UNSTATED and not is_rgb(image):
            image.colorspace = matrix

    def _skips_alpha(self, packet: av.Packet) -> bool:
        if self._codec == "dnxhd":
            return has_dnxhr_alpha(packet)
        return (
            self._alpha_mode and self._codec not in _ALPHA_DECODERS and packet.has_sidedata(ALPHA_SIDE_DATA)
        )
