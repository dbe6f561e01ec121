"""Decides on which frames the model runs. The frames between hold or blend its layers."""

from collections.abc import Callable
from dataclasses import dataclass
from functools import cached_property

import numpy as np

from dmf_core.interfaces import Tolerance
from dmf_core.sprite import Sprite

STRAYING = 1.5  # how many times the tolerance for holding a view may lie off the line between two keys


class Key:
    """A layer that the model draws, or has drawn."""

    def __init__(self, place: np.ndarray, fetch: Callable[[], Sprite]) -> None:
        self.place, self._fetch = place, fetch

    @cached_property
    def sprite(self) -> Sprite:
        sprite = self._fetch()
        del self._fetch  # it holds the layer in floating point
        return sprite

    @cached_property
    def enlarged(self) -> Sprite:
        return self.sprite.enlarged()


@dataclass(eq=False)
class Slot:
    """One effect on one face in one frame."""

    place: np.ndarray  # see `Tolerance`
    draw: Callable[[], Callable[[], Sprite]]  # starts the model, and gives a function that waits for it
    keys: tuple[Key, Key] | None = None
    share: float = 0.0  # of the second key

    def new_key(self) -> Key:
        return Key(self.place, self.draw())

    def sprite(self, enlarged: bool) -> Sprite:
        assert self.keys, "a slot is settled before it is shown"
        first, second = (key.enlarged if enlarged else key.sprite for key in self.keys)
        return first.towards(second, self.share)


class EveryFrame:
    def add(self, slot: Slot) -> None:
        slot.keys = (slot.new_key(),) * 2

    def settle(self) -> None:
        """Give keys to all slots so far."""


class KeyFrames(EveryFrame):
    """Waits for up to `look_ahead` frames, for as long as one blend serves them all."""

    def __init__(self, tolerance: Tolerance, look_ahead: int) -> None:
        self._tolerance, self._look_ahead = tolerance, look_ahead
        self._key: Key | None = None
        self._waiting: list[Slot] = []

    def add(self, slot: Slot) -> None:
        if self._waiting and not self._blends_to(slot):
            self.settle()
        self._waiting.append(slot)
        if len(self._waiting) > self._look_ahead or self._key is None:
            self.settle()

    def settle(self) -> None:
        if not self._waiting:
            return
        slots, self._waiting = self._waiting, []
        first = second = self._key or slots[0].new_key()
        offsets = self._offsets(first, slots)
        shares = np.zeros(len(slots))
        if np.linalg.norm(offsets, axis=1).max() > 1:
            second, shares = slots[-1].new_key(), _shares(offsets)
        for slot, share in zip(slots, shares.tolist(), strict=True):
            slot.keys, slot.share = (first, second), share
        self._key = second

    def _blends_to(self, slot: Slot) -> bool:
        assert self._key
        if np.linalg.norm((slot.place - self._key.place) / self._tolerance.blend) > 1:
            return False
        offsets = self._offsets(self._key, [*self._waiting, slot])
        return bool(
            np.linalg.norm(offsets - _shares(offsets)[:, None] * offsets[-1], axis=1).max() <= STRAYING
        )

    def _offsets(self, key: Key, slots: list[Slot]) -> np.ndarray:
        return (np.array([slot.place for slot in slots]) - key.place) / self._tolerance.hold


class Loop:
    """An animation's layers, kept for the next time round and shared between faces."""

    def __init__(self, tolerance: Tolerance, capacity: int) -> None:
        self._tolerance, self._capacity = tolerance, capacity
        self._kept: dict[float, Key] = {}

    def add(self, slot: Slot, phase: float) -> None:
        kept = self._kept.get(phase)
        if kept is None or np.linalg.norm((slot.place - kept.place) / self._tolerance.hold) > STRAYING:
            kept = slot.new_key()
            if phase in self._kept or len(self._kept) < self._capacity:
                self._kept[phase] = kept
        # A key of its own, so that the enlarged copy goes with the frame.
        slot.keys = (Key(kept.place, lambda: kept.sprite),) * 2


def _shares(offsets: np.ndarray) -> np.ndarray:
    """How far along the way to the last offset each one lies."""
    along = offsets @ offsets[-1]
    return np.clip(along / along[-1], 0, 1) if along[-1] else np.ones(len(offsets))
