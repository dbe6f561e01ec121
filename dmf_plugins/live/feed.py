"""A camera or a stream. One thread does nothing but read it, so that no backlog can hide in a socket."""

import time
from collections.abc import Iterator
from fractions import Fraction
from functools import partial

import av
from av.codec.context import ThreadType
from av.container import InputContainer

from dmf_core import DmfError
from dmf_plugins.live.clocks import Pace
from dmf_plugins.live.interfaces import Outgoing
from dmf_plugins.live.packets import PacketReader
from dmf_plugins.live.threads import Crew, Handover
from dmf_plugins.media.demuxing import decodable_sound
from dmf_plugins.media.timeline import MILLISECOND, TICK, USUAL_RATE, to_ticks
from dmf_plugins.media.video.decoding import Decoder
from dmf_plugins.media.video.frame import VideoFrame
from dmf_plugins.media.video.normalizing import Normalizer

_FASTEST_RATE = 240
# With more packets than the first waiting, the decoder skips to an I-frame; with the second, anywhere.
_BEHIND, _HOPELESS = 3, 600
_LONGEST_CATCHING_UP = 2  # seconds


class Feed:
    """Making one waits for the first picture. With `on_arrival`, the sender's timestamps are ignored."""

    origin = Fraction()

    def __init__(
        self,
        name: str,
        container: InputContainer,
        timeout: float,
        on_arrival: bool,
        microphone: InputContainer | None = None,
    ) -> None:
        self.name, self._timeout = name, timeout
        if not (pictures := [track for track in container.streams.video if track.cctx]):
            raise DmfError(f"There is no picture that can be decoded in {name}")
        self._video = pictures[0]
        self._decoder = Decoder(self._video, name)
        self._video.cctx.thread_type = ThreadType.SLICE  # frame threads would each hold a frame back
        rates = (self._video.guessed_rate, self._video.average_rate)
        self.rate = next((rate * 1 for rate in rates if rate and 1 <= rate <= _FASTEST_RATE), USUAL_RATE)
        self.sound = next(iter(decodable_sound(microphone or container)), None)
        self.sound_tracks = len((microphone or container).streams.audio)
        wanted = [self._video, *([self.sound] if self.sound and not microphone else [])]
        self._readers = [PacketReader(name, container, wanted, on_arrival)]
        if microphone and self.sound:
            self._readers.append(PacketReader("the microphone", microphone, [self.sound], on_arrival))
        self._backlog: Handover[av.Packet] | None = None
        self._left_out: int | None = None  # packets skipped in catching up; None until that is done
        self.picture = Normalizer(self._video, self._first_image())

    @property
    def skipped(self) -> int:
        return 0 if self._backlog is None else self._backlog.dropped - (self._left_out or 0)

    def play(self, crew: Crew, frames: Handover[VideoFrame], sound: Outgoing) -> None:
        self._backlog = backlog = Handover[av.Packet](crew.stopping)

        def read(reader: PacketReader) -> None:
            pace = Pace(crew.stopping)
            for packet in reader.packets:
                if crew.stopping.is_set():
                    return
                if packet.stream is self.sound:
                    sound.put(packet)
                elif not reader.comes_early or pace.wait_for(float((packet.dts or 0) * TICK)):
                    skips = len(backlog) > (_BEHIND if packet.is_keyframe else _HOPELESS)
                    backlog.put(packet, replacing=av.Packet if skips else None)
            backlog.close()

        def decode() -> None:
            for image in self.picture.run(self._current_images(backlog)):
                ticks = to_ticks((image.pts or 0) * (image.time_base or TICK))
                frames.put(self.picture.frame(image, ticks, to_ticks(1 / self.rate)), replacing=VideoFrame)
            frames.close()

        for reader in self._readers:
            crew.start(partial(read, reader))
        crew.start(decode)

    def close(self) -> None:
        for reader in self._readers:
            reader.close()

    def _first_image(self) -> av.VideoFrame:
        deadline = time.monotonic() + self._timeout
        for packet in self._readers[0].packets:
            if packet.stream is self._video and (images := self._decoded(packet)):
                return images[0]
            if time.monotonic() > deadline:
                break
        raise self._silence()

    def _current_images(self, backlog: Handover[av.Packet]) -> Iterator[av.VideoFrame]:
        """Leaves out what piled up while we were connecting, which would put viewers behind for good."""
        began = idle_since = time.monotonic()
        latest = None
        try:
            for packet in backlog.taken(self._timeout):
                now = time.monotonic()
                waited = latest is not None and now - idle_since > 0.25 / self.rate
                if self._left_out is None and (waited or now - began > _LONGEST_CATCHING_UP):
                    self._left_out = backlog.dropped
                for image in self._decoded(packet):
                    ticks = image.pts or 0
                    latest = ticks if latest is None else max(ticks, latest + MILLISECOND)
                    image.pts, image.time_base = latest, TICK
                    if self._left_out is not None:
                        yield image
                idle_since = time.monotonic()
        except TimeoutError:
            raise self._silence() from None

    def _decoded(self, packet: av.Packet) -> list[av.VideoFrame]:
        try:
            return self._decoder.decode(packet)
        except av.FFmpegError:  # after joining midway or losing a packet, until the next I-frame
            return []

    def _silence(self) -> DmfError:
        return DmfError(f"No picture came from {self.name} for {self._timeout:g} s")
