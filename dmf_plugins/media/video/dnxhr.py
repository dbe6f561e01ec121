"""The two fields of a DNxHR frame's header that FFmpeg neglects."""

import av

_ALPHA_AT, _ALPHA_BIT = 0x07, 1
_MATRIX_AT, _BT2020_BIT = 0x2C, 2


def has_alpha(packet: av.Packet) -> bool:
    """The decoder skips it, and so would show what it hides."""
    return packet.size > _ALPHA_AT and bool(memoryview(packet)[_ALPHA_AT] & _ALPHA_BIT)


def mark_bt2020(packet: av.Packet) -> None:
    """The encoder always says BT.709, and decoders trust that over the container."""
    memoryview(packet)[_MATRIX_AT] |= _BT2020_BIT
