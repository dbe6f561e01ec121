"""dlib's face recognition ResNet, run by torch: dlib's own wheel has no BLAS and is ten times slower."""

import math
import re
from collections.abc import Iterator
from pathlib import Path

import numpy as np
import torch
from torch import Tensor
from torch.nn import functional

from dmf_core.frame import Pixels

MEAN_COLOUR = (122.782, 117.001, 104.298)
BLOCK_WIDTHS = (32, 32, 32, 64, 64, 64, 64, 128, 128, 128, 256, 256, 256, 256)
HALVING_BLOCKS = (3, 7, 10, 13)
# A layer's name, the fields before its parameters, and the version of the tensor that holds them.
_PARAMETERS = re.compile(rb"(?:con_4|affine_|fc_2\x01\x80\x02\x00\x01)\x01\x02")


class DlibNetwork:
    def __init__(self, path: Path) -> None:
        stored = _tensors(path.read_bytes())
        self._convolutions = []
        for width, side in [(BLOCK_WIDTHS[0], 7), *((width, 3) for width in BLOCK_WIDTHS for _ in range(2))]:
            parameters, (gain, offset) = next(stored), next(stored).view(2, -1)
            weight = parameters[:-width].view(width, -1, side, side) * gain[:, None, None, None]
            weight = weight.contiguous(memory_format=torch.channels_last)
            self._convolutions.append((weight, parameters[-width:] * gain + offset))
        self._projection = next(stored).view(BLOCK_WIDTHS[-1], -1)

    @torch.inference_mode()
    def __call__(self, chips: Pixels) -> np.ndarray:
        """128 numbers for each aligned face of 150x150."""
        layers = iter(self._convolutions)
        x = ((torch.from_numpy(chips) - torch.tensor(MEAN_COLOUR)) / 256).permute(0, 3, 1, 2)
        x = functional.max_pool2d(functional.conv2d(x, *next(layers), stride=2).relu_(), 3, 2)
        for block in range(len(BLOCK_WIDTHS)):
            stride, padding = (2, 0) if block in HALVING_BLOCKS else (1, 1)
            branch = functional.conv2d(x, *next(layers), stride, padding).relu_()
            branch = functional.conv2d(branch, *next(layers), padding=1)
            x = (branch + x if stride == 1 else _padded_sum(branch, functional.avg_pool2d(x, 2))).relu_()
        return (x.mean((2, 3)) @ self._projection).numpy()


def _padded_sum(*parts: Tensor) -> Tensor:
    """dlib adds tensors of different shapes by filling both up with zeros."""
    total = torch.zeros([max(lengths) for lengths in zip(*(part.shape for part in parts), strict=True)])
    for part in parts:
        total[tuple(map(slice, part.shape))] += part
    return total


def _tensors(data: bytes) -> Iterator[Tensor]:
    """Each is four lengths, as a count of bytes and then those bytes, and little-endian floats."""
    position = 0
    while match := _PARAMETERS.search(data, position):
        position, shape = match.end(), []
        for _ in range(4):
            end = position + 1 + data[position]
            shape.append(int.from_bytes(data[position + 1 : end], "little"))
            position = end
        values = np.frombuffer(data, "<f4", math.prod(shape), position)
        position += values.nbytes
        yield torch.from_numpy(values.astype(np.float32))
