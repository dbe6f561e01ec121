"""A small U-Net, from `window.network_input` to logits of whether each pixel is hidden."""

from itertools import pairwise

import torch
from torch import Tensor, nn
from torch.nn import functional

WIDTHS = (16, 32, 48, 80, 96)  # at 1/2 to 1/32 of the window's size


class Residual(nn.Conv2d):
    def __init__(self, width: int) -> None:
        super().__init__(width, width, 3, padding=1)

    def forward(self, x: Tensor) -> Tensor:
        return (super().forward(x) + x).relu_()


def _halving(before: int, after: int, depth: int) -> nn.Module:
    return nn.Sequential(
        nn.Conv2d(before, after, 3, 2, 1), nn.ReLU(True), *(Residual(after) for _ in range(depth))
    )


class Network(nn.Module):
    """Its four output channels are the quarters of each pixel of a half-size window."""

    def __init__(self) -> None:
        super().__init__()
        self.stem = nn.Conv2d(4, WIDTHS[0], 4, 2, 1)
        steps = list(pairwise(WIDTHS))
        self.down = nn.ModuleList(
            _halving(*step, depth) for step, depth in zip(steps, (1, 2, 2, 1), strict=True)
        )
        self.narrow = nn.ModuleList(nn.Conv2d(after, before, 1) for before, after in steps)
        self.up = nn.ModuleList([nn.ReLU(True), *(Residual(width) for width in WIDTHS[1:-1])])
        self.head = nn.Conv2d(WIDTHS[0], 4, 3, padding=1)
        torch.nn.init.constant_(self.head.bias, -2)

    def forward(self, x: Tensor) -> Tensor:
        levels = [self.stem(x).relu_()]
        for down in self.down:
            levels.append(down(levels[-1]))
        x = levels.pop()
        for narrow, up in zip(self.narrow[::-1], self.up[::-1], strict=True):
            x = up(functional.interpolate(narrow(x), scale_factor=2.0) + levels.pop())
        return self.head(x)
