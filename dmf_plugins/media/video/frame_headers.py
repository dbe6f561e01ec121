"""The fields of DNxHR's and ProRes's frame headers that FFmpeg neglects."""

import av

from dmf_plugins.media.colour import BT2020, Colour

_DNXHR_ALPHA_AT, _ALPHA_BIT = 0x07, 1
_DNXHR_MATRIX_AT, _BT2020_BIT = 0x2C, 2
_PRORES_COLOUR = slice(22, 25)


def has_dnxhr_alpha(packet: av.Packet) -> bool:
    """The decoder skips it, and so would show what it hides."""
    return packet.size > _DNXHR_ALPHA_AT and bool(memoryview(packet)[_DNXHR_ALPHA_AT] & _ALPHA_BIT)


def mark_colour(packet: av.Packet, codec: str, colour: Colour) -> None:
    """Decoders trust these over the container. DNxHR's encoder says BT.709, and ProRes's drops most tags."""
    if codec == "dnxhd" and colour.matrix == BT2020:
        memoryview(packet)[_DNXHR_MATRIX_AT] |= _BT2020_BIT
    elif codec == "prores":
        memoryview(packet)[_PRORES_COLOUR] = bytes((colour.primaries, colour.transfer, colour.tagged_matrix))
