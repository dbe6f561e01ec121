"""Compressing edited frames."""

from collections.abc import Callable, Sequence
from functools import partial
from typing import cast

import av
import numpy as np
from av.codec.context import Flags, ThreadType
from av.container import OutputContainer
from av.video.frame import PictureType

from dmf_core.frame import Frame
from dmf_core.interfaces import CodecName, Quality
from dmf_plugins.media.colour import Colour
from dmf_plugins.media.filters import FilterChain
from dmf_plugins.media.formats import DNXHR, EDITING_CODECS, HEVC, PALETTED, PRORES, VideoFormat
from dmf_plugins.media.timeline import TICK
from dmf_plugins.media.video.encoding import Encoding, choose_encoding
from dmf_plugins.media.video.frame import VideoFrame
from dmf_plugins.media.video.frame_headers import mark_colour
from dmf_plugins.media.video.gif import Paletter
from dmf_plugins.media.video.picture_tags import shifted_timecode
from dmf_plugins.media.video.pixel_format import USUAL
from dmf_plugins.media.video.planes import planes_of, side_by_side
from dmf_plugins.media.video.reader import VideoSource

_HEVC_BLOCK = 64
_ENCODER_BYTES = 64  # for a pixel, roughly, while it opens

Encode = Callable[[], list[av.Packet]]


