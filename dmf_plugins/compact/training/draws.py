"""Random parameters for a batch, one row of uniform numbers for each picture."""

import math

import torch
from torch import Tensor


class Draws:
    """Hands out a table's columns in turn, so that the same row always gives the same picture."""

    def __init__(self, table: Tensor) -> None:
        self._table, self._used = table, 0

    @classmethod
    def fresh(cls, like: Tensor, columns: int = 256) -> "Draws":
        return cls(torch.rand(len(like), columns, device=like.device))

    def __call__(self, low: float, high: float, count: int = 1) -> Tensor:
        """batch x count x 1 x 1, ready to broadcast over a picture."""
        self._used += count
        return low + (high - low) * self._table.narrow(1, self._used - count, count)[..., None, None]

    def log(self, low: float, high: float, count: int = 1) -> Tensor:
        return self(math.log(low), math.log(high), count).exp()

    def chance(self, probability: float, count: int = 1) -> Tensor:
        return (self(0, 1, count) < probability).float()
