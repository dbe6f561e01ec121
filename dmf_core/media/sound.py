"""Carrying a sound track into the output."""

from collections.abc import Iterator
from fractions import Fraction
from typing import cast

import av
from av.container import OutputContainer

from dmf_core.media.filters import FilterChain, describe
from dmf_core.media.timeline import LATEST_TIME, Span

_BITS_PER_CHANNEL = 96_000
_LONGEST_FILLED_GAP = 10  # seconds; beyond it the track jumps, rather than fill memory with silence
_LAYOUTS = ("mono", "stereo", "3.0", "quad", "5.0", "5.1", "7.1", "7.1")  # known to both AAC and Opus


class CopiedSound:
    def __init__(self, source: av.AudioStream, output: OutputContainer, origin: Fraction) -> None:
        self.stream = output.add_stream_from_template(source)
        self._origin = origin
        self._hides_lead_in = output.format.name in ("mp4", "mov")
        self._last: int | None = None
        self._duration = 0

    def carry(self, packet: av.Packet) -> Iterator[av.Packet]:
        if packet.pts is None:
            stamp = 0 if self._last is None else self._last + self._duration
        else:
            stamp = packet.pts - round(self._origin / packet.time_base)
        # The input's edit list hides such a packet. Only a new edit list can hide it again.
        if packet.is_discard and (stamp >= 0 or not self._hides_lead_in):
            return
        self._last = stamp if self._last is None else max(stamp, self._last + 1)
        self._duration = packet.duration or 0
        packet.pts = packet.dts = self._last
        packet.stream = self.stream
        yield packet

    def finish(self) -> Iterator[av.Packet]:
        yield from ()


class EncodedSound:
    def __init__(
        self, source: av.AudioStream, output: OutputContainer, encoder: str, origin: Fraction, span: Span
    ) -> None:
        rates = av.Codec(encoder, "w").audio_rates or []
        self._rate = source.rate if source.rate in rates else 48000
        self._layout = _LAYOUTS[min(source.channels, len(_LAYOUTS)) - 1]
        clock = Fraction(1, self._rate)
        stream = output.add_stream(encoder, self._rate, layout=self._layout, time_base=clock)
        self.stream = cast(av.AudioStream, stream)
        self.stream.bit_rate = _BITS_PER_CHANNEL * self.stream.channels
        self.damaged = self.decoded = 0
        self._source, self._origin, self._span = source, origin, span
        self._chain: FilterChain[av.AudioFrame] | None = None
        self._expected = Fraction()  # when the next decoded sound is due, in seconds
        self._written = 0  # samples

    def carry(self, packet: av.Packet | None) -> Iterator[av.Packet]:
        try:
            frames = self._source.decode(packet)
        except av.FFmpegError:
            self.damaged += 1
            return
        for frame in frames:
            self.decoded += 1
            clock = self._source.time_base or Fraction(1, frame.sample_rate)
            time = self._expected if frame.pts is None else frame.pts * clock - self._origin
            jumped = abs(time - self._expected) > _LONGEST_FILLED_GAP
            self._expected = time + Fraction(frame.samples, frame.sample_rate)
            frame.time_base = Fraction(1, frame.sample_rate)
            frame.pts = round((time - Fraction(self._span.start)) * frame.sample_rate)
            if self._chain is None or jumped or self._chain.source != describe(frame):
                yield from self._encode(None)
                self._chain = FilterChain(frame, self._steps())
            yield from self._encode(frame)

    def finish(self) -> Iterator[av.Packet]:
        yield from self.carry(None)
        yield from self._encode(None)
        yield from self.stream.encode(None)

    def _steps(self) -> list[str]:
        length = min(self._span.end - self._span.start, LATEST_TIME)
        return [
            # Browser recordings have gaps, which must become silence or the sound runs ahead.
            f"aresample={self._rate}:async=1:min_hard_comp=0.05",
            f"aformat={self.stream.format.name}:{self._rate}:{self._layout}",
            f"atrim=start=0:end={length:.6f}",
        ]

    def _encode(self, frame: av.AudioFrame | None) -> Iterator[av.Packet]:
        for converted in self._chain.run(frame) if self._chain else ():
            converted.pts = max(converted.pts or 0, self._written)
            self._written = converted.pts + converted.samples
            yield from self.stream.encode(converted)
