"""Time on air: a recording's pace, a stream's jumps, a microphone's samples and the frame rate."""

import math
import threading
import time
from collections.abc import Iterable, Iterator
from fractions import Fraction

from dmf_plugins.media.video.frame import VideoFrame

_BACKWARDS, _FORWARDS = Fraction(-1, 10), 60  # seconds; a step beyond these is a new clock
_SEAM = Fraction(1, 30)
_LATE, _LONGEST_BACKLOG = 0.1, 1  # seconds
_DRIFT = 0.001  # how much slower than ours a microphone's clock may run
_EARLY_FRAMES = 1.2


class Pace:
    """The first moment that is asked for is now."""

    def __init__(self, stopping: threading.Event) -> None:
        self._stopping = stopping
        self._zero: float | None = None

    def wait_for(self, moment: float) -> bool:
        """False if the session stops first."""
        if self._zero is None:
            self._zero = time.monotonic() - moment
        return not self._stopping.wait(max(self._zero + moment - time.monotonic(), 0))


class Splicer:
    """A sender that restarts counts from zero again. All tracks get one shift, so they stay in step."""

    def __init__(self) -> None:
        self._newest = Fraction()
        self._shifts: dict[int, Fraction] = {}
        self._reached: dict[int, Fraction] = {}

    def shift(self, track: int, moment: Fraction) -> Fraction:
        """What to add to this decoding time, in seconds."""
        shift = self._shifts.get(track, self._newest)
        if not self._follows(track, moment + shift):
            if not self._follows(track, moment + self._newest):
                self._newest = max(self._reached.values()) + _SEAM - moment
            shift = self._newest
        self._shifts[track], self._reached[track] = shift, moment + shift
        return shift

    def _follows(self, track: int, moment: Fraction) -> bool:
        return _BACKWARDS < moment - self._reached.get(track, moment) < _FORWARDS


class SampleClock:
    """Times a microphone by its samples. They come late when we are busy, but never early."""

    def __init__(self) -> None:
        self._due: float | None = None
        self._late_since = math.inf

    def start_of(self, length: float, arrival: float) -> float:
        """When a packet of `length` seconds, which had arrived whole at `arrival`, was begun."""
        latest = arrival - length
        start = latest if self._due is None else min(self._due, latest)
        self._late_since = min(self._late_since, arrival) if latest - start > _LATE else math.inf
        if arrival - self._late_since > _LONGEST_BACKLOG:  # no backlog, then: the device has lost samples
            start, self._late_since = latest, math.inf
        self._due = start + length * (1 + _DRIFT)
        return start


class Thinner:
    """Holds frames to a rate, with room for a camera's uneven timing."""

    def __init__(self) -> None:
        self.dropped = 0
        self._due = -math.inf

    def run(self, frames: Iterable[VideoFrame], rate: float) -> Iterator[VideoFrame]:
        for frame in frames:
            if frame.time < self._due - _EARLY_FRAMES / rate:
                self.dropped += 1
                continue
            self._due = max(self._due, frame.time) + 1 / rate
            yield frame
