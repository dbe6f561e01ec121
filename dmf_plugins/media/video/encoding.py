"""Choosing the codec and pixel format of a result, and naming what they lose."""

from dataclasses import dataclass, replace
from pathlib import Path

import av

from dmf_core import DmfError
from dmf_core.interfaces import CodecName, Quality
from dmf_plugins.media.demuxing import has_alpha_mode, open_video, picture_stream
from dmf_plugins.media.formats import (
    ALPHA_CODECS,
    CODECS,
    DNXHR,
    EDITING_CODECS,
    FFV1,
    PALETTED,
    PRORES,
    STILLS,
    VIDEO_OUTPUTS,
    VP9,
    VideoCodec,
    VideoFormat,
)
from dmf_plugins.media.video.pixel_format import PixelFormat
from dmf_plugins.media.video.reader import VideoSource

_PRORES_PROFILES = ("Proxy", "LT", "Standard", "HQ", "4444", "XQ")  # in the order of their numbers
_STAND_INS = {"mov": PRORES, "matroska": FFV1}  # for a muxer that can't hold the input's codec
_PRORES_STEPS = {"low": 8, "medium": 4, "high": 1, "best": 1}
_LAMBDA = 118  # FFmpeg's unit of quality for one step
OVERLAY_FORMATS = {"prores": "yuva444p10le", "ffv1": "yuva444p10le", "vp9": "yuva420p"}


@dataclass(frozen=True)
class Encoding:
    codec: VideoCodec
    pix_fmt: str
    options: dict[str, str]
    notes: list[str]

    @property
    def pixels(self) -> PixelFormat:
        return replace(_pixels(self.pix_fmt), limited=self.codec.limited)


def choose_encoding(
    source: VideoSource, target: VideoFormat, name: CodecName | None, quality: Quality
) -> Encoding:
    """Without a `name`, an editing format or video with alpha stays what it is, as far as `target` allows."""
    stored = source.stored_pixels
    own = _own_codec(source.codec, stored.alpha)
    codec = _named_codec(name, target) if name else _default_codec(own, target)
    _check_encoder(codec)
    holds_alpha = not (codec is VP9 and target.muxer == "mp4")  # it lies beside the frame, in Matroska alone
    pix_fmt = _closest_format(codec, replace(stored, alpha=stored.alpha and holds_alpha))
    pixels = _pixels(pix_fmt)
    options = {**codec.options, **_profile(codec, pixels, source.profile if codec is own else None)}
    notes = []
    if codec.crf:
        options["crf"] = str(codec.crf[quality])
    elif quality != "high":
        notes.append(f"--quality {quality} has no effect on {codec.title}")
    if own and not name and source.codec not in (codec.name, STILLS):
        notes.append(f"the codec {source.codec} became {codec.title}")
    elif codec is DNXHR and source.profile == "DNXHD":
        notes.append("DNxHD became DNxHR")
    if pixels.depth < stored.depth:
        notes.append(f"{stored.depth} bits became {pixels.depth}")
    if pixels.is_coarser_than(stored):
        notes.append(f"{stored.chroma_name} colour became {pixels.chroma_name}")
    if codec is PALETTED and stored.alpha and source.codec != "gif":
        notes.append("GIF shows each pixel as opaque or clear, with nothing between")
    return Encoding(codec, pix_fmt, options, notes)


def overlay_encoding(
    source: VideoSource, target: VideoFormat, name: CodecName | None, quality: Quality
) -> Encoding:
    codec = _named_codec(name, target) if name else _STAND_INS.get(target.muxer, target.codec)
    if codec.name not in OVERLAY_FORMATS or target.muxer == "mp4":
        raise DmfError(
            "An overlay needs alpha: write .mov (ProRes), .webm (VP9), .mkv (FFV1) or frames such as %04d.png"
        )
    pix_fmt, options = OVERLAY_FORMATS[codec.name], dict(codec.options)
    if codec is PRORES:  # this encoder can be held to a fine step, whatever the bit rate
        codec = replace(codec, encoder="prores_ks")
        options |= {"profile": "4444", "global_quality": str(_LAMBDA * _PRORES_STEPS[quality])}
    elif codec is VP9:  # a loss in the alpha would show as a loss in the footage
        options |= {"lossless": "1"} if quality in ("high", "best") else {"crf": str(codec.crf[quality])}
    _check_encoder(codec)
    is_coarser = _pixels(pix_fmt).is_coarser_than(source.stored_pixels)
    return Encoding(
        codec, pix_fmt, options, [f"{source.stored_pixels.chroma_name} colour became 4:2:0"] * is_coarser
    )


