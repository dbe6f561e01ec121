"""Sending H.264 and AAC to a stream's URL, in a form that both YouTube and Twitch ask for."""

from collections import deque
from collections.abc import Iterable
from contextlib import suppress
from fractions import Fraction

import av
from av.codec.context import ThreadType
from av.video.frame import PictureType

from dmf_core.interfaces import Sound
from dmf_plugins.live.addresses import Address, explained_discreetly, spare_options
from dmf_plugins.live.conversion import Converter
from dmf_plugins.live.interfaces import Source
from dmf_plugins.live.options import LiveOptions
from dmf_plugins.live.sound import PACKET_SAMPLES, RATE, BroadcastSound, is_copied
from dmf_plugins.media.timeline import TICK, to_ticks
from dmf_plugins.media.tracks.sound import add_lossy_stream
from dmf_plugins.media.video.frame import VideoFrame

MUXERS = {"rtmp": "flv", "rtmps": "flv", "tcp": "mpegts", "udp": "mpegts"}
_MUXING = {
    "flush_packets": "1",
    "max_interleave_delta": "100000",  # microseconds that the picture waits for late sound
    "flvflags": "no_duration_filesize",
    "pkt_size": "1316",  # seven MPEG-TS packets, which fit one UDP datagram
    "omit_video_pes_length": "0",  # or the receiver holds each frame until the next begins
}
_LARGEST, _FASTEST, _MOST_KBITS = (1920, 1080), 60, 6000  # Twitch's limits, which lie within YouTube's
_BITS_PER_PIXEL = 0.16  # 4.4 Mbit/s at 720p30
_SOUND_BITS = 128_000
_I_FRAME_TICKS = to_ticks(2)  # by time, since frames may be dropped
_ENCODER_DELAY = Fraction(3 * PACKET_SAMPLES, RATE)
_LATEST_SOUND = 1  # seconds without any, after which silence stands in for it
_EARLY_PACKETS = 500
_BUFFERED_SECONDS = 0.3  # in the encoder's rate control, and again in the socket


class Broadcast:
    def __init__(self, address: Address, options: LiveOptions, source: Source) -> None:
        self.name, self._source = address.name, source
        self.sound: Sound = (
            "absent" if not source.sound else "copied" if is_copied(source.sound) else "re-encoded"
        )
        self._converter = Converter(source.picture, options.sides or _LARGEST)
        self.size = width, height = self._converter.width, self._converter.height
        limit = Fraction(options.fps or _FASTEST)
        self.rate = min(source.rate, limit).limit_denominator(1001)
        wanted = max(round(_BITS_PER_PIXEL * width * height * self.rate / 1000), 500)
        kbits = options.bitrate or min(wanted, _MOST_KBITS)
        # Each frame gets an equal share of bits, so frames past the stated rate would raise the bit rate.
        self.fastest = float(min(limit, self.rate * (options.bitrate or _MOST_KBITS) / kbits))
        self._start: int | None = None  # the first frame's ticks
        self._next_i_frame = self._shown = self._heard = 0  # ticks from the start
        self._early: deque[av.Packet] = deque(maxlen=_EARLY_PACKETS)
        # A slow line must block us, so that frames are dropped, before seconds of them queue in the socket.
        buffering = {"send_buffer_size": str(max(round(kbits * 1000 / 8 * _BUFFERED_SECONDS), 2**16))}
        advice = "Check the URL and its stream key."
        with explained_discreetly(f"Cannot send to {self.name}", advice), spare_options():
            settings = address.protocol_options(options.timeout) | _MUXING | buffering
            self._container = av.open(address.url, "w", MUXERS[address.scheme], container_options=settings)
            self._video = self._add_picture(kbits * 1000)
            self._audio = add_lossy_stream(self._container, "aac", RATE, channels=2)
            self._audio.cctx.bit_rate = _SOUND_BITS
            self._container.start_encoding()
        self._sound: BroadcastSound | None = None

    def show(self, frame: VideoFrame) -> None:
        if self._start is None or self._sound is None:
            self._start = frame.ticks
            self._sound = BroadcastSound(
                self._audio, self._source.sound, self._source.origin + frame.ticks * TICK
            )
        image = self._converter.convert(frame)
        image.pts = self._shown = frame.ticks - self._start
        image.duration, image.pict_type = frame.duration, PictureType.NONE
        if self._shown >= self._next_i_frame:
            image.pict_type = PictureType.I
            self._next_i_frame = (self._shown // _I_FRAME_TICKS + 1) * _I_FRAME_TICKS
        with explained_discreetly(f"Cannot encode the picture for {self.name}"):
            self._send(self._video.encode(image))
        while self._early:
            self.play(self._early.popleft())
        # YouTube does not start, or stalls, without sound.
        if not self._source.sound:
            self._send(self._sound.silence_until(self._shown * TICK + _ENCODER_DELAY))
        elif self._shown - self._heard > to_ticks(_LATEST_SOUND):
            self._send(self._sound.silence_until(self._shown * TICK - _LATEST_SOUND))

    def play(self, packet: av.Packet) -> None:
        if self._sound is None:
            self._early.append(packet)
            return
        heard = self._sound.heard
        self._send(self._sound.carry(packet))
        if self._sound.heard > heard:
            self._heard = self._shown
        if self.sound == "copied" and not self._sound.copies:
            self.sound = "re-encoded"

    def close(self) -> None:
        with suppress(av.FFmpegError):  # a lost connection has been reported already
            self._container.close()

    def _send(self, packets: Iterable[av.Packet]) -> None:
        with explained_discreetly(f"Lost the connection to {self.name}"):
            for packet in packets:
                self._container.mux(packet)

    def _add_picture(self, bits: int) -> av.VideoStream:
        options = {"preset": "superfast", "tune": "zerolatency", "profile": "main", "forced-idr": "1"}
        options |= {"nal-hrd": "cbr", "maxrate": str(bits), "sc_threshold": "0"}
        options |= {"bufsize": str(round(bits * _BUFFERED_SECONDS))}
        stream = self._container.add_stream("libx264", self.rate, options, time_base=TICK)
        encoder = stream.cctx
        encoder.width, encoder.height = self.size
        encoder.pix_fmt, encoder.bit_rate = "yuv420p", bits
        encoder.time_base, encoder.thread_type = TICK, ThreadType.SLICE
        self._converter.colour.tag(encoder)
        return stream
