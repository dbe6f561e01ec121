"""Sending H.264 and AAC to a stream's URL."""

from collections import deque
from collections.abc import Iterable
from contextlib import suppress
from fractions import Fraction

import av
from av.codec.context import ThreadType
from av.video.frame import PictureType

from dmf_core.media.sound import CopiedSound, EncodedSound
from dmf_core.media.timeline import TICK, WHOLE, to_ticks
from dmf_core.media.tracks import Sound
from dmf_core.media.video_frame import VideoFrame
from dmf_plugins.live.addresses import Address, explained_discreetly
from dmf_plugins.live.conversion import Converter
from dmf_plugins.live.interfaces import Source
from dmf_plugins.live.options import LiveOptions

MUXERS = {"rtmp": "flv", "rtmps": "flv", "tcp": "mpegts", "udp": "mpegts"}
_MUXING = {
    "flush_packets": "1",
    "max_interleave_delta": "100000",  # microseconds that the picture waits for late sound
    "flvflags": "no_duration_filesize",
    "pkt_size": "1316",  # seven MPEG-TS packets, which fit one UDP datagram
    "omit_video_pes_length": "0",  # or the receiver holds each frame until the next begins
}
_BITS_PER_PIXEL = 0.16  # 4.4 Mbit/s at 720p30, about what streaming sites ask for
_KEY_FRAME_TICKS = to_ticks(2)  # by time, since frames may be dropped
_EARLY_PACKETS = 500
_BUFFERED_SECONDS = 0.3


class Broadcast:
    def __init__(self, address: Address, options: LiveOptions, source: Source) -> None:
        self.name, self._source = address.name, source
        self._converter = Converter(source.picture)
        self._start: int | None = None  # the first frame's ticks
        self._next_key = 0
        self._early: deque[av.Packet] = deque(maxlen=_EARLY_PACKETS)
        self._sound: CopiedSound | EncodedSound | None = None
        self.sound: Sound = "absent"
        pixels = self._converter.width * self._converter.height * source.rate
        bits = 1000 * (options.bitrate or max(round(_BITS_PER_PIXEL * pixels / 1000), 500))
        # A slow line must block us, so that frames are dropped, before seconds of them queue in the socket.
        buffering = {"send_buffer_size": str(max(round(bits / 8 * _BUFFERED_SECONDS), 2**16))}
        with explained_discreetly(f"Cannot send to {self.name}", "Check the URL and its stream key."):
            settings = address.protocol_options(options.timeout) | _MUXING | buffering
            self._container = av.open(address.url, "w", MUXERS[address.scheme], container_options=settings)
            self._video = self._add_picture(bits)
            if source.sound and source.sound.codec_context.codec.canonical_name == "aac":
                self._sound, self.sound = CopiedSound(source.sound, self._container, Fraction()), "copied"
            elif source.sound:
                self._sound = EncodedSound(source.sound, self._container, "aac", Fraction(), WHOLE)
                self.sound = "re-encoded"
            self._container.start_encoding()

    def show(self, frame: VideoFrame) -> None:
        if self._start is None:
            self._start = self._next_key = frame.ticks
        image = self._converter.convert(frame)
        image.pts, image.duration = frame.ticks - self._start, frame.duration
        image.pict_type = PictureType.NONE
        if frame.ticks >= self._next_key:
            image.pict_type, self._next_key = PictureType.I, frame.ticks + _KEY_FRAME_TICKS
        with explained_discreetly(f"Cannot encode the picture for {self.name}"):
            self._send(self._video.encode(image))
        while self._early:  # only now, since FLV refuses anything earlier than its first packet
            self.play(self._early.popleft())

    def play(self, packet: av.Packet) -> None:
        if self._sound is None:
            return
        if self._start is None:
            self._early.append(packet)
            return
        if packet.pts is not None:
            time = packet.pts * packet.time_base - self._source.origin - self._start * TICK
            if time < 0:
                return
            packet.pts = packet.dts = round(time / packet.time_base)
        self._send(made for made in self._sound.carry(packet) if (made.pts or 0) >= 0)  # without a lead-in

    def close(self) -> None:
        with suppress(av.FFmpegError):  # a lost connection has been reported already
            self._container.close()

    def _send(self, packets: Iterable[av.Packet]) -> None:
        with explained_discreetly(f"Lost the connection to {self.name}"):
            for packet in packets:
                self._container.mux(packet)

    def _add_picture(self, bits: int) -> av.VideoStream:
        width, height, rate = self._converter.width, self._converter.height, self._source.rate
        options = {"preset": "superfast", "tune": "zerolatency", "crf": "20", "forced-idr": "1"}
        options |= {"maxrate": str(bits), "bufsize": str(bits), "sc_threshold": "0"}
        stream = self._container.add_stream("libx264", rate, options, time_base=TICK)
        stream.width, stream.height, stream.pix_fmt, stream.bit_rate = width, height, "yuv420p", 0
        stream.codec_context.time_base, stream.thread_type = TICK, ThreadType.SLICE
        self._converter.colour.tag(stream.codec_context)
        return stream
