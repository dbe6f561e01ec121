"""The formats that we read and write, and each one's settings."""

from collections.abc import Mapping
from dataclasses import dataclass, field
from pathlib import Path
from typing import Literal, TypeVar

from dmf_core.errors import DmfError

Quality = Literal["low", "medium", "high", "best"]
_Format = TypeVar("_Format")


@dataclass(frozen=True)
class VideoCodec:
    encoder: str
    options: Mapping[str, str]
    crf: Mapping[Quality, int] = field(default_factory=dict)
    even_size: bool = False
    reorder_depth: int = 0  # how many frames may be stored ahead of their turn


@dataclass(frozen=True)
class VideoFormat:
    muxer: str
    codec: VideoCodec
    options: Mapping[str, str] = field(default_factory=dict)
    sound_encoder: str | None = None
    copied_sound: tuple[str, ...] = ()
    subtitle_encoder: str | None = None
    copied_subtitles: tuple[str, ...] = ()


# "stitchable" keeps the stream headers equal between the runs of a resumed job.
H264 = VideoCodec(
    "libx264",
    {"preset": "veryfast", "x264-params": "stitchable=1"},
    {"low": 28, "medium": 23, "high": 18, "best": 12},
    even_size=True,
    reorder_depth=2,
)
VP9 = VideoCodec(
    "libvpx-vp9",
    {"deadline": "realtime", "cpu-used": "7", "row-mt": "1", "g": "250"},
    {"low": 40, "medium": 30, "high": 18, "best": 8},
)
# A GIF frame depends on all before it, so frames wait as paletted PNGs until the file is assembled.
PALETTED = VideoCodec("png", {"compression_level": "1"})

_FAST_START = {"movflags": "+faststart"}
_PHONE_SOUND = ("aac", "mp3")  # MP4 holds more, but browsers and phones then play it silent
_EDITING_SOUND = (*_PHONE_SOUND, "alac", "ac3", "eac3", "pcm_s16le", "pcm_s24le", "pcm_s16be", "pcm_s24be")
_WEB_SOUND = ("opus", "vorbis")
_MATROSKA_SOUND = (*_EDITING_SOUND, *_WEB_SOUND, "flac", "mp2", "dts", "truehd", "pcm_s32le", "pcm_f32le")
_MATROSKA_SUBTITLES = ("subrip", "ass", "webvtt", "dvd_subtitle", "dvb_subtitle", "hdmv_pgs_subtitle")
_MP4 = VideoFormat("mp4", H264, _FAST_START, "aac", _PHONE_SOUND, "mov_text", ("mov_text",))

VIDEO_OUTPUTS = {
    ".mp4": _MP4,
    ".m4v": _MP4,
    ".mov": VideoFormat("mov", H264, _FAST_START, "aac", _EDITING_SOUND, "mov_text", ("mov_text",)),
    ".mkv": VideoFormat("matroska", H264, {}, "aac", _MATROSKA_SOUND, "ass", _MATROSKA_SUBTITLES),
    ".webm": VideoFormat("webm", VP9, {}, "libopus", _WEB_SOUND, "webvtt", ("webvtt",)),
    ".gif": VideoFormat("gif", PALETTED),
}

VIDEO_SUFFIXES = frozenset(
    {*VIDEO_OUTPUTS, ".3g2", ".3gp", ".asf", ".avi", ".dv", ".flv", ".m2ts", ".mpeg", ".mpg"}
    | {".mts", ".mxf", ".ogv", ".ts", ".vob", ".wmv", ".y4m"}
)


def format_for(output: Path, formats: Mapping[str, _Format], kind: str) -> _Format:
    suffix = output.suffix.lower()
    if suffix not in formats:
        raise DmfError(f"Cannot write a {kind} to {output}: end its name with one of {' '.join(formats)}")
    return formats[suffix]
