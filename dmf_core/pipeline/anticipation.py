"""Key frames for video that cannot wait: the model draws in the background, while frames go on."""

from collections import deque
from collections.abc import Callable

import numpy as np

from dmf_core.interfaces import Tolerance
from dmf_core.pipeline.key_frames import Draws, EveryFrame, Looped, tolerance_for
from dmf_core.pipeline.state import KeyFrame, Placement

LONGEST_LEAD = 0.2  # seconds; a head seldom keeps its speed for longer
FARTHEST_BLEND = 2  # times the tolerance; a faint double image is better than a layer from the wrong angle
LONGEST_GAP = 0.25  # seconds; a part that comes out again must not start with the end of its last play
_ANGLES = slice(0, 3)


class Anticipated(EveryFrame):
    """Draws for where the head will be. After a face's first, frames blend the nearest two that are ready."""

    def __init__(self, tolerance: Tolerance, capacity: int, is_drawn: Callable[[KeyFrame], bool]) -> None:
        self._tolerance, self._is_drawn = tolerance, is_drawn
        self._ready: deque[KeyFrame] = deque(maxlen=max(capacity, 2))
        self._pending: KeyFrame | None = None
        self._last: np.ndarray | None = None
        self._wait = 0.0  # for the last layer; the next is aimed that far ahead

    def add(self, placement: Placement) -> Draws:
        place, last, self._last = placement.place, self._last, placement.place
        if last is None:
            draws = super().add(placement)
            self._ready.append(placement.keys[0])
            return draws
        tolerance, new = tolerance_for(placement, self._tolerance), None
        if self._pending and self._is_drawn(self._pending):
            new, self._pending = self._pending, None
            self._wait = abs(place[-1] - new.time)
            self._ready.append(new)
        placement.keys, placement.share, _ = self._nearest(place, tolerance, new)
        aim, lead = place.copy(), min(self._wait, LONGEST_LEAD)
        aim[_ANGLES] += (place - last)[_ANGLES] * lead / max(abs(place[-1] - last[-1]), 1e-3)
        if self._pending or self._nearest(aim, tolerance)[2] <= 1:
            return []
        self._pending = KeyFrame(aim)
        return [(placement, self._pending)]

    def _nearest(
        self, place: np.ndarray, tolerance: Tolerance, new: KeyFrame | None = None
    ) -> tuple[tuple[KeyFrame, KeyFrame], float, float]:
        """Two keys, the second's share, and the miss. A `new` key is among them, so that it is stabilized."""
        places = np.array([key.place for key in self._ready])
        offsets = (place - places) / tolerance.hold
        first = int(np.linalg.norm(offsets, axis=1).argmin())
        ways = offsets[first] - offsets
        shares = (ways @ offsets[first] / ((ways * ways).sum(1) + 1e-12)).clip(0, 1)
        shares *= np.linalg.norm((places - places[first]) / tolerance.blend, axis=1) <= FARTHEST_BLEND
        misses = np.linalg.norm(offsets[first] - shares[:, None] * ways, axis=1)
        second = -1 if new and self._ready[first] is not new else int(misses.argmin())
        return (self._ready[first], self._ready[second]), float(shares[second]), float(misses[second])


class Trailing(EveryFrame):
    """An animation on one face. Where the loop has no layer yet, the newest one stands in."""

    def __init__(self, loop: Looped, is_drawn: Callable[[KeyFrame], bool]) -> None:
        self._loop, self._is_drawn = loop, is_drawn
        self._shown: KeyFrame | None = None
        self._shown_at = 0.0
        self._pending: tuple[float, KeyFrame] | None = None

    def add(self, placement: Placement) -> Draws:
        gap, self._shown_at = abs(placement.place[-1] - self._shown_at), placement.place[-1]
        if self._shown is None or gap > LONGEST_GAP:
            draws, self._shown, self._pending = self._loop.add(placement), placement.keys[0], None
            return draws
        newest = self._shown
        if self._pending and self._is_drawn(self._pending[1]):
            self._loop.keep(*self._pending)
            newest, self._pending = self._pending[1], None
        self._shown = (kept := self._loop.kept_for(placement)) or newest
        placement.keys = self._shown, newest  # the second has no share, but is made into a sprite
        if kept or self._pending:
            return []
        self._pending = placement.phase, KeyFrame(placement.place)
        return [(placement, self._pending[1])]
