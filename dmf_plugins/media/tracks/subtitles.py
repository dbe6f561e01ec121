"""Carrying a subtitle track into the output."""

from collections.abc import Iterator
from fractions import Fraction
from typing import cast

import av
from av.container import OutputContainer
from av.subtitles.codeccontext import SubtitleCodecContext
from av.subtitles.stream import SubtitleStream

from dmf_plugins.media.timeline import MILLISECOND, TICK, Span, to_ticks


class Subtitles:
    """Copies the cues, or converts their text with `encoder`."""

    def __init__(
        self,
        source: SubtitleStream,
        output: OutputContainer,
        encoder: str | None,
        origin: Fraction,
        span: Span,
    ) -> None:
        self._decoder = source.cctx
        self._encoder: SubtitleCodecContext | None = None
        self._origin, self._span = origin, span
        self._last = -MILLISECOND
        if encoder is None:
            self.stream = output.add_stream_from_template(source)
            return
        self.stream = cast(SubtitleStream, output.add_stream(encoder, time_base=Fraction(1, 1000)))
        self._decoder.open()
        self._encoder = self.stream.cctx
        self._encoder.subtitle_header = self._decoder.subtitle_header

    def carry(self, packet: av.Packet) -> Iterator[av.Packet]:
        begin = to_ticks((packet.pts or 0) * packet.time_base - self._origin)
        duration = to_ticks((packet.duration or 0) * packet.time_base)
        inside = self._span.clip(begin, begin + max(duration, MILLISECOND))
        if inside is None or (packet.is_discard and begin >= 0):  # an edit list has cut it out
            return
        if self._encoder:
            cue = self._decoder.decode2(packet)
            if not cue:
                return
            packet = self._encoder.encode_subtitle(cue)
        self._last = max(inside[0], self._last + MILLISECOND)  # MP4 refuses two cues at one time
        packet.stream, packet.time_base = self.stream, TICK
        packet.pts = packet.dts = self._last - to_ticks(self._span.start)
        packet.duration = max(inside[1] - self._last, MILLISECOND) if duration else 0
        yield packet
