"""Mixes pictures, several times as fast as OpenCV's `blendLinear` and `addWeighted`."""

import numpy as np

from dmf_core.frame.kernels import HALF, ZERO, kernel
from dmf_core.frame.rect import Pixels


def mix_in(pixels: Pixels, others: Pixels, shares: np.ndarray) -> None:
    """In place. `shares` are the others', from 0 to 1."""
    assert pixels.shape == others.shape == (*shares.shape, 3)
    _mix(pixels, others, np.asarray(shares, np.float32), shares.shape[1])


def fade(values: np.ndarray, blank: int, shares: np.ndarray) -> None:
    """Moves four channels that share of the way to `blank`, in place."""
    assert values.shape == (*shares.shape, 4)
    _fade(values, np.asarray(shares, np.float32), shares.shape[1], blank, int(values.dtype == np.uint8))


def weighted_sum(
    first: np.ndarray, first_share: float, second: np.ndarray, second_share: float
) -> np.ndarray:
    """A new picture of bytes. The shares add up to 1 at most, and are rounded to 256ths."""
    assert first.shape == second.shape and first.dtype == second.dtype == np.uint8
    result, weight = np.empty(first.shape, np.uint8), round(256 * first_share)
    _sum(result, first, second, weight, round(256 * (first_share + second_share)) - weight, first[0].size)
    return result


@kernel
def _sum(
    result: np.ndarray, first: np.ndarray, second: np.ndarray, of_first: int, of_second: int, length: int
) -> None:
    for y in range(len(result)):
        for at in range(length):  # `np.multiply` keeps 16 bits; `*` takes 64
            part = np.multiply(np.uint16(of_first), first[y, at])
            result[y, at] = np.uint16(part + np.multiply(np.uint16(of_second), second[y, at]) + 128) >> 8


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
