"""Mixes by a mask, in place, and several times as fast as OpenCV's `blendLinear`."""

import numpy as np

from dmf_core.frame.kernels import HALF, ZERO, kernel
from dmf_core.frame.rect import Pixels


def mix_in(pixels: Pixels, others: Pixels, shares: np.ndarray) -> None:
    """`shares` are the others', from 0 to 1."""
    assert pixels.shape == others.shape == (*shares.shape, 3)
    _mix(pixels, others, np.asarray(shares, np.float32), shares.shape[1])


def fade(values: np.ndarray, blank: int, shares: np.ndarray) -> None:
    """Moves four channels that share of the way to `blank`."""
    assert values.shape == (*shares.shape, 4)
    _fade(values, np.asarray(shares, np.float32), shares.shape[1], blank, int(values.dtype == np.uint8))


@kernel
def _mix(pixels: np.ndarray, others: np.ndarray, shares: np.ndarray, width: int) -> None:
    for y in range(len(pixels)):
        own, other, share = pixels[y], others[y], shares[y]
        for x in range(width):
            for channel in range(3):
                value = np.float32(own[3 * x + channel])
                own[3 * x + channel] = value + share[x] * (np.float32(other[3 * x + channel]) - value) + HALF


@kernel
def _fade(values: np.ndarray, shares: np.ndarray, width: int, blank: int, rounds: int) -> None:
    for y in range(len(values)):
        own, share = values[y], shares[y]
        for x in range(width):
            for channel in range(4):
                value = np.float32(own[4 * x + channel])
                own[4 * x + channel] = (
                    value + share[x] * (np.float32(blank) - value) + (HALF if rounds else ZERO)
                )
