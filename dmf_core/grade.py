"""A colour grade for the whole frame."""

import cv2
import numpy as np

from dmf_core.frame import Frame, Rect

SIDE = 17  # a grade is a table of SIDE^3 colours from 0 to 1, indexed by red, green and blue
_BAND = 64  # rows graded at a time, which stay in the processor's cache


def identity_table() -> np.ndarray:
    levels = np.linspace(0, 1, SIDE, dtype=np.float32)
    return np.stack(np.meshgrid(levels, levels, levels, indexing="ij"), -1)


class Grade:
    """One slice of the table for each level of red turns the 3D look-up into OpenCV's fast 2D one."""

    def __init__(self, table: np.ndarray) -> None:
        side = len(table)
        self._place = np.linspace(0, side - 1, 256, dtype=np.float32)
        self._slice_top = np.arange(256, dtype=np.float32) * side
        weights = np.maximum(0, 1 - np.abs(self._place[:, None] - np.arange(side)))
        slices = np.tensordot(weights, table, 1).reshape(256 * side, side, 3)
        self._slices = np.clip(slices * 255, 0, 255).round().astype(np.uint8)

    def apply(self, frame: Frame, strength: float = 1.0) -> None:
        whole = Rect(0, 0, frame.width, frame.height)
        pixels = frame.read(whole)
        for top in range(0, frame.height, _BAND):
            band = pixels[top : top + _BAND]
            red, green, blue = cv2.split(band)
            rows = cv2.add(cv2.LUT(red, self._slice_top), cv2.LUT(green, self._place))
            graded = cv2.remap(
                self._slices,
                cv2.LUT(blue, self._place),
                rows,
                cv2.INTER_LINEAR,
                borderMode=cv2.BORDER_REPLICATE,
            )
            band[:] = cv2.addWeighted(graded, strength, band, 1 - strength, 0)
        frame.write(whole, pixels)
