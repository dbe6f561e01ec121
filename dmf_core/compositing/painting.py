"""The one pass that greys, tints and paints a picture."""

import numpy as np

from dmf_core.compositing.element import Element, Patch
from dmf_core.frame import Pixels, Rect
from dmf_core.frame.kernels import HALF, ONE, PEAK, kernel
from dmf_core.layer import LIFT_UNIT
from dmf_core.light import LUMA, PIVOT

_NOTHING = Patch(Rect(0, 0, 0, 0), np.zeros((0, 0), np.uint8), 1)
_LEVEL = ONE / PEAK


def paint_on(pixels: Pixels, whole: Rect, element: Element, black_level: np.ndarray) -> np.ndarray:
    """In place, on the pixels of a rectangle that holds the element. Gives the opacity of the paint."""
    parts = [part or _NOTHING for part in (element.retouch, element.paint, element.tint, element.matte)]
    assert pixels.shape == (whole.height, whole.width, 3)
    assert all(part.values.shape[:2] == (part.rect.height, part.rect.width) for part in parts)
    boxes = np.array([part.rect.relative_to(whole) for part in parts], np.int64)
    rows = [*LUMA, LIFT_UNIT], [*1 - black_level / PIVOT, 1 / parts[2].blank], [*black_level, 0]
    numbers = np.array(rows, np.float32)
    cover, row = np.zeros(pixels.shape[:2], np.float32), np.empty((3, whole.width), np.float32)
    _paint(pixels, cover, row, boxes, numbers, *(part.values for part in parts))
    return cover


@kernel
def _paint(
    pixels: np.ndarray,
    cover: np.ndarray,
    row: np.ndarray,
    boxes: np.ndarray,
    numbers: np.ndarray,
    retouch: np.ndarray,
    paint: np.ndarray,
    tint: np.ndarray,
    matte: np.ndarray,
) -> None:
    """Each row is held in floating point, since a tint may brighten past white under the paint."""

    def span(part: int, y: int) -> tuple[int, int, np.ndarray, np.ndarray, np.ndarray]:
        left, top = max(boxes[part, 0], 0), boxes[part, 1]
        count = boxes[part, 2] - left if top <= y < boxes[part, 3] else 0
        return count, y - top, row[0, left:], row[1, left:], row[2, left:]

    def byte(value: np.float32) -> np.uint8:
        return np.uint8(np.int32((value if value < PEAK else PEAK) + HALF))

    of_red, of_green, of_blue, lift_unit = numbers[0, 0], numbers[0, 1], numbers[0, 2], numbers[0, 3]
    for y in range(len(pixels)):
        stored = pixels[y]
        for x in range(row.shape[1]):
            row[0, x], row[1, x], row[2, x] = stored[3 * x], stored[3 * x + 1], stored[3 * x + 2]

        count, line, red, green, blue = span(0, y)
        for x in range(count):
            share, lift = retouch[line, 4 * x + 2] * _LEVEL, retouch[line, 4 * x + 3] * _LEVEL * lift_unit
            grey = of_red * red[x] + of_green * green[x] + of_blue * blue[x]
            grey, kept = share * grey * (ONE + lift) / (ONE + lift * grey * _LEVEL), ONE - share
            red[x], green[x], blue[x] = kept * red[x] + grey, kept * green[x] + grey, kept * blue[x] + grey

        count, line, red, green, blue = span(2, y)
        unit = numbers[1, 3]
        for x in range(count):
            red[x] *= tint[line, 4 * x] * unit
            green[x] *= tint[line, 4 * x + 1] * unit
            blue[x] *= tint[line, 4 * x + 2] * unit

        count, line = span(1, y)[:2]
        for channel in range(3):
            plane, opacity = row[channel, boxes[1, 0] :], cover[y, boxes[1, 0] :]
            kept, lifted, colours = numbers[1, channel], numbers[2, channel], paint[line, channel:]
            for x in range(count):
                # Cubic interpolation overshoots at edges, which would show as a halo.
                alpha = np.float32(paint[line, 4 * x + 3])
                colour = np.float32(min(colours[4 * x], paint[line, 4 * x + 3]))
                plane[x] = plane[x] * (ONE - alpha * _LEVEL) + kept * colour + lifted * alpha
                opacity[x] = alpha * _LEVEL

        count, line = span(3, y)[:2]
        for channel in range(3):
            plane, before = row[channel, boxes[3, 0] :], stored[3 * boxes[3, 0] + channel :]
            for x in range(count):
                old = np.float32(before[3 * x])
                plane[x] = old + matte[line, x] * _LEVEL * ((plane[x] if plane[x] < PEAK else PEAK) - old)

        for x in range(row.shape[1]):
            stored[3 * x], stored[3 * x + 1], stored[3 * x + 2] = (
                byte(row[0, x]),
                byte(row[1, x]),
                byte(row[2, x]),
            )
