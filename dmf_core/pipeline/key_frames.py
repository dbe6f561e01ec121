"""Decides on which frames the model runs. The frames between hold or blend its layers."""

import math
from collections import deque
from collections.abc import Sequence

import numpy as np

from dmf_core.interfaces import Tolerance
from dmf_core.pipeline.state import KeyFrame, Placement

STRAYING = 1.0  # how many times the tolerance for holding a view may lie off the line between two keys
LOOP_STRAYING = 1.5  # and off the view that an animation's layer was drawn for

Draws = list[tuple[Placement, KeyFrame]]  # new keys, each with the placement whose view the model gets


def tolerance_for(placement: Placement, tolerance: Tolerance) -> Tolerance:
    return (
        tolerance.at(placement.cue.face.pose.scale * placement.effect.choice.controls.size)
        if tolerance.widths
        else tolerance
    )


class EveryFrame:
    """Gives placements their keys."""

    def add(self, placement: Placement) -> Draws:
        placement.keys = (KeyFrame(placement.place),) * 2
        return [(placement, placement.keys[0])]

    def settle(self) -> Draws:
        """Give keys to all placements so far."""
        return []


class Blended(EveryFrame):
    """Waits for up to `look_ahead` frames, for as long as one blend serves them all."""

    def __init__(self, tolerance: Tolerance, look_ahead: int, capacity: int = 0) -> None:
        self._given, self._tolerance, self._look_ahead = tolerance, tolerance, look_ahead
        self._key: KeyFrame | None = None
        self._waiting: list[Placement] = []
        self._kept: deque[KeyFrame] = deque(maxlen=capacity)  # earlier keys, for a head that turns back

    def add(self, placement: Placement) -> Draws:
        self._tolerance = tolerance_for(placement, self._given)
        if self._key is None:
            to_draw, self._key = super().add(placement), placement.keys[0]
            return to_draw
        to_draw = self.settle() if self._waiting and not self._blends_to(placement) else []
        self._waiting.append(placement)
        return to_draw + self.settle() if len(self._waiting) > self._look_ahead else to_draw

    def settle(self) -> Draws:
        assert self._key
        placements, self._waiting = self._waiting, []
        first, offsets = self._key, self._offsets(placements)
        shares, is_new = np.zeros(len(placements)), False
        if np.linalg.norm(offsets, axis=1).max() > 1:
            kept = next((key for key in self._kept if self._serves(key, offsets)), None)
            second, is_new = kept or KeyFrame(placements[-1].place), not kept
            shares, self._key = _shares(offsets, self._offsets([second])[0]), second
            if kept:
                self._kept.remove(kept)
            self._kept.appendleft(first)
        for placement, share in zip(placements, shares.tolist(), strict=True):
            placement.keys, placement.share = (first, self._key), share
        return [(placements[-1], self._key)] if is_new else []

    def _blends_to(self, placement: Placement) -> bool:
        return self._miss(self._offsets([*self._waiting, placement]), placement) <= STRAYING

    def _serves(self, key: KeyFrame, offsets: np.ndarray) -> bool:
        return math.dist(self._offsets([key])[0], offsets[-1]) <= 1 and self._miss(offsets, key) <= STRAYING

    def _miss(self, offsets: np.ndarray, end: Placement | KeyFrame) -> float:
        """How far the farthest offset lies from the line to `end`, if so long a blend is allowed."""
        assert self._key
        if np.linalg.norm((end.place - self._key.place) / self._tolerance.blend) > 1:
            return math.inf
        [way] = self._offsets([end])
        return float(np.linalg.norm(offsets - np.outer(_shares(offsets, way), way), axis=1).max())

    def _offsets(self, others: Sequence[Placement | KeyFrame]) -> np.ndarray:
        assert self._key
        return (np.array([other.place for other in others]) - self._key.place) / self._tolerance.hold


class Looped(EveryFrame):
    """An animation's layers, kept for the next time round and shared between faces."""

    def __init__(self, tolerance: Tolerance, capacity: int) -> None:
        self._tolerance, self._capacity = tolerance, capacity
        self._kept: dict[float, KeyFrame] = {}

    def add(self, placement: Placement) -> Draws:
        if kept := self.kept_for(placement):
            placement.keys = (kept,) * 2
            return []
        to_draw = super().add(placement)
        self.keep(placement.phase, placement.keys[0])
        return to_draw

    def kept_for(self, placement: Placement) -> KeyFrame | None:
        kept = self._kept.get(placement.phase)
        is_near = (
            kept and np.linalg.norm((placement.place - kept.place) / self._tolerance.hold) <= LOOP_STRAYING
        )
        return kept if is_near else None

    def keep(self, phase: float, key: KeyFrame) -> None:
        if phase in self._kept or len(self._kept) < self._capacity:
            self._kept[phase] = key


def _shares(offsets: np.ndarray, way: np.ndarray) -> np.ndarray:
    """How far along the way each offset lies."""
    return np.clip(offsets @ way / length, 0, 1) if (length := way @ way) else np.ones(len(offsets))
