"""3 x 3 convolutions with a quarter of the products: Winograd's F(4 x 4, 3 x 3), after Lavin and Gray, 2016.

On a CPU without bf16, convolutions are two thirds of a training step, and torch computes them directly.
"""

from collections.abc import Callable
from itertools import product
from typing import Any

import torch
from torch import Tensor
from torch.nn import functional
from torch.overrides import TorchFunctionMode

STEP, TILE = 4, 6
SMALLEST_AREA = 160  # below it, transforming the weights costs more than the products save


def _on_both_axes(rows: list[list[int]], divisor: int = 1) -> Tensor:
    matrix = torch.tensor(rows) / divisor
    return torch.kron(matrix, matrix)


_FROM_TILE = _on_both_axes(
    [
        [4, 0, -5, 0, 1, 0],
        [0, -4, -4, 1, 1, 0],
        [0, 4, -4, -1, 1, 0],
        [0, -2, -1, 2, 1, 0],
        [0, 2, -1, -2, 1, 0],
        [0, 4, 0, -5, 0, 1],
    ]
)
_FROM_KERNEL = _on_both_axes([[6, 0, 0], [-4, -4, -4], [-4, 4, -4], [1, 2, 4], [1, -2, 4], [0, 0, 24]], 24)
_TO_BLOCK = _on_both_axes(
    [[1, 1, 1, 1, 1, 0], [0, 1, -1, 2, -2, 0], [0, 1, 1, 4, 4, 0], [0, 1, -1, 8, -8, 1]]
)


class WinogradConvolutions(TorchFunctionMode):
    """Inside it, the `nn.Conv2d` layers that gain go this way. In half precision it would be too coarse."""

    def __torch_function__(
        self, function: Callable[..., Any], types: Any, args: tuple = (), kwargs: dict | None = None
    ) -> Any:
        if function is functional.conv2d and _gains(*args):
            return convolve(*args[:3])
        return function(*args, **kwargs or {})


def _gains(image: Tensor, weight: Tensor, _bias: Tensor, *stride_padding_dilation_groups: Any) -> bool:
    plain = weight.shape[2:] == (3, 3) and stride_padding_dilation_groups == ((1, 1), (1, 1), (1, 1), 1)
    exact = image.is_cpu and not torch.is_autocast_enabled("cpu")
    return plain and exact and image.shape[2] * image.shape[3] >= SMALLEST_AREA


def convolve(image: Tensor, weight: Tensor, bias: Tensor) -> Tensor:
    """As `conv2d` with a padding of 1."""
    (outputs, inputs), (height, width) = weight.shape[:2], image.shape[2:]
    padded = functional.pad(image.movedim(1, -1), (0, 0, 1, 1 + -width % STEP, 1, 1 + -height % STEP))
    tiles = _Tiles.apply(padded)
    batch, rows, columns = tiles.shape[2:5]
    spectra = (_FROM_TILE @ tiles.view(TILE**2, -1)).view(TILE**2, -1, inputs)
    kernels = (_FROM_KERNEL @ weight.permute(2, 3, 0, 1).reshape(9, -1)).view(TILE**2, outputs, inputs)
    blocks = (_TO_BLOCK @ (spectra @ kernels.mT).flatten(1)).view(STEP, STEP, batch, rows, columns, outputs)
    joined = blocks.permute(2, 3, 0, 4, 1, 5).reshape(batch, STEP * rows, STEP * columns, outputs)
    return (joined[:, :height, :width] + bias).movedim(-1, 1)


def _tiles_of(image: Tensor) -> Tensor:
    """A view: row and column in the tile, batch, the tile's row and column, channel."""
    return image.unfold(1, TILE, STEP).unfold(2, TILE, STEP).permute(4, 5, 0, 1, 2, 3)


class _Tiles(torch.autograd.Function):
    """Has its own gradient, since that of `unfold` is slow."""

    @staticmethod
    def forward(context: Any, image: Tensor) -> Tensor:
        context.shape = image.shape
        return _tiles_of(image).contiguous()

    @staticmethod
    def backward(context: Any, *gradients: Tensor) -> Tensor:
        total = gradients[0].new_zeros(context.shape)
        # Tiles overlap, so they are added in four parts that do not.
        for part in product((slice(STEP), slice(STEP, TILE)), repeat=2):
            _tiles_of(total)[part].add_(gradients[0][part])
        return total
