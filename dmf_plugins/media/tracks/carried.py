"""Everything in a video besides its picture: sound, subtitles, chapters, fonts and titles."""

from collections import Counter
from collections.abc import Iterator
from dataclasses import replace
from fractions import Fraction
from functools import cached_property
from typing import TYPE_CHECKING

import av
from av.container import InputContainer, OutputContainer
from av.stream import AttachmentStream, Discard, Stream
from av.subtitles.stream import SubtitleStream

from dmf_core import DmfError
from dmf_core.interfaces import Sound
from dmf_plugins.media.demuxing import Excerpt, is_still, open_video
from dmf_plugins.media.formats import VideoFormat
from dmf_plugins.media.timeline import MILLISECOND, Span, to_ticks
from dmf_plugins.media.tracks.sound import (
    CopiedSound,
    EncodedSound,
    add_lossless_stream,
    add_lossy_stream,
    is_lossless,
)
from dmf_plugins.media.tracks.sound_probe import probe_sound
from dmf_plugins.media.tracks.subtitles import Subtitles

if TYPE_CHECKING:
    from av.container.core import Chapter


_KEPT_TAGS = ("title", "language")  # all others go: place, device and date hide under many names
_FONT_SUFFIXES = (".ttf", ".otf", ".ttc")


class Tracks:
    """Adds to `output` a stream for each track of `container` that `target` can hold."""

    def __init__(
        self, source: Excerpt, container: InputContainer, output: OutputContainer, target: VideoFormat
    ) -> None:
        self._source, self._container, self._output, self._target = source, container, output, target
        self._tracks: dict[int, CopiedSound | EncodedSound | Subtitles] = {}
        self._notes: list[str] = []
        for sound in container.streams.audio:
            self._add(sound, self._sound_track(sound))
        self._encoded = [track for track in self._tracks.values() if isinstance(track, EncodedSound)]
        if self.sound == "dropped" and target.sound_encoder:
            raise DmfError(f"The sound of {source.path} uses a codec that cannot be decoded")
        for subtitles in container.streams.subtitles:
            self._add(subtitles, self._subtitle_track(subtitles))
        if sum(stream.type == "video" and not is_still(stream) for stream in container.streams) > 1:
            self._notes.append("only the main picture track was kept")
        fonts = [a for a in container.streams.attachments if target.muxer == "matroska" and _is_font(a)]
        for font in fonts:
            output.add_attachment(font.metadata["filename"], font.mimetype or "font/sfnt", font.data)
        left_out = Counter(_extra_kind(stream) for stream in container.streams if stream not in fonts)
        if target.muxer == "gif":
            left_out["chapter"] = len(container.chapters())
        else:
            output.metadata.update(_kept_tags(container.metadata))
            output.set_chapters(list(self._chapters()))
        self._notes += [
            f"{count} {kind}{' was' if count == 1 else 's were'} left out"
            for kind, count in left_out.items()
            if kind and count
        ]

    @property
    def sound(self) -> Sound:
        if self._encoded:
            return "re-encoded"
        if any(isinstance(track, CopiedSound) for track in self._tracks.values()):
            return "copied"
        return "dropped" if self._container.streams.audio else "absent"

    @property
    def notes(self) -> list[str]:
        damaged = any(track.damaged for track in self._encoded)
        return self._notes + ["the input's sound is damaged in places"] * damaged

    def packets(self) -> Iterator[av.Packet]:
        streams = [self._container.streams[index] for index in self._tracks]
        for packet in self._source.packets(self._container, streams):
            yield from self._tracks[packet.stream_index].carry(packet)
        for track in self._encoded:
            yield from track.finish()
            if track.damaged and not track.decoded:
                raise DmfError(f"The sound of {self._source.path} is damaged and does not decode")

    def _add(self, stream: Stream, track: CopiedSound | EncodedSound | Subtitles | None) -> None:
        if track is None:
            kind = "sound" if stream.type == "audio" else "subtitle"
            reason = "the format cannot hold it" if stream.cctx else "its codec is unknown"
            self._notes.append(f"{kind} track {stream.index} was left out: {reason}")
            return
        track.stream.metadata.update(_kept_tags(stream.metadata))
        track.stream.disposition = stream.disposition
        self._tracks[stream.index] = track

    def _sound_track(self, stream: av.AudioStream) -> CopiedSound | EncodedSound | None:
        source, encoder = self._source, self._target.sound_encoder
        if encoder is None or (probe := probe_sound(source).get(stream.index)) is None:
            return None
        decoder = stream.cctx
        is_held = decoder.codec.canonical_name in self._target.copied_sound
        if is_held and source.span.whole:  # a copy could only be cut between packets
            if probe.obstacle is None:
                return CopiedSound(stream, self._output, source.origin)
            self._notes.append(f"sound track {stream.index} was re-encoded, since {probe.obstacle}")
        if is_held and is_lossless(decoder) and probe.channels == decoder.channels:
            written = add_lossless_stream(self._output, decoder)
        else:
            written = add_lossy_stream(self._output, encoder, probe.rate, probe.channels)
        if written.cctx.channels < probe.channels:
            self._notes.append(
                f"sound track {stream.index} went from {probe.channels} channels to {written.cctx.channels}"
            )
        return EncodedSound(written, source.origin, source.span)

    def _subtitle_track(self, stream: SubtitleStream) -> Subtitles | None:
        source, encoder = self._source, self._target.subtitle_encoder
        if encoder is None or stream.cctx is None:
            return None
        codec = stream.cctx.codec
        if codec.canonical_name in self._target.copied_subtitles:
            return Subtitles(stream, self._output, None, source.origin, self._played)
        if codec.text_sub:
            return Subtitles(stream, self._output, encoder, source.origin, self._played)
        return None

    @cached_property
    def _played(self) -> Span:
        """The span, up to where picture and sound end. A trim may leave cues and chapters beyond that."""
        source = self._source
        with open_video(source.path) as container:
            streams = [s for s in container.streams if s.type in ("video", "audio") and not is_still(s)]
            ends = (
                (packet.pts + (packet.duration or 0)) * packet.time_base - source.origin
                for packet in source.packets(container, streams)
                if packet.pts is not None and not packet.is_discard
            )
            return replace(source.span, end=min(float(max(ends, default=source.span.end)), source.span.end))

    def _chapters(self) -> Iterator["Chapter"]:
        source = self._source
        for number, chapter in enumerate(self._container.chapters(), 1):
            clock = chapter["time_base"]
            edges = (to_ticks(edge * clock - source.origin) for edge in (chapter["start"], chapter["end"]))
            if inside := self._played.clip(*edges):
                start, end = ((edge - to_ticks(source.span.start)) // MILLISECOND for edge in inside)
                tags = _kept_tags(chapter.get("metadata", {}))
                yield {
                    "id": number,
                    "start": start,
                    "end": end,
                    "time_base": Fraction(1, 1000),
                    "metadata": tags,
                }


def _kept_tags(metadata: dict[str, str]) -> dict[str, str]:
    """PyAV passes on bytes that are not UTF-8, which no output may hold."""
    kept = ((key.lower(), value) for key, value in metadata.items() if key.lower() in _KEPT_TAGS)
    return {key: value.encode(errors="surrogateescape").decode(errors="replace") for key, value in kept}


def _is_font(attachment: AttachmentStream) -> bool:
    return attachment.metadata.get("filename", "").lower().endswith(_FONT_SUFFIXES)


def _extra_kind(stream: Stream) -> str | None:
    """The name of a track that is neither picture, sound nor subtitles.

    Cover art shows faces without the effect or a moment that was cut, and data tracks hold a camera's place.
    """
    if is_still(stream):
        return "cover picture"
    if stream.type == "attachment":
        return "attachment"
    # The timecode is written anew, and the track that FFmpeg has discarded is the one it read as chapters.
    is_carried = "timecode" in stream.metadata or stream.discard == Discard.all
    return "data track" if stream.type in ("data", "unknown") and not is_carried else None
