"""Closing the jumps of a broadcast clock, where recordings were joined end to end."""

from collections import deque
from collections.abc import Iterator
from fractions import Fraction

import av

_BACKWARDS, _FORWARDS = Fraction(-1, 10), 10  # seconds; a step of the picture beyond these is a new clock
_JITTER = Fraction(1, 25)
_STAMP_GAP = Fraction(7, 10)  # MPEG's longest; after a change of codec, packets may have no duration
# A part's sound may be stored ahead of its first frame, which the parser then holds back too.
_FRAMES_AHEAD, _MOST_WAITING = 3, 1000


class Joins:
    """The picture runs on without a break, and the other tracks move by as much as it did.

    A part's sound is seldom as long as its picture, so tracks that each closed their own jump would drift.
    """

    def __init__(self, picture: int) -> None:
        self._picture = picture
        self._shifts: dict[int, Fraction] = {picture: Fraction()}
        self._expected: dict[int, Fraction] = {}  # each track's next decoding time, as stored

    def closed(self, packets: Iterator[av.Packet]) -> Iterator[av.Packet]:
        waiting: deque[tuple[int, av.Packet]] = deque()
        frames = 0
        for packet in packets:
            if packet.stream_index == self._picture:
                frames += 1
                yield self._moved(packet)
            else:
                waiting.append((frames + _FRAMES_AHEAD, packet))
            while waiting and (waiting[0][0] <= frames or len(waiting) > _MOST_WAITING):
                yield self._moved(waiting.popleft()[1])
        for _, packet in waiting:
            yield self._moved(packet)

    def _moved(self, packet: av.Packet) -> av.Packet:
        if packet.dts is None or packet.pts is None:
            return packet
        track, time = packet.stream_index, packet.dts * packet.time_base
        jump = time - self._expected.get(track, time)
        shift = self._shifts.get(track, self._shifts[self._picture])
        if track == self._picture:
            shift -= 0 if _BACKWARDS < jump < _FORWARDS else jump
        elif not -_JITTER <= jump <= (_JITTER if packet.duration else _STAMP_GAP):
            near_picture = abs(time - self._expected.get(self._picture, time)) < _FORWARDS
            shift = self._shifts[self._picture] if near_picture else shift - jump
        self._shifts[track], self._expected[track] = shift, time + (packet.duration or 0) * packet.time_base
        packet.pts += round(shift / packet.time_base)
        packet.dts += round(shift / packet.time_base)
        return packet
