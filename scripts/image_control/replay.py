"""On a CPU a scene costs more to make than to learn from, so each is kept and used several times."""

from collections import deque
from collections.abc import Callable

import numpy as np
import torch
from scenes import Batch

from dmf_plugins.image_control.window import SIDE

BATCH, FRESH, KEPT = 16, 2, 3000  # scenes
CROP = 128  # pixels; a window's rim is mostly empty


class Replay:
    """Gives crops of kept scenes, mirrored at random and with other contrast."""

    def __init__(self, draw: Callable[[], Batch]) -> None:
        self._draw, self._rng = draw, np.random.default_rng()
        self._kept: deque[list[torch.Tensor]] = deque(maxlen=KEPT)
        while len(self._kept) < 10 * BATCH:
            self._add()

    def draw(self) -> Batch:
        for _ in range(FRESH):
            self._add()
        crops = [self._crop(self._kept[index]) for index in self._rng.integers(len(self._kept), size=BATCH)]
        planes, mattes, weights = (
            torch.stack(part).float().permute(0, 3, 1, 2) for part in zip(*crops, strict=True)
        )
        planes[:, :3] *= (0.15 * torch.randn(BATCH, 1, 1, 1) + 0.05 * torch.randn(BATCH, 3, 1, 1)).exp()
        return Batch(planes, mattes, weights)

    def _add(self) -> None:
        parts = [part.permute(0, 2, 3, 1).contiguous().half() for part in self._draw()]
        self._kept.extend(map(list, zip(*parts, strict=True)))

    def _crop(self, scene: list[torch.Tensor]) -> list[torch.Tensor]:
        top, left = self._rng.integers((SIDE - CROP) // 2 + 1, size=2)
        planes = scene[0][2 * top : 2 * top + CROP, 2 * left : 2 * left + CROP]
        quarters = [part[top : top + CROP // 2, left : left + CROP // 2] for part in scene[1:]]
        if self._rng.random() < 0.5:
            return [planes, *quarters]
        return [planes.flip(1), *(part.unflatten(2, (-1, 2)).flip(1, 3).flatten(2) for part in quarters)]
