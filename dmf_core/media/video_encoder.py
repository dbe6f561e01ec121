"""Compressing edited frames."""

from collections.abc import Sequence
from typing import cast

import av
import numpy as np
from av.codec.context import Flags, ThreadType
from av.container import OutputContainer
from av.video.frame import PictureType

from dmf_core.errors import DmfError
from dmf_core.media.filters import FilterChain
from dmf_core.media.formats import PALETTED, Quality, VideoFormat
from dmf_core.media.gif import Paletter
from dmf_core.media.planes import image_of
from dmf_core.media.timeline import TICK
from dmf_core.media.video_frame import VideoFrame
from dmf_core.media.video_reader import VideoSource
from dmf_core.resizing import evened


class VideoEncoder:
    """Turns a source's frames into packets whose `pts` is the frame's `ticks`."""

    def __init__(self, source: VideoSource, target: VideoFormat, quality: Quality, compare: bool) -> None:
        self.source, self.target = source, target
        codec, picture = target.codec, source.picture
        if codec.encoder not in av.codecs_available:
            raise DmfError(f"This build of PyAV lacks the {codec.encoder} encoder; install PyAV's own wheel")
        self._options = {**codec.options, **({"crf": str(codec.crf[quality])} if codec.crf else {})}
        # Two pictures side by side must each end on a whole chroma sample.
        self._evens = (codec.even_size or compare) and bool(picture.width % 2 or picture.height % 2)
        width, height = (side + side % 2 * self._evens for side in (picture.width, picture.height))
        self.notes = [f"the edge was repeated to give an even size, {width}x{height}"] if self._evens else []
        self.width, self.height = width * (2 if compare else 1), height
        self._paletter = Paletter() if codec is PALETTED else None
        self._to_yuv: FilterChain[av.VideoFrame] | None = None
        self._context = cast(av.VideoCodecContext, av.CodecContext.create(codec.encoder, "w"))
        self._context.flags |= Flags.global_header
        self._configure(self._context)
        self._context.open()

    def add_stream(self, output: OutputContainer) -> av.VideoStream:
        """A stream with the headers that this encoder's packets need."""
        name = "gif" if self._paletter else self.target.codec.encoder
        stream = cast(av.VideoStream, output.add_stream(name, self.source.rate, time_base=TICK))
        self._configure(stream.cctx)
        return stream

    def encode(self, frame: VideoFrame, before: Sequence[np.ndarray] | None = None) -> list[av.Packet]:
        """`before` holds the frame's planes as they were, to be shown on its left."""
        image = frame.image
        if before or self._evens:
            sides = [before, frame.planes] if before else [frame.planes]
            sides = [[evened(first) if self._evens else first, *rest] for first, *rest in sides]
            image = image_of([np.hstack(planes) for planes in zip(*sides, strict=True)])
        image.pts, image.duration, image.time_base = frame.ticks, frame.duration, TICK
        if self._paletter:
            image = self._paletter.convert(image, frame.colour)
        else:
            image = self._as_yuv(image) if self.source.picture.rgb else image
            frame.colour.tag(image)
        image.pict_type = PictureType.NONE  # or the encoder would copy the input's frame types
        return self._context.encode(image)

    def finish(self) -> list[av.Packet]:
        packets = self._context.encode(None)
        del self._context  # its look-ahead is most of a job's memory, and assembling needs some too
        return packets

    def _as_yuv(self, image: av.VideoFrame) -> av.VideoFrame:
        steps = ["scale=out_color_matrix=bt709:out_range=tv:flags=area+accurate_rnd", "format=yuv420p"]
        self._to_yuv = self._to_yuv or FilterChain(image, steps)
        (converted,) = self._to_yuv.run(image)
        return converted

    def _configure(self, context: av.VideoCodecContext) -> None:
        context.width, context.height = self.width, self.height
        context.time_base, context.framerate = TICK, self.source.rate
        context.bit_rate = 0
        context.options = dict(self._options)
        if self._paletter:
            context.pix_fmt = "pal8"
            return
        context.pix_fmt = "yuv420p"
        context.thread_type = ThreadType.FRAME
        self.source.picture.colour.tag(context)
