"""Keeping hidden pixels hidden where there is no alpha to do it."""

import av
import numpy as np

from dmf_plugins.media.colour import Colour
from dmf_plugins.media.video.pixel_format import PixelFormat
from dmf_plugins.media.video.planes import cell_means, planes_of


def is_transparent(image: av.VideoFrame) -> bool:
    """Whether any pixel is less than opaque."""
    stored = PixelFormat.of(image.format)
    return stored.alpha and planes_of(image.reformat(format=stored.planar_name))[3].min() < stored.peak


def flatten(image: av.VideoFrame, colour: Colour) -> None:
    """Lay an image with an alpha plane over black, in place."""
    stored = PixelFormat.of(image.format)
    image.make_writable()
    *colours, alpha = planes_of(image)
    opacity = alpha * np.float32(1 / stored.peak)
    of_chroma = cell_means(opacity, stored.chroma)
    blacks = (0, 0, 0) if stored.rgb else colour.from_rgb(stored.depth)[:, 3].tolist()
    for plane, black, share in zip(colours, blacks, (opacity, of_chroma, of_chroma), strict=True):
        plane[:] = np.rint((plane - np.float32(black)) * share + black)
    alpha[:] = stored.peak
