"""A pass over a video's sound, to find what a copy of its packets would get wrong."""

from fractions import Fraction
from functools import lru_cache

import av

from dmf_plugins.media.demuxing import Excerpt, decodable_sound, open_video
from dmf_plugins.media.tracks.sound import SYNC_TOLERANCE, SoundDecoder, is_lossless

_PRIMING_PACKETS = 2  # whole packets that an ordinary lossy encoder's edit list hides at either end
_FRAYED_PACKETS = 2  # a broadcast recording begins and ends in the middle of one
_CLOCK_DRIFT = 0.001  # a microphone's clock may run this much faster or slower than the camera's


class SoundProbe:
    """One track, within the span."""

    def __init__(self, stream: av.AudioStream, start: Fraction | float) -> None:
        self._decoder, self._start, self._clock = SoundDecoder(stream), start, float(stream.time_base)
        self._stated = stream.cctx.rate, stream.cctx.channels
        self._headers = stream.cctx.extradata
        self._priming = 0 if is_lossless(stream.cctx) else _PRIMING_PACKETS
        # MP4's demuxer leaves out what its edit list hides at the end. For PCM it counts samples.
        counts_packets = "mov" in stream.container.format.name and not stream.cctx.name.startswith("pcm_")
        self._unread = stream.frames if counts_packets else 0
        self._kinds: set[tuple[int, int, str | None]] = set()
        self._hidden = self._damaged = 0  # packets since the last that played, and in all
        self._due: float | None = None
        self._new_headers = self._trimmed = self._slipped = False

    @property
    def rate(self) -> int:
        return max((kind[0] for kind in self._kinds), default=self._stated[0])

    @property
    def channels(self) -> int:
        return max((kind[1] for kind in self._kinds), default=self._stated[1])

    @property
    def obstacle(self) -> str | None:
        """Why the whole track cannot be copied."""
        if len(self._kinds) > 1 or self._new_headers or self._decoder.switched:
            return "its format changes midway"
        if self._trimmed or self._hidden + max(self._unread, 0) > self._priming:
            return "the input hides a part of it"
        if self._kinds and self._damaged > _FRAYED_PACKETS:
            return "it is damaged"
        return "it has gaps or overlaps" if self._slipped else None

    def add(self, packet: av.Packet) -> None:
        self._unread -= 1
        if packet.has_sidedata("new_extradata"):
            self._new_headers |= bytes(packet.get_sidedata("new_extradata")) != self._headers
        elif self._start and (packet.pts or 0) * self._clock < self._start:
            return
        if packet.is_discard:
            self._hidden += 1
        else:
            self._trimmed |= self._hidden > (self._priming if self._due is None else 0)
            self._hidden = 0
        if not self._priming and packet.has_sidedata("skip_samples"):
            self._trimmed |= any(bytes(packet.get_sidedata("skip_samples"))[:4])
        try:
            frames = self._decoder.decode(packet)
        except av.FFmpegError:
            self._damaged += 1
            return
        for frame in frames:
            self._kinds.add((frame.sample_rate, frame.layout.nb_channels, self._decoder.context.profile))
            self._follow(frame)

    def _follow(self, frame: av.AudioFrame) -> None:
        """Many players count samples and ignore timestamps, so the two must agree."""
        length = frame.samples / frame.sample_rate
        time = (self._due or 0) if frame.pts is None else frame.pts * self._clock
        due = time if self._due is None else self._due
        self._slipped |= abs(time - due) > SYNC_TOLERANCE
        self._due = due + length * (1 + (_CLOCK_DRIFT if time > due else -_CLOCK_DRIFT))


@lru_cache(maxsize=1)  # a job writes twice: as a rehearsal, and in earnest
def probe_sound(source: Excerpt) -> dict[int, SoundProbe]:
    """For each track that can be decoded, by its index."""
    with open_video(source.path) as container:
        streams = decodable_sound(container)
        start = source.span.start and source.span.start + source.origin
        probes = {stream.index: SoundProbe(stream, start) for stream in streams}
        for packet in source.packets(container, streams):
            probes[packet.stream_index].add(packet)
    return probes
