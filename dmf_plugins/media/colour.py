"""What a video's stored values mean. The numbers are those of ITU-T H.273."""

from dataclasses import dataclass, replace
from functools import cache

import av
import numpy as np

GBR, BT709, UNSPECIFIED, BT601, BT2020 = 0, 1, 2, 6, 9
LIMITED, FULL = 1, 2
HDR_TRANSFERS = {16: "PQ", 18: "HLG"}
_SRGB_TRANSFER = 13
UNSTATED = (0, UNSPECIFIED, 3)  # 0 and 3 are reserved, but for the matrix of RGB
_RED_AND_BLUE_WEIGHTS = {
    BT709: (0.2126, 0.0722),
    4: (0.30, 0.11),
    5: (0.299, 0.114),
    BT601: (0.299, 0.114),
    7: (0.212, 0.087),
    BT2020: (0.2627, 0.0593),
}


@dataclass(frozen=True)
class Colour:
    matrix: int = BT709
    range: int = LIMITED
    primaries: int = BT709
    transfer: int = BT709
    matrix_is_tagged: bool = True

    @classmethod
    def of(cls, image: av.VideoFrame) -> "Colour":
        """The frame's tags, with what players assume for the missing ones."""
        if is_rgb(image):
            return cls(transfer=_SRGB_TRANSFER)
        grey = len(image.format.components) < 3  # FFmpeg takes it as full range, whatever its tag
        full = image.color_range == FULL or grey or image.format.name.startswith("yuvj")
        colour = cls(
            image.colorspace,
            FULL if full else LIMITED,
            UNSPECIFIED if image.color_primaries in UNSTATED else image.color_primaries,
            UNSPECIFIED if image.color_trc in UNSTATED else image.color_trc,
        )
        if colour.matrix in _RED_AND_BLUE_WEIGHTS:
            return colour
        if colour.transfer in HDR_TRANSFERS:
            return replace(colour, matrix=BT2020)
        if image.width < 1280 and image.height <= 576:
            return replace(colour, matrix=BT601)
        # Players disagree about untagged HD. Left untagged, the output matches the input in each of them.
        return replace(colour, matrix=BT709, matrix_is_tagged=False)

    @classmethod
    def of_rgb(cls, image: av.VideoFrame, matrix: int) -> "Colour":
        """That of an RGB frame once it is stored with `matrix`."""
        primaries, transfer = (
            usual if tag in UNSTATED else tag
            for tag, usual in ((image.color_primaries, BT709), (image.color_trc, _SRGB_TRANSFER))
        )
        return cls(matrix, FULL if matrix == GBR else LIMITED, primaries, transfer)

    @property
    def tagged_matrix(self) -> int:
        return self.matrix if self.matrix_is_tagged else UNSPECIFIED

    def tag(self, target: av.VideoFrame | av.VideoCodecContext) -> None:
        target.colorspace = self.tagged_matrix
        target.color_range = self.range
        target.color_primaries = self.primaries
        target.color_trc = self.transfer

    def from_rgb(self, depth: int) -> np.ndarray:
        """The 3x4 affine map from 8-bit RGB to values of `depth` bits, in the order of their planes."""
        full_scale, step = (2**depth - 1) / 255, 2 ** (depth - 8)
        if self.matrix == GBR:
            return np.eye(4)[[1, 2, 0]] * full_scale
        red, blue = _RED_AND_BLUE_WEIGHTS[self.matrix]
        luma = np.array([red, 1 - red - blue, blue])
        rows = np.array([luma, ((0, 0, 1) - luma) / (2 - 2 * blue), ((1, 0, 0) - luma) / (2 - 2 * red)])
        if self.range == FULL:
            return np.column_stack([rows * full_scale, (0, 128 * step, 128 * step)])
        return np.column_stack([rows * np.array([[219], [224], [224]]) / 255, (16, 128, 128)]) * step


@cache
def rgb_maps(colour: Colour, depth: int) -> tuple[np.ndarray, np.ndarray]:
    """`Colour.from_rgb` and its inverse."""
    from_rgb = colour.from_rgb(depth)
    return from_rgb, np.linalg.inv(np.vstack([from_rgb, (0, 0, 0, 1)]))[:3]


def is_rgb(image: av.VideoFrame) -> bool:
    return image.format.is_rgb or image.format.has_palette
