"""What sources and outputs do."""

from fractions import Fraction
from typing import Protocol

import av

from dmf_core.interfaces import Sound
from dmf_plugins.live.threads import Crew, Handover
from dmf_plugins.media.video.frame import VideoFrame
from dmf_plugins.media.video.normalizing import Normalizer

Outgoing = Handover[VideoFrame | av.Packet]


class Source(Protocol):
    name: str
    rate: Fraction
    picture: Normalizer
    sound: av.AudioStream | None
    sound_tracks: int  # of which `sound` is one
    origin: Fraction  # the time on the sound's clock at which the frames' clock reads zero

    @property
    def skipped(self) -> int:
        """Frames that were dropped before they were decoded."""

    def play(self, crew: Crew, frames: Handover[VideoFrame], sound: Outgoing) -> None:
        """Start handing over frames and sound as they fall due. `frames` is closed at the end."""

    def close(self) -> None: ...


class Output(Protocol):
    name: str
    size: tuple[int, int]
    rate: Fraction  # as stated to the receiver
    fastest: float  # the most frames a second that it takes
    sound: Sound  # what becomes of it

    def show(self, frame: VideoFrame) -> None: ...

    def play(self, packet: av.Packet) -> None: ...

    def close(self) -> None: ...
