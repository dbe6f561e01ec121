"""OpenCV's cubic `remap` for four channels of bytes, in a third of its time and only where it is wanted."""

import cv2
import numpy as np

from dmf_core.frame.kernels import HALF, ONE, ZERO, kernel

_RUN = 32  # pixels that are sampled or skipped together
_MARGIN = 4
_SHARPNESS = np.float32(-0.75)  # Keys's parameter


def remap_cubic(
    result: np.ndarray,
    wanted: np.ndarray,
    image: np.ndarray,
    points: np.ndarray,
    outside: int | None = None,
    scale: float = 1.0,
    origin: tuple[int, int] = (0, 0),
) -> None:
    """Samples at `origin` plus `scale` times the points, for the `wanted` pixels and some beside them."""
    assert result.shape == (*wanted.shape, 4) and points.shape == (*wanted.shape, 2) and image.shape[2] == 4
    border = cv2.BORDER_REPLICATE if outside is None else cv2.BORDER_CONSTANT
    padded = cv2.copyMakeBorder(image, *(_MARGIN,) * 4, border, value=(outside or 0,) * 4)
    to_first_tap = np.array([scale, *(start + _MARGIN - 1.5 for start in origin)], np.float32)
    scratch = np.empty(17 * _RUN, np.uint32), np.empty(2 * _RUN, np.float32)
    pictures = result.view(np.uint32), wanted, padded.view(np.uint32), np.asarray(points, np.float32)
    _sample(*pictures, to_first_tap, *scratch, wanted.shape[1])


@kernel
def _sample(
    result: np.ndarray,
    wanted: np.ndarray,
    image: np.ndarray,
    points: np.ndarray,
    to_first_tap: np.ndarray,
    taps: np.ndarray,
    fractions: np.ndarray,
    width: int,
) -> None:
    """Fetching the 16 taps has a loop of its own, so that the arithmetic before and after it vectorizes."""

    def within(place: np.float32, last: np.float32) -> np.float32:
        place = place if place > ZERO else ZERO
        return place if place < last else last

    def weights(part: np.float32) -> tuple[np.float32, ...]:
        rest = ONE - part
        first, last = _SHARPNESS * part * rest * rest, _SHARPNESS * rest * part * part
        second = rest * rest * (ONE + part + part) - last
        return first, second, ONE - first - second - last, last

    def tap(number: int, x: int, shift: int) -> np.float32:
        return np.float32(np.int32(taps[np.uint64(number * _RUN + x)] >> np.uint32(shift) & np.uint32(255)))

    def row(first: int, x: int, shift: int, by: tuple[np.float32, ...]) -> np.float32:
        left = by[0] * tap(first, x, shift) + by[1] * tap(first + 1, x, shift)
        return left + by[2] * tap(first + 2, x, shift) + by[3] * tap(first + 3, x, shift)

    def channel(
        x: int, shift: int, across: tuple[np.float32, ...], down: tuple[np.float32, ...]
    ) -> np.uint32:
        value = HALF + down[0] * row(0, x, shift, across) + down[1] * row(4, x, shift, across)
        value = value + down[2] * row(8, x, shift, across) + down[3] * row(12, x, shift, across)
        return np.uint32(min(max(np.int32(value), np.int32(0)), np.int32(255))) << np.uint32(shift)

    pitch, firsts = np.int32(image.shape[1]), taps[16 * _RUN :]
    scale, left, top = to_first_tap[0], to_first_tap[1], to_first_tap[2]
    right, bottom = np.float32(pitch - 4), np.float32(len(image) - 4)
    for y in range(len(result)):
        for start in range(0, width, _RUN):
            count, flags, is_wanted = min(_RUN, width - start), wanted[y, start:], np.uint8(0)
            for x in range(count):
                is_wanted = np.uint8(is_wanted | flags[x])
            if not is_wanted:
                continue
            places, pixels = points[y, 2 * start :], result[y, start:]
            for x in range(count):
                u = within(scale * places[2 * x] + left, right)
                v = within(scale * places[2 * x + 1] + top, bottom)
                firsts[x] = np.int32(v) * pitch + np.int32(u)
                fractions[x], fractions[_RUN + x] = u - np.floor(u), v - np.floor(v)
            for x in range(count):
                first = np.uint64(firsts[x])
                for number in range(16):
                    taps[np.uint64(number * _RUN + x)] = image[number // 4][first + np.uint64(number % 4)]
            for x in range(count):
                across, down = weights(fractions[x]), weights(fractions[_RUN + x])
                lower = channel(x, 0, across, down) | channel(x, 8, across, down)
                pixels[x] = lower | channel(x, 16, across, down) | channel(x, 24, across, down)
