"""Hands views to the model's threads, in batches if the painter takes them."""

from __future__ import annotations

from collections.abc import Callable
from concurrent.futures import Executor, Future
from dataclasses import dataclass, field
from typing import TYPE_CHECKING

from dmf_core.interfaces import View
from dmf_core.layer import Layer

if TYPE_CHECKING:
    from dmf_core.drawing import LoadedEffect


@dataclass
class _Batch:
    views: list[View] = field(default_factory=list)
    layers: Future[list[Layer]] | None = None


class Batcher:
    def __init__(self, effect: LoadedEffect, pool: Executor) -> None:
        self._effect, self._pool, self._open = effect, pool, _Batch()

    def draw(self, view: View) -> Callable[[], Layer]:
        """A function that waits for the layer. A batch starts when it is full, or when it is waited for."""
        batch, row = self._open, len(self._open.views)
        batch.views.append(view)
        if len(batch.views) == self._effect.batch_size:
            self._start()
        return lambda: (batch.layers or self._start()).result()[row]

    def _start(self) -> Future[list[Layer]]:
        batch, self._open = self._open, _Batch()
        batch.layers = self._pool.submit(self._effect.draw_batch, batch.views)
        return batch.layers
