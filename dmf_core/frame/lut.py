"""A colour look-up table for the whole frame."""

import cv2
import numpy as np

from dmf_core.frame.rect import Pixels

LUT_SIDE = 17  # a LUT is a table of LUT_SIDE^3 colours from 0 to 1, indexed by red, green and blue
_FINE_SIDE = 33  # RGB fills only a quarter of the YUV cube
_BAND = 64  # rows looked up at a time, which stay in the processor's cache


def identity_table(side: int = LUT_SIDE) -> np.ndarray:
    levels = np.linspace(0, 1, side, dtype=np.float32)
    return np.stack(np.meshgrid(levels, levels, levels, indexing="ij"), -1)


class Lut:
    """One slice of the table for each level of red turns the 3D look-up into OpenCV's fast 2D one.

    FFmpeg's lut3d and Pillow's Color3DLUT take about nine times as long on a frame of video.
    """

    def __init__(self, table: np.ndarray) -> None:
        side = len(table)
        self._place = np.linspace(0, side - 1, 256, dtype=np.float32)
        self._slice_top = np.arange(256, dtype=np.float32) * side
        weights = np.maximum(0, 1 - np.abs(self._place[:, None] - np.arange(side)))
        slices = np.tensordot(weights, table, 1).reshape(256 * side, side, 3)
        self._slices = cv2.cvtColor(
            np.clip(slices * 255, 0, 255).round().astype(np.uint8), cv2.COLOR_RGB2RGBA
        )
        self._in_spaces: dict[bytes, Lut] = {}

    def look_up(self, pixels: Pixels, strength: float = 1.0) -> Pixels:
        result = np.empty_like(pixels)
        for top in range(0, len(pixels), _BAND):
            band = pixels[top : top + _BAND]
            red, green, blue = cv2.split(band)
            rows = cv2.add(cv2.LUT(red, self._slice_top), cv2.LUT(green, self._place))
            columns = cv2.LUT(blue, self._place)
            mapped = cv2.remap(self._slices, columns, rows, cv2.INTER_LINEAR, borderMode=cv2.BORDER_REPLICATE)
            cv2.cvtColor(mapped, cv2.COLOR_RGBA2RGB, result[top : top + _BAND])
        return (
            result
            if strength == 1
            else np.asarray(cv2.addWeighted(result, strength, pixels, 1 - strength, 0))
        )

    def in_space(self, to_rgb: np.ndarray) -> "Lut":
        """The same LUT for values that a 3x4 map takes to RGB."""
        if (key := to_rgb.tobytes()) not in self._in_spaces:
            values = identity_table(_FINE_SIDE).reshape(-1, _FINE_SIDE, 3) * 255
            pixels = cv2.transform(values, to_rgb).round().clip(0, 255).astype(np.uint8)
            change = (self.look_up(pixels) - pixels.astype(np.float32)) @ np.linalg.inv(to_rgb[:, :3]).T
            self._in_spaces[key] = Lut((values + change).reshape(*[_FINE_SIDE] * 3, 3) / 255)
        return self._in_spaces[key]
