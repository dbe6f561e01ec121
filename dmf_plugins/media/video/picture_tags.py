"""What a file says about its picture besides the pixels: timecode, 3D and HDR metadata."""

import math
import re
from dataclasses import dataclass
from fractions import Fraction

import av
from av.container import InputContainer

_TIMECODE = re.compile(r"(\d{1,2}):(\d\d):(\d\d)([:;.])(\d{1,3})", re.ASCII)
_HDR_METADATA = {"MASTERING_DISPLAY_METADATA", "CONTENT_LIGHT_LEVEL", "DYNAMIC_HDR_PLUS", "DOVI_METADATA"}
_NOT_STEREO = bytes(4)  # the type with which the side data begins


@dataclass(frozen=True)
class PictureTags:
    timecode: str | None = None
    stereo: bool = False
    stereo_mode: str | None = None  # Matroska's name for the layout
    spherical: bool = False
    hdr_metadata: bool = False

    @classmethod
    def of(cls, container: InputContainer, stream: av.VideoStream, first: av.VideoFrame) -> "PictureTags":
        holders = (container.metadata, *(data.metadata for data in container.streams.data), stream.metadata)
        tags = {key.lower(): value for metadata in holders for key, value in metadata.items()}
        side_data = stream.cctx.coded_side_data
        layout = side_data.get("stereo_3d") or bytes(first.side_data.get("STEREO3D") or _NOT_STEREO)
        return cls(
            tags.get("timecode"),
            not layout.startswith(_NOT_STEREO),
            stream.metadata.get("stereo_mode"),
            "spherical" in side_data,
            any(kind.name in _HDR_METADATA for kind in first.side_data),
        )


def shifted_timecode(timecode: str, seconds: float, rate: Fraction) -> str | None:
    """The SMPTE timecode of the first frame from `seconds` on, or None if it does not suit the rate."""
    parts, fps = _TIMECODE.fullmatch(timecode), round(rate)
    if not parts:
        return None
    hour, minute, second, frame = map(int, parts.group(1, 2, 3, 5))
    drops = parts[4] != ":"
    if frame >= fps or (drops and fps % 30):
        return None
    skipped = drops * fps // 15  # numbers left out at the start of each minute but every tenth
    minutes = 60 * hour + minute
    count = (60 * minutes + second) * fps + frame - skipped * (minutes - minutes // 10)
    count += math.ceil((seconds - 0.001) * rate) if seconds > 0.001 else 0
    tens, rest = divmod(count, 600 * fps - 9 * skipped)
    count += skipped * (9 * tens + max(rest - skipped, 0) // (60 * fps - skipped))
    total, frame = divmod(count, fps)
    return f"{total // 3600 % 24:02}:{total // 60 % 60:02}:{total % 60:02}{';' if drops else ':'}{frame:02}"