class VideoEncoder:
    """Turns a source's frames into packets whose `pts` is the frame's `ticks`.

    Making one has the source decode to pixels that hold all that the result can.
    """

    carries_tracks = True

    def __init__(
        self,
        source: VideoSource,
        target: VideoFormat,
        quality: Quality,
        compare: bool,
        codec: CodecName | None = None,
    ) -> None:
        self.source, self.target, self._compare = source, target, compare
        self._encoding = encoding = self._prepare(codec, quality)
        self.codec, self.notes = encoding.codec, list(encoding.notes)
        self._paletter = Paletter() if self.codec is PALETTED else None
        self._choose_size(compare)
        self._tags = self._carried_tags(compare)
        self._to_stored: FilterChain[av.VideoFrame] | None = None
        self._context = cast(av.VideoCodecContext, av.CodecContext.create(self.codec.encoder, "w"))
        self._context.flags |= Flags.global_header
        self._configure(self._context)
        # Short of memory, x264 says "Generic error" and keeps what it took, so find that out first.
        np.empty((self.height, self.width, _ENCODER_BYTES), np.uint8)
        self._context.open()

    @property
    def colour(self) -> Colour:
        return self.source.picture.colour

    def add_stream(self, output: OutputContainer) -> av.VideoStream:
        """A stream with the headers that this encoder's packets need."""
        name = "gif" if self._paletter else self.codec.encoder
        stream = cast(av.VideoStream, output.add_stream(name, self.source.rate, time_base=TICK))
        self._configure(stream.cctx)
        if self.codec is HEVC and self.target.muxer != "matroska":
            stream.cctx.codec_tag = "hvc1"  # Apple's players refuse the default, hev1
        stream.metadata.update(self._tags)
        return stream

    def before_edit(self, frame: VideoFrame) -> tuple[Frame, Encode]:
        """What to hand to the editor, and what encodes the result once that is done."""
        before = [plane.copy() for plane in planes_of(frame.image)] if self._compare else None
        return frame, partial(self._encode, frame, before)

    def _encode(self, frame: VideoFrame, before: Sequence[np.ndarray] | None) -> list[av.Packet]:
        """`before` holds the frame's planes as they were, to be shown on its left."""
        image = frame.image
        if (image.width, image.height) != (self.width, self.height):
            sides = [before, planes_of(image)] if before else [planes_of(image)]
            image = side_by_side(sides, av.VideoFrame(self.width, self.height, image.format.name))
        image.pts, image.duration, image.time_base = frame.ticks, frame.duration, TICK
        if self._paletter:
            image = self._paletter.convert(image, frame.colour)
        else:
            image = self._as_stored(image) if self.source.picture.rgb else image
            if (first := self.source.picture.first_field) and not image.interlaced_frame:
                (image,) = FilterChain(image, [f"setfield={first}"]).run(image)
            frame.colour.tag(image)
        image.pict_type = PictureType.NONE  # or the encoder would copy the input's frame types
        return self._packets(image)

    def finish(self) -> list[av.Packet]:
        packets = self._packets(None)
        del self._context  # its look-ahead is most of a job's memory, and assembling needs some too
        return packets

    def _prepare(self, codec: CodecName | None, quality: Quality) -> Encoding:
        source, encoding = self.source, choose_encoding(self.source, self.target, codec, quality)
        opaque_gif = encoding.codec is PALETTED and not source.stored_pixels.alpha
        source.picture.convert_to(USUAL if opaque_gif else encoding.pixels)
        if encoding.codec in EDITING_CODECS.values():
            source.picture.keep_samples(fields=encoding.codec is not DNXHR)  # whose encoder refuses them
        return encoding

    def _packets(self, image: av.VideoFrame | None) -> list[av.Packet]:
        packets = self._context.encode(image)
        for packet in packets:
            mark_colour(packet, self.codec.name, self.colour)
        return packets

    def _choose_size(self, compare: bool) -> None:
        """Two pictures side by side must each end on a whole chroma sample."""
        size, (across, down) = self.source.picture.image_size, self._encoding.pixels.chroma
        if not (compare or self.codec.whole_chroma):
            across = down = 1
        elif self._paletter:
            across, down = USUAL.chroma
        elif self.codec is PRORES:  # its encoder wants an even width at 4:4:4 too
            across = 2
        width, self.height = size[0] + -size[0] % across, size[1] + -size[1] % down
        if (width, self.height) != size:
            self.notes.append(f"the edge was repeated to give an even size, {width}x{self.height}")
        self.width = width * (2 if compare else 1)

    def _carried_tags(self, compare: bool) -> dict[str, str]:
        """The stream's metadata. What it can't carry goes in the notes."""
        source, tags, carried = self.source, self.source.tags, {}
        timecode = tags.timecode and shifted_timecode(tags.timecode, source.span.start, source.rate)
        if timecode and not self._paletter:
            carried["timecode"] = timecode
        same_layout = not (compare or source.picture.turned)
        if tags.stereo_mode and same_layout and self.target.muxer in ("matroska", "webm"):
            carried["stereo_mode"] = tags.stereo_mode
        lost = {
            "the timecode": tags.timecode and "timecode" not in carried,
            "the stereo 3D tag": tags.stereo and "stereo_mode" not in carried,
            "the spherical (360°) tag": tags.spherical,
            "HDR's mastering and scene metadata": tags.hdr_metadata and not source.picture.hdr,
        }
        self.notes += [f"{name} was left out" for name, is_lost in lost.items() if is_lost]
        return carried

    def _as_stored(self, image: av.VideoFrame) -> av.VideoFrame:
        """RGB in the encoder's own order, or as YUV."""
        to_yuv = ["scale=out_color_matrix=bt709:out_range=tv:flags=area+accurate_rnd"]
        steps = [*([] if self._encoding.pixels.rgb else to_yuv), f"format={self._encoding.pix_fmt}"]
        self._to_stored = self._to_stored or FilterChain(image, steps)
        (converted,) = self._to_stored.run(image)
        return converted

    def _configure(self, context: av.VideoCodecContext) -> None:
        picture = self.source.picture
        context.width, context.height = self.width, self.height
        context.time_base, context.framerate = TICK, self.source.rate
        context.bit_rate = 0
        context.options = dict(self._encoding.options)
        if self.codec is HEVC and self.width <= _HEVC_BLOCK:  # x265 then garbles the frames that it predicts
            context.options |= {"g": "1"}
        context.pix_fmt = self._encoding.pix_fmt
        if not self._paletter:
            context.thread_type = ThreadType.AUTO
            self.colour.tag(context)
        if self.codec in EDITING_CODECS.values():
            context.sample_aspect_ratio, context.field_order = picture.pixel_aspect, picture.field_order
        if self.codec is PRORES and picture.first_field:
            context.flags |= Flags.interlaced_dct
