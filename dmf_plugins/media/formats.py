"""The formats that we read and write, and each one's settings."""

from collections.abc import Mapping
from dataclasses import dataclass, field
from pathlib import Path
from typing import TypeVar

from dmf_core import DmfError
from dmf_core.interfaces import CodecName, Quality

_Format = TypeVar("_Format")


@dataclass(frozen=True)
class VideoCodec:
    name: str  # FFmpeg's
    title: str
    encoder: str
    muxers: tuple[str, ...]  # those that hold it, the most usual first
    pix_fmts: tuple[str, ...]  # none stands for all that the encoder takes
    options: Mapping[str, str] = field(default_factory=dict)
    crf: Mapping[Quality, int] = field(default_factory=dict)
    whole_chroma: bool = False  # the size must be a whole number of chroma samples
    limited: bool = False  # it has no flag for the full range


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
    "h264",
    "H.264",
    "libx264",
    ("mp4", "mov", "matroska"),
    ("yuv420p",),
    {"preset": "veryfast", "x264-params": "stitchable=1"},
    {"low": 28, "medium": 23, "high": 18, "best": 12},
    whole_chroma=True,
)
# A job resumes at an I-frame, so no frame may refer across one.
HEVC = VideoCodec(
    "hevc",
    "HEVC",
    "libx265",
    H264.muxers,
    ("yuv420p", "yuv420p10le"),
    {"preset": "veryfast", "x265-params": "open-gop=0:info=0:log-level=none"},
    H264.crf,
    whole_chroma=True,
)
VP9 = VideoCodec(
    "vp9",
    "VP9",
    "libvpx-vp9",
    ("webm", "matroska", "mp4"),
    ("yuv420p", "yuva420p"),
    {"deadline": "realtime", "cpu-used": "7", "row-mt": "1", "g": "250"},
    {"low": 40, "medium": 30, "high": 18, "best": 8},
)
# VP8 takes its bit rate as a ceiling, and its alpha rules out hidden reference frames.
VP8 = VideoCodec(
    "vp8",
    "VP8",
    "libvpx",
    ("webm", "matroska"),
    ("yuva420p",),
    {"cpu-used": "4", "auto-alt-ref": "0", "b": "100M", "g": "250"},
    {"low": 30, "medium": 18, "high": 10, "best": 4},
)
PRORES = VideoCodec("prores", "ProRes", "prores_aw", ("mov", "matroska"), (), whole_chroma=True, limited=True)
DNXHR = VideoCodec("dnxhd", "DNxHR", "dnxhd", ("mov",), (), whole_chroma=True, limited=True)
FFV1 = VideoCodec("ffv1", "FFV1", "ffv1", ("matroska",), (), {"level": "3", "g": "1"})
QTRLE = VideoCodec("qtrle", "QuickTime Animation", "qtrle", ("mov",), ("rgb24", "argb"))
PNG = VideoCodec(
    "png", "PNG", "png", ("mov",), ("rgb24", "rgba", "rgb48be", "rgba64be"), {"compression_level": "3"}
)
# A GIF frame depends on all before it, so frames wait as paletted PNGs until the file is assembled.
PALETTED = VideoCodec("gif", "GIF", "png", ("gif",), ("pal8",), {"compression_level": "1"})

CODECS: Mapping[CodecName, VideoCodec] = {
    "h264": H264,
    "hevc": HEVC,
    "vp9": VP9,
    "prores": PRORES,
    "ffv1": FFV1,
}
STILLS = "stills"  # stands for the codec of a sequence
# What an input's codec comes back as by default: the first always, the second if it has alpha.
EDITING_CODECS = {
    **{codec.name: codec for codec in (PRORES, DNXHR, FFV1, QTRLE, PNG)},
    **dict.fromkeys(("cfhd", "apv", "v210"), PRORES),
    **dict.fromkeys(("huffyuv", "ffvhuff", "utvideo", "magicyuv", STILLS), FFV1),
}
ALPHA_CODECS = {codec.name: codec for codec in (VP9, VP8, PALETTED)}

_FAST_START = {"movflags": "+faststart"}
_MOV_FLAGS = {"movflags": "+faststart+write_colr"}  # or one missing colour tag would cost the other two
_PHONE_SOUND = ("aac", "mp3")  # MP4 holds more, but browsers and phones then play it silent
_PCM = ("pcm_s16le", "pcm_s24le", "pcm_s32le", "pcm_f32le", "pcm_s16be", "pcm_s24be", "pcm_s32be")
_EDITING_SOUND = (*_PHONE_SOUND, "alac", "ac3", "eac3", *_PCM)
_WEB_SOUND = ("opus", "vorbis")
_MATROSKA_SOUND = (*_EDITING_SOUND, *_WEB_SOUND, "flac", "mp2", "dts", "truehd")
_MATROSKA_SUBTITLES = ("subrip", "ass", "webvtt", "dvd_subtitle", "dvb_subtitle", "hdmv_pgs_subtitle")
_MP4 = VideoFormat("mp4", H264, _FAST_START, "aac", _PHONE_SOUND, "mov_text", ("mov_text",))

VIDEO_OUTPUTS = {
    ".mp4": _MP4,
    ".m4v": _MP4,
    ".mov": VideoFormat("mov", H264, _MOV_FLAGS, "aac", _EDITING_SOUND, "mov_text", ("mov_text",)),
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