def default_video_suffix(source: Path, codec: CodecName | None = None) -> str:
    """The source's own suffix, unless that can't hold `codec` or, without one, what the source has."""
    wanted = CODECS[codec] if codec else _peek(source)
    same = VIDEO_OUTPUTS.get(source.suffix.lower())
    if same and (wanted is None or same.muxer in wanted.muxers):
        return source.suffix
    return ".mp4" if wanted is None else usual_suffix(wanted)


def usual_suffix(codec: VideoCodec) -> str:
    return next(suffix for suffix, output in VIDEO_OUTPUTS.items() if output.muxer == codec.muxers[0])


def _check_encoder(codec: VideoCodec) -> None:
    if codec.encoder not in av.codecs_available:
        raise DmfError(f"This build of PyAV lacks the {codec.encoder} encoder; install PyAV's own wheel")


def _peek(source: Path) -> VideoCodec | None:
    """`_own_codec` from the header alone. What is wrong with the file is left for its job to say."""
    try:
        with open_video(source) as container:
            stream = picture_stream(container, source)
            name, stored = stream.cctx.codec.canonical_name, stream.cctx.format
            alpha = stored is not None and PixelFormat.of(stored).alpha and not stored.has_palette
            return _own_codec(name, alpha or (has_alpha_mode(stream) and name in ALPHA_CODECS))
    except DmfError:
        return None


def _own_codec(name: str, alpha: bool) -> VideoCodec | None:
    """The codec that keeps what the source has, or None for ordinary video."""
    return EDITING_CODECS.get(name) or (ALPHA_CODECS.get(name, PRORES) if alpha else None)


def _default_codec(own: VideoCodec | None, target: VideoFormat) -> VideoCodec:
    if own is None:
        return target.codec
    return own if target.muxer in own.muxers else _STAND_INS.get(target.muxer, target.codec)


def _named_codec(name: CodecName, target: VideoFormat) -> VideoCodec:
    if target.muxer not in CODECS[name].muxers:
        held = [other for other, codec in CODECS.items() if target.muxer in codec.muxers]
        homes = [suffix for suffix, output in VIDEO_OUTPUTS.items() if output.muxer in CODECS[name].muxers]
        suffix = next(suffix for suffix, output in VIDEO_OUTPUTS.items() if output is target)
        raise DmfError(
            f"A {suffix} file cannot hold {name}: it takes {', '.join(held) or 'no --codec'}. "
            f"For {name}, end the output's name with {' or '.join(homes)}"
        )
    return CODECS[name]


def _closest_format(codec: VideoCodec, stored: PixelFormat) -> str:
    """The smallest of the formats that lose least."""

    def distance(name: str) -> tuple[int, ...]:
        offer = _pixels(name)
        lost = (max(stored.depth - offer.depth, 0), offer.is_coarser_than(stored), offer.rgb != stored.rgb)
        return offer.alpha != stored.alpha, *lost, offer.depth, -offer.chroma[0] * offer.chroma[1]

    offered = av.Codec(codec.encoder, "w").video_formats or ()
    return min(codec.pix_fmts or [f.name for f in offered if len(f.components) >= 3], key=distance)


def _profile(codec: VideoCodec, pixels: PixelFormat, own: str | None) -> dict[str, str]:
    """The source's own profile where it fits the pixels."""
    full_chroma = pixels.chroma == (1, 1)
    if codec is PRORES:
        fitting, usual = (_PRORES_PROFILES[4:], "4444") if full_chroma else (_PRORES_PROFILES[:4], "HQ")
        return {"profile": str(_PRORES_PROFILES.index(own if own in fitting else usual))}
    if codec is DNXHR:
        eight_bit = {"DNXHR LB": "lb", "DNXHR SQ": "sq"}.get(own or "", "hq")
        return {"profile": f"dnxhr_{'444' if full_chroma else 'hqx' if pixels.depth > 8 else eight_bit}"}
    return {}


def _pixels(pix_fmt: str) -> PixelFormat:
    return PixelFormat.of(av.VideoFormat(pix_fmt))
