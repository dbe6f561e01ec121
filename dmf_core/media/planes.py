"""The planes of 8-bit YUV 4:2:0 and RGBA images, as arrays."""

from collections.abc import Sequence

import av
import cv2
import numpy as np


def planes_of(image: av.VideoFrame) -> list[np.ndarray]:
    """Views of the image's memory, without the padding at the end of each row."""
    if image.format.name == "rgba":
        return [image.to_ndarray()]
    return [
        np.asarray(plane, np.uint8).reshape(plane.height, plane.line_size)[:, : plane.width]
        for plane in image.planes
    ]


def image_of(planes: Sequence[np.ndarray]) -> av.VideoFrame:
    height, width = planes[0].shape[:2]
    image = av.VideoFrame(width, height, "rgba" if len(planes) == 1 else "yuv420p")
    for target, plane in zip(planes_of(image), planes, strict=True):
        target[:] = plane
    return image


def evened(plane: np.ndarray) -> np.ndarray:
    """The plane with its last row and column repeated where their number is odd."""
    rows, columns = plane.shape[0] % 2, plane.shape[1] % 2
    return cv2.copyMakeBorder(plane, 0, rows, 0, columns, cv2.BORDER_REPLICATE) if rows or columns else plane


def halved(plane: np.ndarray) -> np.ndarray:
    return cv2.resize(evened(plane), None, fx=0.5, fy=0.5, interpolation=cv2.INTER_AREA)


def resized(plane: np.ndarray, width: int, height: int) -> np.ndarray:
    """Nearly an area average, but by halvings, which OpenCV does several times faster."""
    while (
        plane.shape[0] % 2 == plane.shape[1] % 2 == 0
        and min(plane.shape[1] // width, plane.shape[0] // height) >= 2
    ):
        plane = halved(plane)
    across, down = plane.shape[1] // width, plane.shape[0] // height
    if max(across, down) > 2 * min(across, down):
        return cv2.resize(plane, (width, height), interpolation=cv2.INTER_AREA)
    halvings = max(min(across, down).bit_length() - 1, 0)
    plane = cv2.resize(plane, (width << halvings, height << halvings), interpolation=cv2.INTER_LINEAR)
    for _ in range(halvings):
        plane = halved(plane)
    return plane


def paint_on_transparent(
    before: np.ndarray, after: np.ndarray, cover: np.ndarray, alpha: np.ndarray
) -> np.ndarray:
    """Raise `alpha` in place where paint covers it, and take the colours that it hid back out of `after`."""
    opaque = np.iinfo(alpha.dtype).max
    hidden = (1 - cover[..., None]) * (1 - alpha / opaque)
    alpha[:] = np.round((1 - hidden) * opaque)
    mixed = np.clip((after - before * hidden) / np.maximum(1 - hidden, 1e-6), 0, 255).round()
    return np.where(cover[..., None] > 0, mixed, after).astype(np.uint8)
