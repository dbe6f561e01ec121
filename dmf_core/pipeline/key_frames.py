"""Decides on which frames the model runs. The frames between hold or blend its layers."""

import numpy as np

from dmf_core.interfaces import Tolerance
from dmf_core.pipeline.state import KeyFrame, Placement

STRAYING = 1.5  # how many times the tolerance for holding a view may lie off the line between two keys


class EveryFrame:
    """Gives placements their keys. Both methods return those whose second key is new, and must be drawn."""

    def add(self, placement: Placement) -> list[Placement]:
        placement.keys = (KeyFrame(placement.place),) * 2
        return [placement]

    def settle(self) -> list[Placement]:
        """Give keys to all placements so far."""
        return []


class Blended(EveryFrame):
    """Waits for up to `look_ahead` frames, for as long as one blend serves them all."""

    def __init__(self, tolerance: Tolerance, look_ahead: int) -> None:
        self._tolerance, self._look_ahead = tolerance, look_ahead
        self._key: KeyFrame | None = None
        self._waiting: list[Placement] = []

    def add(self, placement: Placement) -> list[Placement]:
        if self._key is None:
            to_draw, self._key = super().add(placement), placement.keys[0]
            return to_draw
        to_draw = self.settle() if self._waiting and not self._blends_to(placement) else []
        self._waiting.append(placement)
        return to_draw + self.settle() if len(self._waiting) > self._look_ahead else to_draw

    def settle(self) -> list[Placement]:
        assert self._key
        placements, self._waiting = self._waiting, []
        first, offsets = self._key, self._offsets(placements)
        shares = np.zeros(len(placements))
        if np.linalg.norm(offsets, axis=1).max() > 1:
            self._key, shares = KeyFrame(placements[-1].place), _shares(offsets)
        for placement, share in zip(placements, shares.tolist(), strict=True):
            placement.keys, placement.share = (first, self._key), share
        return [] if self._key is first else placements[-1:]

    def _blends_to(self, placement: Placement) -> bool:
        assert self._key
        if np.linalg.norm((placement.place - self._key.place) / self._tolerance.blend) > 1:
            return False
        offsets = self._offsets([*self._waiting, placement])
        misses = offsets - _shares(offsets)[:, None] * offsets[-1]
        return bool(np.linalg.norm(misses, axis=1).max() <= STRAYING)

    def _offsets(self, placements: list[Placement]) -> np.ndarray:
        assert self._key
        return (
            np.array([placement.place for placement in placements]) - self._key.place
        ) / self._tolerance.hold


class Looped(EveryFrame):
    """An animation's layers, kept for the next time round and shared between faces."""

    def __init__(self, tolerance: Tolerance, capacity: int) -> None:
        self._tolerance, self._capacity = tolerance, capacity
        self._kept: dict[float, KeyFrame] = {}

    def add(self, placement: Placement) -> list[Placement]:
        kept = self._kept.get(phase := placement.phase)
        if kept and np.linalg.norm((placement.place - kept.place) / self._tolerance.hold) <= STRAYING:
            placement.keys = (kept,) * 2
            return []
        to_draw = super().add(placement)
        if kept or len(self._kept) < self._capacity:
            self._kept[phase] = placement.keys[0]
        return to_draw


def _shares(offsets: np.ndarray) -> np.ndarray:
    """How far along the way to the last offset each one lies."""
    along = offsets @ offsets[-1]
    return np.clip(along / along[-1], 0, 1) if along[-1] else np.ones(len(offsets))
