"""Runs the model on key frames, on threads of its own, while later frames are tracked."""

import math
from collections import deque
from collections.abc import Iterator, Sequence
from concurrent.futures import Executor
from dataclasses import replace
from weakref import WeakKeyDictionary

from dmf_core.pipeline.anticipation import Anticipated, Trailing
from dmf_core.pipeline.batching import Batcher
from dmf_core.pipeline.key_frames import Blended, Draws, EveryFrame, Looped
from dmf_core.pipeline.loaded_effect import LoadedEffect
from dmf_core.pipeline.state import FrameState, Pace, Placement, Track
from dmf_core.sampler.threads import MODEL_THREADS

LOOK_AHEAD = 10  # frames that a file waits for the next key frame
DRAWING_FRAMES = 3  # are tracked while the model draws, so that no core waits for another stage
LOOP_PIXELS = 20_000_000  # of an animation's layers kept at once, at about 8 bytes each
FACE_PIXELS = 3_000_000  # likewise, of one face's earlier layers


def draw(
    states: Iterator[FrameState],
    effects: Sequence[LoadedEffect],
    pool: Executor,
    every_frame: bool,
    pace: Pace,
) -> Iterator[FrameState]:
    batch = max(effect.batch_size for effect in effects)
    in_flight = max(LOOK_AHEAD + DRAWING_FRAMES, MODEL_THREADS * batch) if pace == "file" else 1
    drawers = {effect: _Drawer(effect, pool, every_frame, pace) for effect in effects}
    waiting: deque[FrameState] = deque()

    def drawn(state: FrameState) -> FrameState:
        for placement in state.placements:
            drawers[placement.effect].settle(placement)
        for placement in state.placements:
            drawers[placement.effect].collect(placement)
        return state

    for state in states:
        for placement in state.placements:
            drawers[placement.effect].add(placement)
        waiting.append(state)
        if len(waiting) == in_flight:
            yield drawn(waiting.popleft())
    while waiting:
        yield drawn(waiting.popleft())


class _Drawer:
    """One effect's key frames, on every face."""

    def __init__(self, effect: LoadedEffect, pool: Executor, every_frame: bool, pace: Pace) -> None:
        self._effect, self._batcher, self._pace = effect, Batcher(effect, pool), pace
        self._tolerance = None if every_frame else effect.tolerance
        self._schedules: WeakKeyDictionary[Track, EveryFrame] = WeakKeyDictionary()
        self._loop: Looped | None = None
        if self._tolerance and effect.period:
            self._loop = Looped(self._tolerance, LOOP_PIXELS // math.prod(effect.painter.chart.size))

    def add(self, placement: Placement) -> None:
        if placement.track not in self._schedules:
            self._schedules[placement.track] = self._new_schedule()
        self._start(self._schedules[placement.track].add(placement))

    def settle(self, placement: Placement) -> None:
        """It can wait no longer for later frames."""
        if not placement.keys:
            self._start(self._schedules[placement.track].settle())

    def collect(self, placement: Placement) -> None:
        for key in placement.keys:
            self._batcher.collect(key)

    def _new_schedule(self) -> EveryFrame:
        if not self._tolerance:
            return EveryFrame()
        if self._loop:
            return Trailing(self._loop, self._batcher.is_drawn) if self._pace == "real time" else self._loop
        capacity = FACE_PIXELS // math.prod(self._effect.painter.chart.size)
        if self._pace == "real time":
            return Anticipated(self._tolerance, capacity, self._batcher.is_drawn)
        return Blended(self._tolerance, LOOK_AHEAD if self._pace == "file" else 0, capacity)

    def _start(self, draws: Draws) -> None:
        for placement, key in draws:
            sighting = placement.sighting
            view = self._effect.view(sighting.frame, placement.atlas.anchor, sighting.light)
            yaw, pitch, roll = key.place[:3].tolist()
            key.is_exact = self._tolerance is not None and not self._effect.painter.reads_source
            self._batcher.add(key, replace(view, angles=(yaw, pitch, roll), phase=placement.phase))
