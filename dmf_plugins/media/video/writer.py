"""Assembling the output file from the encoded picture and the input's other tracks."""

import heapq
from collections.abc import Iterable, Iterator
from contextlib import nullcontext
from fractions import Fraction
from itertools import islice
from pathlib import Path
from typing import NamedTuple

import av
import numpy as np
from av.packet import PacketSideData, packet_sidedata_type_from_literal

from dmf_core.interfaces import Sound
from dmf_plugins.media.demuxing import open_video
from dmf_plugins.media.formats import PALETTED
from dmf_plugins.media.timeline import TICK, to_ticks
from dmf_plugins.media.tracks.carried import Tracks
from dmf_plugins.media.video.decoding import ALPHA_SIDE_DATA
from dmf_plugins.media.video.encoder import VideoEncoder
from dmf_plugins.media.video.gif import GifTrack

_REHEARSED_PACKETS = 100


class EncodedFrame(NamedTuple):
    ticks: int
    duration: int
    is_key: bool
    data: bytes
    alpha: bytes  # VP8's and VP9's, which lies beside the frame

    @classmethod
    def of(cls, packet: av.Packet, duration: int) -> "EncodedFrame":
        alpha = bytes(packet.get_sidedata(ALPHA_SIDE_DATA))
        return cls(packet.pts or 0, duration, packet.is_keyframe, bytes(packet), alpha)


class Written(NamedTuple):
    sound: Sound
    notes: list[str]


def write_video(
    path: Path, encoder: VideoEncoder, frames: Iterable[EncodedFrame], packet_limit: int | None = None
) -> Written:
    """`frames` are in the order in which they left the encoder, and are gone through twice."""
    source, target = encoder.source, encoder.target
    with (
        open_video(source.path)
        if source.has_tracks and encoder.carries_tracks
        else nullcontext() as container,
        av.open(str(path.absolute()), "w", target.muxer, container_options=dict(target.options)) as output,
    ):
        stream = encoder.add_stream(output)
        tracks = Tracks(source, container, output, target) if container else None
        output.start_encoding()
        picture = _picture_packets(frames, stream, to_ticks(source.span.start))
        gif = GifTrack(stream)
        if target.codec is PALETTED:
            picture = gif.convert(picture)
        for packet in islice(
            heapq.merge(picture, tracks.packets() if tracks else (), key=_decoding_time), packet_limit
        ):
            output.mux(packet)
        notes = [f"GIF plays at most 50 frames a second, so it lacks {gif.dropped}"] if gif.dropped else []
        if not tracks:
            return Written("dropped" if source.has_sound else "absent", notes)
        return Written(tracks.sound, tracks.notes + notes)


def rehearse(path: Path, encoder: VideoEncoder) -> None:
    """Write the headers and the first sound, to meet a failure now and not after the rendering."""
    if encoder.target.codec is not PALETTED:  # a GIF has no sound, and no header without a frame
        write_video(path, encoder, [], _REHEARSED_PACKETS)


def _picture_packets(
    frames: Iterable[EncodedFrame], stream: av.VideoStream, start: int
) -> Iterator[av.Packet]:
    """Decoding times are made afresh, as the showing times in order less one fixed lead.

    An MP4 takes its length from them. The encoder's own lag by frames, which cuts the end off a video
    with uneven gaps, and they may overlap where a job was resumed.
    """
    ticks, durations = np.fromiter(((frame.ticks, frame.duration) for frame in frames), (np.int64, 2)).T
    in_order = np.sort(ticks)
    decoding_times = in_order - (in_order - ticks).max(initial=0)
    durations[-1:] = durations[ticks == in_order[-1:]]  # the last to be decoded ends the video
    for frame, decoded_at, duration in zip(frames, decoding_times, durations, strict=True):
        packet = av.Packet(len(frame.data))
        packet.update(frame.data)
        packet.stream, packet.time_base = stream, TICK
        packet.pts, packet.dts = frame.ticks - start, int(decoded_at) - start
        packet.duration = int(duration)
        packet.is_keyframe = frame.is_key
        if frame.alpha:
            kind = packet_sidedata_type_from_literal(ALPHA_SIDE_DATA)
            alpha = PacketSideData(kind, len(frame.alpha))  # type: ignore[call-arg]  # the stub lacks it
            alpha.update(frame.alpha)
            packet.set_sidedata(alpha)
        yield packet


def _decoding_time(packet: av.Packet) -> Fraction:
    return (packet.dts or 0) * packet.time_base
