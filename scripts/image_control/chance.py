"""Random values for a batch of pictures, drawn on its device so that CUDA can replay a step."""

import torch
from torch import Tensor
from torch.nn import functional

from dmf_plugins.image_control.window import SIDE


class Chance:
    """Values have the shape batch x channels x 1 x 1."""

    def __init__(self, batch: int, device: torch.device) -> None:
        self.batch, self.device = batch, device

    def uniform(self, low: float = 0, high: float = 1, channels: int = 1) -> Tensor:
        return torch.empty(self.batch, channels, 1, 1, device=self.device).uniform_(low, high)

    def normal(self, mean: float, spread: float, channels: int = 1) -> Tensor:
        return torch.empty(self.batch, channels, 1, 1, device=self.device).normal_(mean, spread)

    def happens(self, chance: float | Tensor) -> Tensor:
        return (self.uniform() < chance).float()

    def sometimes(self, chance: float) -> list[Tensor]:
        """`happens`, to loop over. It is empty where a CPU can save the work; CUDA must replay all of it."""
        happens = self.happens(chance)
        return [happens] if happens.is_cuda or happens.any() else []

    def index(self, cumulative: Tensor) -> Tensor:
        """By the cumulative sum of the chances."""
        drawn = self.uniform().flatten() * cumulative[-1]
        return torch.searchsorted(cumulative, drawn).clamp(max=len(cumulative) - 1)

    def pick(self, items: Tensor) -> Tensor:
        return items[torch.randint(len(items), (self.batch,), device=self.device)]

    def field(self, cells: int, channels: int = 1) -> Tensor:
        """Smooth noise of about unit spread, at the window's size."""
        coarse = torch.randn(self.batch, channels, cells, cells, device=self.device)
        return functional.interpolate(coarse, (SIDE, SIDE), mode="bilinear") * 1.4

    def colour(self) -> Tensor:
        """Mostly muted, as clothes and things are."""
        return (self.uniform() ** 1.5 + self.normal(0, 0.25, 3) * self.uniform() ** 2).clamp(0.02, 1)
