"""dlib's face recognition ResNet in NumPy: dlib's own wheel has no BLAS and is several times slower."""

import math
import re
from collections.abc import Iterator
from pathlib import Path

import numpy as np
from numpy.lib.stride_tricks import sliding_window_view

from dmf_core.frame import Pixels

MEAN_COLOUR = np.array([122.782, 117.001, 104.298], np.float32)
BLOCK_WIDTHS = (32, 32, 32, 64, 64, 64, 64, 128, 128, 128, 256, 256, 256, 256)
HALVING_BLOCKS = (3, 7, 10, 13)
# A layer's name, the fields before its parameters, and the version of the tensor that holds them.
_PARAMETERS = re.compile(rb"(?:con_4|affine_|fc_2\x01\x80\x02\x00\x01)\x01\x02")


class DlibNetwork:
    """Takes one face at a time, since a batch is no quicker. Activations are height x width x channels."""

    def __init__(self, path: Path) -> None:
        stored = _tensors(path.read_bytes())
        self._convolutions = []
        for width, side in [(BLOCK_WIDTHS[0], 7), *((width, 3) for width in BLOCK_WIDTHS for _ in range(2))]:
            parameters, (gain, offset) = next(stored), next(stored).reshape(2, -1)
            kernel = parameters[:-width].reshape(width, -1, side, side).transpose(2, 3, 1, 0) * gain
            self._convolutions.append((np.ascontiguousarray(kernel), parameters[-width:] * gain + offset))
        self._projection = next(stored).reshape(BLOCK_WIDTHS[-1], -1)

    def __call__(self, chip: Pixels) -> np.ndarray:
        """128 numbers for an aligned face of 150x150."""
        layers = iter(self._convolutions)
        x = _relu(_convolved((chip - MEAN_COLOUR) / 256, *next(layers), stride=2))
        x = _windows(x, 3, 2).max((2, 3))
        for block in range(len(BLOCK_WIDTHS)):
            stride = 2 if block in HALVING_BLOCKS else 1
            branch = _convolved(_relu(_convolved(x, *next(layers), stride)), *next(layers), stride=1)
            x = _relu(branch + x if stride == 1 else _padded_sum(branch, _windows(x, 2, 2).mean((2, 3))))
        return x.mean((0, 1)) @ self._projection


def _relu(x: np.ndarray) -> np.ndarray:
    return np.maximum(x, 0, out=x)


def _windows(x: np.ndarray, side: int, stride: int) -> np.ndarray:
    """Height x width x side x side x channels."""
    return np.moveaxis(sliding_window_view(x, (side, side), (0, 1))[::stride, ::stride], 2, -1)


def _convolved(x: np.ndarray, kernel: np.ndarray, bias: np.ndarray, stride: int) -> np.ndarray:
    """dlib pads only where the stride is 1."""
    padded = np.pad(x, ((1, 1), (1, 1), (0, 0))) if stride == 1 else x
    return np.tensordot(_windows(padded, len(kernel), stride), kernel, 3) + bias


def _padded_sum(*parts: np.ndarray) -> np.ndarray:
    """dlib adds tensors of different shapes by filling both up with zeros."""
    total = np.zeros(np.max([part.shape for part in parts], axis=0), np.float32)
    for part in parts:
        total[tuple(map(slice, part.shape))] += part
    return total


def _tensors(data: bytes) -> Iterator[np.ndarray]:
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
        yield values.astype(np.float32)
