"""The planes of planar and RGBA images, as arrays."""

from collections.abc import Sequence

import av
import cv2
import numpy as np


def planes_of(image: av.VideoFrame) -> list[np.ndarray]:
    """Views of the image's memory, without the padding at the end of each row."""
    if image.format.name == "rgba":
        return [image.to_ndarray()]
    kind = np.uint16 if image.format.name.endswith("le") else np.uint8
    return [np.asarray(p, np.uint8).view(kind).reshape(p.height, -1)[:, : p.width] for p in image.planes]


def side_by_side(pictures: Sequence[Sequence[np.ndarray]], image: av.VideoFrame) -> av.VideoFrame:
    """Fill the image with each picture's planes in turn, repeating the edges of those that fall short."""
    for target, planes in zip(planes_of(image), zip(*pictures, strict=True), strict=True):
        for part, plane in zip(np.hsplit(target, len(planes)), planes, strict=True):
            part[:] = _padded(plane, len(part) - len(plane), part.shape[1] - plane.shape[1])
    return image


def cell_means(plane: np.ndarray, cell: tuple[int, int]) -> np.ndarray:
    """The mean of each group of pixels that share a chroma sample."""
    across, down = cell
    whole = _padded(plane, -len(plane) % down, -plane.shape[1] % across)
    return cv2.resize(whole, (whole.shape[1] // across, len(whole) // down), interpolation=cv2.INTER_AREA)


def _padded(plane: np.ndarray, rows: int, columns: int) -> np.ndarray:
    return cv2.copyMakeBorder(plane, 0, rows, 0, columns, cv2.BORDER_REPLICATE) if rows or columns else plane
