"""The encoder: a small U-Net from a window to the logits of its mattes."""

from itertools import pairwise
from pathlib import Path

import torch
from torch import Tensor, nn
from torch.nn import functional

from dmf_plugins.image_control.names import MATTES
from dmf_plugins.image_control.window import SIDE

WIDTHS = (16, 24, 40, 64, 96)  # at 1/2 to 1/32 of the window's size
DEPTHS = (0, 2, 2, 2)
_MIDDLE = slice(SIDE * 3 // 8, SIDE * 5 // 8)


def _convolution(before: int, after: int, size: int = 3, stride: int = 1, groups: int = 1) -> nn.Sequential:
    convolution = nn.Conv2d(before, after, size, stride, (size - 1) // 2, groups=groups, bias=False)
    return nn.Sequential(convolution, nn.BatchNorm2d(after))


class Residual(nn.Module):
    def __init__(self, width: int, groups: int = 1) -> None:
        super().__init__()
        self.branch = _convolution(width, width, groups=groups)

    def forward(self, x: Tensor) -> Tensor:
        return (self.branch(x) + x).relu_()


class Encoder(nn.Module):
    def __init__(self) -> None:
        super().__init__()
        steps = list(pairwise(WIDTHS))
        self.stem = _convolution(4, WIDTHS[0], 4, 2)
        self.down = nn.ModuleList(
            nn.Sequential(
                _convolution(*step, 3, 2), nn.ReLU(True), *(Residual(step[1]) for _ in range(depth))
            )
            for step, depth in zip(steps, DEPTHS, strict=True)
        )
        self.narrow = nn.ModuleList(_convolution(after, before, 1) for before, after in steps)
        self.up = nn.ModuleList([Residual(WIDTHS[0], WIDTHS[0]), *(Residual(w) for w in WIDTHS[1:-1])])
        self.head = nn.Conv2d(WIDTHS[0], 4 * len(MATTES), 1)
        nn.init.constant_(self.head.bias, -2)

    def forward(self, window: Tensor) -> Tensor:
        """`window` has red, green and blue from 0 to 255, and the sketch, which is 0 beyond the frame.

        The logits come at half size, with a channel for each quarter of a pixel.
        """
        return self.of_normalized(normalized(window))

    def of_normalized(self, planes: Tensor) -> Tensor:
        levels = [self.stem(planes).relu_()]
        for down in self.down:
            levels.append(down(levels[-1]))
        x = levels.pop()
        for narrow, up in zip(self.narrow[::-1], self.up[::-1], strict=True):
            enlarged = functional.interpolate(narrow(x), scale_factor=2.0)
            x = up((enlarged + levels.pop()).relu_())
        return self.head(x)

    def export(self, path: Path) -> None:
        names = {"input_names": ["window"], "output_names": ["logits"]}
        torch.onnx.export(self.cpu().eval(), (torch.ones(1, 4, SIDE, SIDE),), path, dynamo=False, **names)


def normalized(window: Tensor) -> Tensor:
    """Free of exposure and cast, going by the middle of the face."""
    middle = window[:, :3, _MIDDLE, _MIDDLE]
    mean = middle.mean((2, 3), keepdim=True)
    spread = 2 * (middle - mean).abs().mean((1, 2, 3), keepdim=True) + 0.1 * mean.mean(1, keepdim=True) + 4
    offset = functional.pad(mean, (0, 0, 0, 0, 0, 1))
    gain = functional.pad(1 / spread.expand(-1, 3, 1, 1), (0, 0, 0, 0, 0, 1), value=0.5)
    return (window - offset) * gain * window[:, 3:].clamp(max=1)
