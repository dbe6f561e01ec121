"""The text-control model of one effect, ready to run."""

from collections.abc import Callable, Sequence
from typing import NamedTuple

import numpy as np
import torch
from torch import Tensor, nn

from dmf_core.interfaces import MAX_ANGLES, Tolerance, View
from dmf_plugins.compact.conditioning import ConditioningMask
from dmf_plugins.compact.network import Condition, Denoiser


class TextModel(NamedTuple):
    network: Callable[..., Tensor]  # a `Drawer`, or its graph
    tolerance: Tolerance


class Drawer(nn.Module):
    """`Denoiser.draw` on tensors alone, which can be traced."""

    def __init__(self, model: Denoiser) -> None:
        super().__init__()
        self.model = model

    def forward(self, noise: Tensor, tokens: Tensor, *condition: Tensor) -> Tensor:
        return self.model.draw(noise, Condition(*condition), tokens)


def drawer_inputs(
    noise: Tensor, views: Sequence[View], mask: ConditioningMask, tokens: Tensor
) -> tuple[Tensor, ...]:
    condition = mask.apply(condition_of(views, noise.device))
    return noise, tokens.expand(len(views), -1, -1), *vars(condition).values()


def condition_of(views: Sequence[View], device: torch.device) -> Condition:
    def rows(values: object) -> Tensor:
        return torch.from_numpy(np.array(values, np.float32)).to(device)

    source = torch.from_numpy(np.stack([view.source for view in views])).to(device).permute(0, 3, 1, 2) / 255
    angles = np.clip([view.angles for view in views], np.negative(MAX_ANGLES), MAX_ANGLES)
    phases = rows([[view.phase] for view in views])
    return Condition(
        source, rows([view.light for view in views]), rows(angles), phases, torch.ones_like(phases)
    )
