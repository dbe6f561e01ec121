"""Everything in a video besides its picture: sound, subtitles, chapters, fonts and titles."""

from collections.abc import Iterator
from fractions import Fraction
from typing import TYPE_CHECKING, Literal

import av
from av.container import InputContainer, OutputContainer
from av.stream import Disposition, Stream
from av.subtitles.stream import SubtitleStream

from dmf_core.errors import DmfError
from dmf_core.media.demuxing import read_packets
from dmf_core.media.formats import VideoFormat
from dmf_core.media.sound import CopiedSound, EncodedSound
from dmf_core.media.subtitles import Subtitles
from dmf_core.media.timeline import MILLISECOND, to_ticks
from dmf_core.media.video_reader import VideoSource

if TYPE_CHECKING:
    from av.container.core import Chapter

Sound = Literal["copied", "re-encoded", "absent", "dropped"]

_KEPT_TAGS = ("title", "language")  # all others go: place, device and date hide under many names
_FONT_SUFFIXES = (".ttf", ".otf", ".ttc")
_LOOK_PAST_END = 5  # seconds; tracks are stored only roughly in step


class Tracks:
    """Adds to `output` a stream for each track of `container` that `target` can hold."""

    def __init__(
        self, source: VideoSource, container: InputContainer, output: OutputContainer, target: VideoFormat
    ) -> None:
        self._source, self._container, self._output, self._target = source, container, output, target
        self._tracks: dict[int, CopiedSound | EncodedSound | Subtitles] = {}
        self._notes: list[str] = []
        for sound in container.streams.audio:
            self._add(sound, self._sound_track(sound))
        if self.sound == "dropped" and target.sound_encoder:
            raise DmfError(f"The sound of {source.path} uses a codec that cannot be decoded")
        for subtitles in container.streams.subtitles:
            self._add(subtitles, self._subtitle_track(subtitles))
        if sum(stream.type == "video" and not _is_still(stream) for stream in container.streams) > 1:
            self._notes.append("only the main picture track was kept")
        if target.muxer == "matroska":
            self._add_fonts()
        if target.muxer != "gif":
            output.metadata.update(_kept_tags(container.metadata))
            output.set_chapters(list(self._chapters()))

    @property
    def sound(self) -> Sound:
        kinds = {type(track) for track in self._tracks.values()}
        if EncodedSound in kinds:
            return "re-encoded"
        if CopiedSound in kinds:
            return "copied"
        return "dropped" if self._container.streams.audio else "absent"

    @property
    def notes(self) -> list[str]:
        damaged = any(isinstance(track, EncodedSound) and track.damaged for track in self._tracks.values())
        return self._notes + ["the input's sound is damaged in places"] * damaged

    def packets(self) -> Iterator[av.Packet]:
        if not self._tracks:
            return
        source = self._source
        streams = [self._container.streams[index] for index in self._tracks]
        for packet in read_packets(self._container, streams, source.path):
            if (packet.pts or 0) * packet.time_base - source.origin > source.span.end + _LOOK_PAST_END:
                break
            yield from self._tracks[packet.stream_index].carry(packet)
        for track in self._tracks.values():
            yield from track.finish()
            if isinstance(track, EncodedSound) and track.damaged and not track.decoded:
                raise DmfError(f"The sound of {source.path} is damaged and does not decode")

    def _add(self, stream: Stream, track: CopiedSound | EncodedSound | Subtitles | None) -> None:
        if track is None:
            kind = "sound" if stream.type == "audio" else "subtitle"
            reason = "the format cannot hold it" if stream.codec_context else "its codec is unknown"
            self._notes.append(f"{kind} track {stream.index} was left out: {reason}")
            return
        track.stream.metadata.update(_kept_tags(stream.metadata))
        track.stream.disposition = stream.disposition
        self._tracks[stream.index] = track

    def _sound_track(self, stream: av.AudioStream) -> CopiedSound | EncodedSound | None:
        source, encoder = self._source, self._target.sound_encoder
        if encoder is None or stream.codec_context is None or not stream.rate or not stream.channels:
            return None
        # A copy could only be cut between packets.
        if source.span.whole and stream.codec_context.codec.canonical_name in self._target.copied_sound:
            return CopiedSound(stream, self._output, source.origin)
        return EncodedSound(stream, self._output, encoder, source.origin, source.span)

    def _subtitle_track(self, stream: SubtitleStream) -> Subtitles | None:
        source, encoder = self._source, self._target.subtitle_encoder
        if encoder is None or stream.codec_context is None:
            return None
        codec = stream.codec_context.codec
        if codec.canonical_name in self._target.copied_subtitles:
            return Subtitles(stream, self._output, None, source.origin, source.span)
        if codec.text_sub:
            return Subtitles(stream, self._output, encoder, source.origin, source.span)
        return None

    def _add_fonts(self) -> None:
        for attachment in self._container.streams.attachments:
            name = attachment.metadata.get("filename", "")
            if name.lower().endswith(_FONT_SUFFIXES):
                self._output.add_attachment(name, attachment.mimetype or "font/sfnt", attachment.data)

    def _chapters(self) -> Iterator["Chapter"]:
        source = self._source
        for number, chapter in enumerate(self._container.chapters(), 1):
            clock = chapter["time_base"] or Fraction()
            edges = (to_ticks(edge * clock - source.origin) for edge in (chapter["start"], chapter["end"]))
            if inside := source.span.clip(*edges):
                start, end = ((edge - to_ticks(source.span.start)) // MILLISECOND for edge in inside)
                tags = _kept_tags(chapter["metadata"])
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


def _is_still(stream: Stream) -> bool:
    return bool(stream.disposition & Disposition.attached_pic)
