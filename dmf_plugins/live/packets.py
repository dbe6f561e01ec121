"""Reading a device's or a stream's packets, on a clock that never jumps."""

import time
from collections import deque
from collections.abc import Generator, Iterator, Sequence
from fractions import Fraction

import av
from av.container import InputContainer
from av.stream import Stream

from dmf_core import DmfError
from dmf_plugins.live.addresses import explained_discreetly
from dmf_plugins.live.clocks import SampleClock, Splicer
from dmf_plugins.media.timeline import TICK

_MOST_WAITING = 1000  # packets; a segment of ten seconds has fewer in a track


class PacketReader:
    """Picture packets come stamped in ticks, and sound packets on their track's own clock."""

    def __init__(
        self, name: str, container: InputContainer, tracks: Sequence[Stream], on_arrival: bool
    ) -> None:
        self._name, self._container, self._tracks, self._on_arrival = name, container, tracks, on_arrival
        self._has_end = not on_arrival and (container.duration or 0) > 0
        self.comes_early = self._has_end or container.format.name == "hls"  # as fast as we can download it
        self._splicer, self._samples = Splicer(), SampleClock()
        self.packets = _interleaved(self._read(), tracks) if self.comes_early else self._read()

    def close(self) -> None:
        self.packets.close()
        self._container.close()

    def _read(self) -> Generator[av.Packet, None, None]:
        with explained_discreetly(f"Lost {self._name}"):
            for packet in self._demuxed():
                if packet.size:
                    self._stamp(packet)
                    yield packet
        if not self._has_end:  # a sender that hangs up looks just like a line that drops
            raise DmfError(f"Lost {self._name}: it ended or was cut off.")

    def _demuxed(self) -> Iterator[av.Packet]:
        while True:
            try:
                yield from self._container.demux(*self._tracks)
                return
            except av.BlockingIOError:  # how macOS says that the next frame is not there yet
                time.sleep(0.002)

    def _stamp(self, packet: av.Packet) -> None:
        clock, is_sound = packet.time_base * 1, isinstance(packet.stream, av.AudioStream)
        if self._on_arrival and is_sound:
            length = float((packet.duration or 0) * clock)
            shown = decoded = Fraction(self._samples.start_of(length, time.monotonic()))
        elif self._on_arrival or (packet.pts is None and not is_sound):
            shown = decoded = Fraction(time.monotonic())
        elif packet.pts is not None:
            decoded = (packet.pts if packet.dts is None else packet.dts) * clock
            shift = self._splicer.shift(packet.stream_index, decoded)
            shown, decoded = packet.pts * clock + shift, decoded + shift
        else:
            return
        packet.time_base = clock = clock if is_sound else TICK
        packet.pts, packet.dts = round(shown / clock), round(decoded / clock)


def _interleaved(packets: Iterator[av.Packet], tracks: Sequence[Stream]) -> Generator[av.Packet, None, None]:
    """In order of time. A segment or a file may hold seconds of picture before the sound for them."""
    queues: dict[int, deque[av.Packet]] = {track.index: deque() for track in tracks}

    def earliest() -> av.Packet:
        return min(filter(None, queues.values()), key=lambda q: (q[0].dts or 0) * q[0].time_base).popleft()

    for packet in packets:
        queues[packet.stream_index].append(packet)
        while all(queues.values()) or len(queues[packet.stream_index]) > _MOST_WAITING:
            yield earliest()
    while any(queues.values()):
        yield earliest()
