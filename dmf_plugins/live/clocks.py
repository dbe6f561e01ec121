"""Time on air: playing at a recording's own pace, and hiding the jumps of a stream's clock."""

import threading
import time
from fractions import Fraction

_BACKWARDS, _FORWARDS = Fraction(-1, 10), 60  # seconds; a step beyond these is a new clock
_SEAM = Fraction(1, 30)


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
