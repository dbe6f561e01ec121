"""Carrying a sound track into the output."""

import math
from collections.abc import Iterator
from fractions import Fraction
from typing import cast

import av
from av.container import OutputContainer

from dmf_core.interfaces import LATEST_TIME
from dmf_plugins.media.filters import FilterChain, describe
from dmf_plugins.media.timeline import WHOLE, Span

SYNC_TOLERANCE = 0.05  # seconds that sound may stray from its timestamps; less is a recorder's jitter
_BITS_PER_CHANNEL = 96_000
_MOST_SILENCE = 3600  # seconds that a track's gaps get in all, so that wild timestamps cannot cost days
_SYNC_WORDS = {"fff1": "aac", "fff9": "aac", "0b77": "ac3", "fffc": "mp2", "fffd": "mp2"}
_LAYOUTS = ("mono", "stereo", "3.0", "quad", "5.0", "5.1", "7.1", "7.1")  # known to both AAC and Opus


def is_lossless(decoder: av.AudioCodecContext) -> bool:
    return decoder.codec.canonical_name.startswith(("pcm_", "alac", "flac"))


def add_lossy_stream(output: OutputContainer, encoder: str, rate: int, channels: int) -> av.AudioStream:
    rate = rate if rate in (av.Codec(encoder, "w").audio_rates or []) else 48000
    layout = _LAYOUTS[min(channels, len(_LAYOUTS)) - 1]
    stream = cast(av.AudioStream, output.add_stream(encoder, rate, time_base=Fraction(1, rate)))
    stream.cctx.layout = layout
    stream.cctx.bit_rate = _BITS_PER_CHANNEL * stream.cctx.channels
    return stream


def add_lossless_stream(output: OutputContainer, like: av.AudioCodecContext) -> av.AudioStream:
    name, rate = like.codec.canonical_name, like.rate
    stream = cast(av.AudioStream, output.add_stream(name, rate, time_base=Fraction(1, rate)))
    stream.cctx.layout, stream.cctx.format = like.layout, like.format or "s32"
    return stream


class SoundDecoder:
    """Follows a broadcast that changes its codec midway, while FFmpeg names one for the whole track."""

    def __init__(self, stream: av.AudioStream) -> None:
        self.context, self.switched = stream.cctx, False
        self._codecs = _SYNC_WORDS if stream.container.format.name == "mpegts" else {}

    def decode(self, packet: av.Packet | None) -> list[av.AudioFrame]:
        try:
            return self.context.decode(packet)
        except av.FFmpegError:
            if packet is None or not (codec := self._codecs.get(bytes(packet)[:2].hex())):
                raise
        other = cast(av.AudioCodecContext, av.CodecContext.create(codec, "r"))
        frames = other.decode(packet)
        self.switched |= other.name != self.context.name
        self.context = other
        return frames


class CopiedSound:
    def __init__(self, source: av.AudioStream, output: OutputContainer, origin: Fraction) -> None:
        self.stream = output.add_stream_from_template(source)
        self._origin = round(origin / source.time_base)
        self._least_step = math.ceil(Fraction(1, 1000) / source.time_base)  # on the output's clock too
        self._hides_lead_in = output.format.name in ("mp4", "mov")
        self._last: int | None = None
        self._duration = 0

    def carry(self, packet: av.Packet) -> Iterator[av.Packet]:
        packet = _as_played(packet)
        if packet.pts is None:
            stamp = 0 if self._last is None else self._last + self._duration
        else:
            stamp = packet.pts - self._origin
        # The input's edit list hides such a packet. Only a new edit list can hide it again.
        if packet.is_discard and (stamp >= 0 or not self._hides_lead_in):
            return
        if self._last is not None:
            stamp = max(stamp, self._last + min(self._least_step, self._duration or self._least_step))
        self._last, self._duration = stamp, packet.duration or 0
        packet.pts = packet.dts = stamp
        packet.stream = self.stream
        yield packet


