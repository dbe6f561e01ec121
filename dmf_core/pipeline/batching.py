"""Hands views to the model's threads, in batches if the painter takes them."""

from concurrent.futures import Executor, Future
from weakref import WeakKeyDictionary

from dmf_core.interfaces import View
from dmf_core.layer import Layer
from dmf_core.pipeline.loaded_effect import LoadedEffect
from dmf_core.pipeline.state import KeyFrame


class Batcher:
    """A batch starts when it is full, or when one of its layers is waited for."""

    def __init__(self, effect: LoadedEffect, pool: Executor) -> None:
        self._effect, self._pool = effect, pool
        self._open: dict[KeyFrame, View] = {}
        # In real time, a face may leave before its layer is collected.
        self._started: WeakKeyDictionary[KeyFrame, tuple[Future[list[Layer]], int]] = WeakKeyDictionary()

    def add(self, key: KeyFrame, view: View) -> None:
        self._open[key] = view
        if len(self._open) == self._effect.batch_size:
            self._start()

    def is_drawn(self, key: KeyFrame) -> bool:
        """Does not wait, but starts the key frame's batch."""
        if key in self._open:
            self._start()
        return self._started[key][0].done()

    def collect(self, key: KeyFrame) -> None:
        """Wait for the key frame's layer, unless it has been collected before."""
        if key in self._open:
            self._start()
        if key in self._started:
            layers, row = self._started.pop(key)
            key.layer = layers.result()[row]

    def _start(self) -> None:
        layers = self._pool.submit(self._effect.draw_batch, list(self._open.values()))
        self._started |= {key: (layers, row) for row, key in enumerate(self._open)}
        self._open = {}
