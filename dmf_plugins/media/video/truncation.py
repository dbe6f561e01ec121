"""Whether a file holds all that its own structure promises.

FFmpeg reads a cut file as a shorter one. Frame counts prove nothing, as edit lists hide frames.
"""

import os
from fractions import Fraction
from pathlib import Path
from typing import BinaryIO

import av
from av.container import InputContainer

_EBML_SEGMENT_AND_CLUSTER = (0x08538067, 0x0F43B675)  # without their length marks


def is_truncated(path: Path, container: InputContainer, last_time: Fraction) -> bool:
    """`container` has been read to its end; its last packet ended `last_time` seconds after its start."""
    size = path.stat().st_size
    with path.open("rb") as file:
        match container.format.name.split(",")[0]:
            case "mov":
                return any(e.pos + e.size > size for s in container.streams for e in s.index_entries)
            case "matroska":
                return _matroska_overruns(file, size)
            case "avi":
                return _riff_overruns(file, size)
            case "gif":
                file.seek(max(size - 64, 0))
                return b"\0;" not in file.read()
            case "flv" | "asf" | "mxf":
                return Fraction(container.duration or 0, av.time_base) > last_time + 1
    return False


def _riff_overruns(file: BinaryIO, size: int) -> bool:
    while (header := file.read(8)).startswith(b"RIFF"):
        length = int.from_bytes(header[4:], "little")
        if length != 0xFFFFFFFF and file.seek(length, os.SEEK_CUR) > size:  # all ones: written to a pipe
            return True
    return False


def _matroska_overruns(file: BinaryIO, size: int) -> bool:
    """Step over elements of known length, and into those that a live recorder left open."""
    while (name := _ebml_number(file)) and (length := _ebml_number(file)):
        value, width = length
        if name[0] in _EBML_SEGMENT_AND_CLUSTER and value == 2 ** (7 * width) - 1:
            continue
        if file.seek(min(value, size), os.SEEK_CUR) > size:
            return True
        if name[0] == _EBML_SEGMENT_AND_CLUSTER[0]:
            break
    return False


def _ebml_number(file: BinaryIO) -> tuple[int, int] | None:
    """The next number and its width in bytes, which its leading zeros give."""
    first = int.from_bytes(file.read(1))
    if not first:
        return None
    width = 9 - first.bit_length()
    rest = file.read(width - 1)
    return int.from_bytes(bytes([first & (0xFF >> width)]) + rest), width