class EncodedSound:
    """Fills `stream` without a break from the span's start: gaps become silence, and overlaps go."""

    def __init__(self, stream: av.AudioStream, origin: Fraction = Fraction(), span: Span = WHOLE) -> None:
        self.stream, self._encoder = stream, stream.cctx
        self.damaged = self.decoded = 0
        self._form = self._encoder.format or av.AudioFormat("fltp")
        self._zero = origin + Fraction(span.start)
        self._end = round(min(span.end - span.start, LATEST_TIME) * self._encoder.rate)
        self._decoder: SoundDecoder | None = None
        self._chain: FilterChain[av.AudioFrame] | None = None
        self._due = Fraction()  # when the next decoded sound plays if it follows on, in seconds
        self._written = 0  # samples
        self._silence_left = _MOST_SILENCE * self._encoder.rate

    def carry(self, packet: av.Packet) -> Iterator[av.Packet]:
        self._decoder = self._decoder or SoundDecoder(cast(av.AudioStream, packet.stream))
        yield from self._decode(self._decoder, _as_played(packet))

    def silence_until(self, time: Fraction) -> Iterator[av.Packet]:
        """`time` is in seconds from the span's start."""
        yield from self._flush()
        yield from self._silence(round(time * self._encoder.rate) - self._written)

    def finish(self) -> Iterator[av.Packet]:
        if self._decoder:
            yield from self._decode(self._decoder, None)
        yield from self._flush()
        yield from self.stream.encode(None)

    def _decode(self, decoder: SoundDecoder, packet: av.Packet | None) -> Iterator[av.Packet]:
        try:
            frames = decoder.decode(packet)
        except av.FFmpegError:
            self.damaged += 1
            return
        for frame in frames:
            self.decoded += 1
            is_timed = frame.pts is not None and frame.time_base
            time = (frame.pts or 0) * frame.time_base - self._zero if is_timed else self._due
            frame.time_base = Fraction(1, frame.sample_rate)
            if (
                not self._chain
                or abs(time - self._due) > SYNC_TOLERANCE
                or self._chain.source != describe(frame)
            ):
                yield from self._flush()
                self._chain, self._due = FilterChain(frame, self._steps()), time
            frame.pts = round(self._due * frame.sample_rate)
            self._due += Fraction(frame.samples, frame.sample_rate)
            yield from self._encode(self._chain.run(frame))

    def _steps(self) -> list[str]:
        rate = self._encoder.rate
        return [
            f"aresample={rate}",
            f"aformat={self._form.name}:{rate}:{self._encoder.layout.name}",
            f"atrim=start_pts={self._written}:end_pts={self._end}",
        ]

    def _flush(self) -> Iterator[av.Packet]:
        chain, self._chain = self._chain, None
        if chain:
            yield from self._encode(chain.run(None))

    def _encode(self, frames: Iterator[av.AudioFrame]) -> Iterator[av.Packet]:
        for frame in frames:
            gap = (frame.pts or 0) - self._written
            if gap > self._silence_left:
                self._written += gap
            elif gap > self._encoder.rate // 1000:  # less is the resampler's rounding
                self._silence_left -= gap
                yield from self._silence(gap)
            yield from self._append(frame)

    def _silence(self, samples: int) -> Iterator[av.Packet]:
        rate = self._encoder.rate
        for done in range(0, samples, rate):
            frame = av.AudioFrame(self._form, self._encoder.layout, min(samples - done, rate))
            frame.sample_rate = rate
            for plane in frame.planes:
                plane.update(bytes(plane.buffer_size))
            yield from self._append(frame)

    def _append(self, frame: av.AudioFrame) -> list[av.Packet]:
        frame.pts, frame.time_base = self._written, Fraction(1, self._encoder.rate)
        self._written += frame.samples
        return self.stream.encode(frame)


def _as_played(packet: av.Packet) -> av.Packet:
    """Where an edit list ends inside a packet of PCM, FFmpeg shortens its duration and not its data."""
    stream = cast(av.AudioStream, packet.stream)
    decoder = stream.cctx
    if not decoder.name.startswith("pcm_") or "mov" not in stream.container.format.name:
        return packet
    size = (packet.duration or 0) * (decoder.bit_rate or 0) // (8 * decoder.rate)
    if packet.is_discard or packet.time_base * decoder.rate != 1 or not 0 < size < packet.size:
        return packet
    played = av.Packet(size)
    played.update(bytes(packet)[:size])
    played.stream, played.time_base, played.is_keyframe = stream, packet.time_base, True
    played.pts, played.dts, played.duration = packet.pts, packet.dts, packet.duration
    return played
