"""A broadcast's sound. It is copied if it has the right form, since an encoder delays the picture."""

from collections.abc import Iterator
from fractions import Fraction

import av

from dmf_plugins.media.tracks.sound import EncodedSound

RATE, PACKET_SAMPLES = 48000, 1024
_LC_48K_STEREO = b"\x11\x90"  # how AAC's configuration starts


def is_copied(source: av.AudioStream | None) -> bool:
    """AAC with one header for the whole stream, as FLV and MP4 have; in MPEG-TS any packet may change it."""
    return bool(source and source.cctx.name == "aac" and (source.cctx.extradata or b"")[:2] == _LC_48K_STEREO)


class BroadcastSound:
    """Copies for as long as it can. From the first packet that cannot be copied on, it encodes."""

    def __init__(self, stream: av.AudioStream, source: av.AudioStream | None, origin: Fraction) -> None:
        self._stream, self._origin, self._encoded = stream, origin, EncodedSound(stream, origin)
        self.copies, self._copied, self._end = is_copied(source), 0, 0

    @property
    def heard(self) -> int:
        """It grows with each packet that held sound."""
        return self._copied + self._encoded.decoded

    def carry(self, packet: av.Packet) -> Iterator[av.Packet]:
        self.copies &= packet.pts is not None and not packet.has_sidedata("new_extradata")
        if not self.copies:
            yield from self._in_order(self._encoded.carry(packet))
        elif not packet.is_discard:
            copy = av.Packet(bytes(packet))
            copy.stream, copy.time_base, copy.is_keyframe = self._stream, Fraction(1, RATE), True
            copy.pts = copy.dts = round(((packet.pts or 0) * packet.time_base - self._origin) * RATE)
            copy.duration, self._copied = PACKET_SAMPLES, self._copied + 1
            yield from self._in_order(iter([copy]))

    def silence_until(self, time: Fraction) -> Iterator[av.Packet]:
        return self._in_order(self._encoded.silence_until(time))

    def _in_order(self, packets: Iterator[av.Packet]) -> Iterator[av.Packet]:
        """Leaves out what overlaps the sound so far, and a lead-in, which FLV refuses."""
        for packet in packets:
            if (start := round((packet.pts or 0) * packet.time_base * RATE)) >= self._end:
                self._end = start + PACKET_SAMPLES // 2
                yield packet
