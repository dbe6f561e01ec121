"""Decoding a video into timed, upright frames."""

from collections import deque
from collections.abc import Generator, Iterable, Iterator
from contextlib import closing
from dataclasses import replace
from functools import cached_property
from itertools import chain, islice
from pathlib import Path

import av

from dmf_core import DmfError
from dmf_core.interfaces import LATEST_TIME
from dmf_plugins.media.checks import MAX_VIDEO_PIXELS, check_video_size, explained
from dmf_plugins.media.colour import HDR_TRANSFERS, UNSPECIFIED
from dmf_plugins.media.demuxing import (
    Excerpt,
    clock_origin,
    frame_stamps,
    open_video,
    picture_stream,
    read_packets,
)
from dmf_plugins.media.timeline import MILLISECOND, TICK, TICKS_PER_SECOND, USUAL_RATE, WHOLE, Span, to_ticks
from dmf_plugins.media.tone_mapping import TONE_MAPPED_NOTE
from dmf_plugins.media.video.alpha import is_transparent
from dmf_plugins.media.video.decoding import Decoder
from dmf_plugins.media.video.frame import VideoFrame
from dmf_plugins.media.video.normalizing import Normalizer
from dmf_plugins.media.video.picture_tags import PictureTags
from dmf_plugins.media.video.pixel_format import USUAL, PixelFormat
from dmf_plugins.media.video.probe import cut_short_error, probe

_FASTEST_CAMERA = 960
_GLIMPSE = 50 * MILLISECOND


class VideoSource(Excerpt):
    """A span of a video file. Making one checks that the span is whole and decodes."""

    def __init__(self, path: Path, span: Span = WHOLE) -> None:
        self._damaged = self._mistimed = 0
        with open_video(path) as container:
            stream = picture_stream(container, path)
            check_video_size(path, stream.cctx.width, stream.cctx.height)
            super().__init__(path, span, clock_origin(container, stream))
            rates = (stream.average_rate, stream.guessed_rate)
            self.rate = next((rate * 1 for rate in rates if rate and rate <= _FASTEST_CAMERA), USUAL_RATE)
            self.codec, self.profile = stream.cctx.codec.canonical_name, stream.cctx.profile
            self._probe = probe(path, span)
            self._first = self._first_image()
            self.picture = Normalizer(stream, self._first)
            self.tags = PictureTags.of(container, stream, self._first)
            self.has_tracks, self.has_sound = True, bool(container.streams.audio)
        self.files, self.frame_count = [path], self._probe.frames
        check_video_size(path, self.picture.width, self.picture.height)

    @cached_property
    def stored_pixels(self) -> PixelFormat:
        """Every GIF and palette has room for alpha, so there it counts only if a frame uses it."""
        stored = PixelFormat.of(self._first.format)
        if self.codec != "gif" and not self._first.format.has_palette:
            return stored
        with closing(self._decode()) as images:
            return replace(stored, alpha=any(map(is_transparent, images)))

    def keep_own_pixels(self) -> None:
        """Decode to the depth, chroma and alpha that are stored, or to SDR."""
        self.picture.convert_to(USUAL if self._first.color_trc in HDR_TRANSFERS else self.stored_pixels)

    @property
    def notes(self) -> list[str]:
        """What reading had to change; complete once the frames have been read."""
        notes = [TONE_MAPPED_NOTE.format(self.picture.hdr)] if self.picture.hdr else []
        if self.picture.flattened:
            notes.append("the result has no alpha, so transparent parts are black")
        if self.picture.deinterlaced:
            notes.append("the picture was deinterlaced")
        if self._damaged:
            notes.append(f"the input is damaged: {self._damaged} of its frames are faulty or missing")
        if self._mistimed:
            notes.append(f"the input's clock runs backwards, so {self._mistimed} frames play too fast")
        return notes

    def frames(self) -> Generator[VideoFrame, None, None]:
        times: deque[tuple[int, int]] = deque()

        def images_in_span() -> Iterator[av.VideoFrame]:
            begin, start, held_back = 0, to_ticks(self.span.start), False
            for image, begin, finish in self._timed(decoded):
                if begin >= self.span.end * TICKS_PER_SECOND:
                    return
                # A frame that is about to go at the start gives its place to the next one.
                shown_from = start if held_back else begin
                held_back = begin < start < finish < start + _GLIMPSE
                if not held_back and (inside := self.span.clip(shown_from, finish)):
                    times.append(inside)
                    image.pts, image.time_base = inside[0], TICK
                    yield image
            if self._damaged and begin + MILLISECOND < to_ticks(self._probe.last_frame_time):
                raise cut_short_error(self.path, begin / TICKS_PER_SECOND)

        image = None
        with closing(self._decode()) as decoded, explained(f"Cannot convert the picture of {self.path}"):
            for image in self.picture.run(images_in_span()):
                begin, finish = times.popleft()
                yield self.picture.frame(image, begin, finish - begin)
        if image is None:
            raise DmfError(
                f"{self.path} has no frame in the chosen part; its last is at "
                f"{self._probe.last_frame_time:.2f} s"
            )

    def _first_image(self) -> av.VideoFrame:
        with closing(self._decode()) as images:
            first = next(images, None)
        if first is None:
            raise DmfError(
                f"{self.path} has no frame that decodes: it is damaged, protected, "
                f"or past the limit of {MAX_VIDEO_PIXELS:,} pixels a frame"
            )
        if first.color_trc == UNSPECIFIED and "DOVI_METADATA" in first.side_data:
            raise DmfError(f"{self.path} is Dolby Vision profile 5; export it as HLG, HDR10 or SDR first")
        return first

    def _decode(self) -> Generator[av.VideoFrame, None, None]:
        self._damaged = 0
        started = False
        with open_video(self.path) as container:
            stream = picture_stream(container, self.path)
            decoder, stamp_of = Decoder(stream, str(self.path)), frame_stamps(container)
            packets = islice(read_packets(container, [stream], self.path), self._probe.skipped_packets, None)
            for packet in chain(packets, [None]):
                try:
                    images = decoder.decode(packet)
                except MemoryError:  # PyAV's is an FFmpegError too
                    raise
                except av.FFmpegError:
                    self._damaged += started  # a broadcast recording begins with frames that can't decode
                    continue
                for image in images:
                    started = True
                    self._damaged += image.is_corrupt
                    image.pts, image.time_base = stamp_of(image), stream.time_base
                    yield image

    def _timed(self, images: Iterable[av.VideoFrame]) -> Iterator[tuple[av.VideoFrame, int, int]]:
        """Each image with the ticks at which it appears and goes, at least a millisecond apart."""
        shown, begin, step = None, -MILLISECOND, to_ticks(1 / self.rate)
        for image in images:
            if image.pts is not None and image.time_base:
                ticks = to_ticks(image.pts * image.time_base - self.origin)
            else:
                ticks = begin + step if shown else 0
            self._mistimed += ticks < begin - TICKS_PER_SECOND
            ticks = max(ticks, begin + MILLISECOND)
            if ticks > LATEST_TIME * TICKS_PER_SECOND:
                raise DmfError(f"{self.path} has a frame past the limit of {LATEST_TIME:,} seconds")
            if shown:
                yield shown, begin, ticks
            shown, begin = image, ticks
        if shown:
            stated = to_ticks((shown.duration or 0) * (shown.time_base or 0))
            yield shown, begin, begin + (stated if stated > MILLISECOND else step)
