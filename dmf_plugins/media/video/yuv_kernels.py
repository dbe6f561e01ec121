"""Converts a rectangle between RGB and the planes of 4:2:0."""

import numpy as np

from dmf_core.frame import HALF, ONE, PEAK, ZERO, kernel

_QUARTER = np.float32(0.25)


@kernel
def read_rgb(
    pixels: np.ndarray,
    chroma: np.ndarray,
    luma: np.ndarray,
    us: np.ndarray,
    vs: np.ndarray,
    to_rgb: np.ndarray,
    left: int,
    top: int,
) -> None:
    def terms(row: int) -> tuple[np.float32, ...]:
        return to_rgb[row, 0], to_rgb[row, 1], to_rgb[row, 2], to_rgb[row, 3] + HALF

    def level(by: tuple[np.float32, ...], y: int, u: int, v: int) -> np.uint8:
        value = by[0] * np.float32(y) + by[1] * np.float32(u) + by[2] * np.float32(v) + by[3]
        value = value if value > ZERO else ZERO
        return np.uint8(np.int32(value if value < PEAK else PEAK))

    red, green, blue, u, v = terms(0), terms(1), terms(2), chroma[0], chroma[1]
    for line in range(len(pixels)):
        if not line or (top + line) % 2 == 0:
            u_row, v_row = us[(top + line) // 2], vs[(top + line) // 2]
            for x in range(len(u)):
                u[x], v[x] = (
                    u_row[np.uint64(left + x) >> np.uint64(1)],
                    v_row[np.uint64(left + x) >> np.uint64(1)],
                )
        row, y = pixels[line], luma[top + line, left:]
        for x in range(len(u)):
            rgb = level(red, y[x], u[x], v[x]), level(green, y[x], u[x], v[x]), level(blue, y[x], u[x], v[x])
            row[3 * x], row[3 * x + 1], row[3 * x + 2] = rgb


@kernel
def write_rgb(
    luma: np.ndarray,
    us: np.ndarray,
    vs: np.ndarray,
    sums: np.ndarray,
    pixels: np.ndarray,
    before: np.ndarray,
    to_yuv: np.ndarray,
    left: int,
    top: int,
    frame_width: int,
) -> None:
    """Only pixels that differ from `before` count. `sums` has their U, V and number in each column."""

    def terms(row: int) -> tuple[np.float32, ...]:
        return to_yuv[row, 0], to_yuv[row, 1], to_yuv[row, 2], to_yuv[row, 3]

    def level(by: tuple[np.float32, ...], rgb: tuple[np.float32, ...]) -> np.float32:
        return by[0] * rgb[0] + by[1] * rgb[1] + by[2] * rgb[2] + by[3]

    def byte(value: np.float32) -> np.uint8:
        return np.uint8(np.int32((value if value < PEAK else PEAK) + HALF))

    of_y, of_u, of_v, odd, width = terms(0), terms(1), terms(2), left % 2, sums.shape[1] - 2
    u_sum, v_sum, count = sums[0, odd:], sums[1, odd:], sums[2, odd:]
    for line in range(len(pixels)):
        new, old, y = pixels[line], before[line], luma[top + line, left:]
        for x in range(width):
            red, green, blue = new[3 * x], new[3 * x + 1], new[3 * x + 2]
            differs = (red != old[3 * x]) | (green != old[3 * x + 1]) | (blue != old[3 * x + 2])
            rgb, share = (np.float32(red), np.float32(green), np.float32(blue)), np.float32(differs)
            y[x] = byte(share * level(of_y, rgb) + (ONE - share) * np.float32(y[x]))
            u_sum[x] += share * level(of_u, rgb)
            v_sum[x] += share * level(of_v, rgb)
            count[x] += share
        if (top + line) % 2 or line == len(pixels) - 1:
            if left + width == frame_width and frame_width % 2:  # the last sample has one column
                sums[0, odd + width], sums[1, odd + width], sums[2, odd + width] = (
                    u_sum[width - 1],
                    v_sum[width - 1],
                    count[width - 1],
                )
            weight = HALF if top + line == len(luma) - 1 and len(luma) % 2 else _QUARTER
            u, v = us[(top + line) // 2, left // 2 :], vs[(top + line) // 2, left // 2 :]
            for x in range((odd + width + 1) // 2):
                kept = ONE - weight * (sums[2, 2 * x] + sums[2, 2 * x + 1])
                u[x] = byte(kept * np.float32(u[x]) + weight * (sums[0, 2 * x] + sums[0, 2 * x + 1]))
                v[x] = byte(kept * np.float32(v[x]) + weight * (sums[1, 2 * x] + sums[1, 2 * x + 1]))
            for plane in range(3):
                for x in range(width + 2):
                    sums[plane, x] = ZERO
