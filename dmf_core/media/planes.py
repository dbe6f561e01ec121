"""The planes of 8-bit YUV 4:2:0 and RGBA images, as arrays."""

from collections.abc import Sequence

import av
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


def paint_on_transparent(
    before: np.ndarray, after: np.ndarray, cover: np.ndarray, alpha: np.ndarray
) -> np.ndarray:
    """Raise `alpha` in place where paint covers it, and take the colours that it hid back out of `after`."""
    opaque = np.iinfo(alpha.dtype).max
    hidden = (1 - cover[..., None]) * (1 - alpha / opaque)
    alpha[:] = np.round((1 - hidden) * opaque)
    mixed = np.clip((after - before * hidden) / np.maximum(1 - hidden, 1e-6), 0, 255).round()
    return np.where(cover[..., None] > 0, mixed, after).astype(np.uint8)
