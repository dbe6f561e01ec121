"""Converts a rectangle between RGB and 4:2:0. Both are in planes, which vectorize twice as well as pixels."""

import numpy as np

from dmf_core.frame import HALF, ONE, PEAK, ZERO, kernel

_QUARTER = np.float32(0.25)


@kernel
def read_rgb(
    reds: np.ndarray,
    greens: np.ndarray,
    blues: np.ndarray,
    chroma: np.ndarray,
    luma: np.ndarray,
    us: np.ndarray,
    vs: np.ndarray,
    to_rgb: np.ndarray,
    left: int,
    top: int,
    width: int,
) -> None:
    def terms(row: int) -> tuple[np.float32, ...]:
        return to_rgb[row, 0], to_rgb[row, 1], to_rgb[row, 2], to_rgb[row, 3] + HALF

    def level(by: tuple[np.float32, ...], yuv: tuple[int, ...]) -> np.uint8:
        value = by[0] * np.float32(yuv[0]) + by[1] * np.float32(yuv[1]) + by[2] * np.float32(yuv[2]) + by[3]
        value = value if value > ZERO else ZERO
        return np.uint8(np.int32(value if value < PEAK else PEAK))

    red, green, blue, u, v = terms(0), terms(1), terms(2), chroma[0, left % 2 :], chroma[1, left % 2 :]
    for line in range(len(reds)):
        if not line or (top + line) % 2 == 0:
            u_row, v_row = us[(top + line) // 2, left // 2 :], vs[(top + line) // 2, left // 2 :]
            for x in range((left % 2 + width + 1) // 2):
                chroma[0, 2 * x] = chroma[0, 2 * x + 1] = u_row[x]
            for x in range((left % 2 + width + 1) // 2):
                chroma[1, 2 * x] = chroma[1, 2 * x + 1] = v_row[x]
        r, g, b, y = reds[line], greens[line], blues[line], luma[top + line, left:]
        for x in range(width):
            yuv = y[x], u[x], v[x]
            r[x], g[x], b[x] = level(red, yuv), level(green, yuv), level(blue, yuv)


@kernel
def write_rgb(
    luma: np.ndarray,
    us: np.ndarray,
    vs: np.ndarray,
    sums: np.ndarray,
    reds: np.ndarray,
    greens: np.ndarray,
    blues: np.ndarray,
    changes: np.ndarray,
    to_yuv: np.ndarray,
    left: int,
    top: int,
    frame_width: int,
) -> None:
    """Only pixels whose `changes` are not zero count. `sums` has their U, V and number in each column."""

    def terms(row: int) -> tuple[np.float32, ...]:
        return to_yuv[row, 0], to_yuv[row, 1], to_yuv[row, 2], to_yuv[row, 3]

    def level(by: tuple[np.float32, ...], rgb: tuple[np.float32, ...]) -> np.float32:
        return by[0] * rgb[0] + by[1] * rgb[1] + by[2] * rgb[2] + by[3]

    def byte(value: np.float32) -> np.uint8:
        return np.uint8(np.int32((value if value < PEAK else PEAK) + HALF))

    of_y, of_u, of_v, odd, width = terms(0), terms(1), terms(2), left % 2, sums.shape[1] - 2
    u_sum, v_sum, count = sums[0, odd:], sums[1, odd:], sums[2, odd:]
    for line in range(len(reds)):
        r, g, b, change, y = reds[line], greens[line], blues[line], changes[line], luma[top + line, left:]
        for x in range(width):
            rgb, share = (np.float32(r[x]), np.float32(g[x]), np.float32(b[x])), np.float32(change[x] != 0)
            y[x] = byte(share * level(of_y, rgb) + (ONE - share) * np.float32(y[x]))
            u_sum[x] += share * level(of_u, rgb)
            v_sum[x] += share * level(of_v, rgb)
            count[x] += share
        if (top + line) % 2 or line == len(reds) - 1:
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
