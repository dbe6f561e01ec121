"""The charts in which looks are drawn."""

from typing import Literal

import numpy as np

from dmf_core.effects.manifest import ChartSpec
from dmf_plugins.image_control.window import CENTRE

Region = Literal["hair", "face", "person"]

_HEAD = (-2.0, -2.1, 2.0, 2.9)
CHARTS: dict[Region, ChartSpec] = {
    "hair": ChartSpec("billboard", _HEAD, (128, 160), CENTRE, matte="hair"),
    "face": ChartSpec("skin", (-0.7, -0.68, 0.7, 0.98), (128, 160)),
    "person": ChartSpec("billboard", _HEAD, (128, 160), CENTRE, matte="person"),
}


def texture_chart(box: tuple[float, ...], density: float) -> ChartSpec:
    """On the skin, with `density` square pixels in a face width, and grown round the box to whole sides."""
    low, high = np.reshape(box, (2, 2))
    size = np.ceil((high - low) * density / 32).astype(int) * 32
    corners = (low + high) / 2 + np.outer([-0.5, 0.5], size / density)
    return ChartSpec("skin", tuple(corners.ravel().round(4).tolist()), tuple(size.tolist()))
