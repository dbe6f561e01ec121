"""What the model draws: nine channels, or 13 with retouching, all zero where the picture stays as it is."""

import numpy as np
from numpy.typing import NDArray

Layer = NDArray[np.float32]  # height x width x CHANNELS; scaling a layer fades it

CHANNELS = 9
COLOUR = slice(0, 3)  # sRGB from 0 to 1, premultiplied by alpha
ALPHA = slice(3, 4)
PAINT = slice(0, 4)  # colour and alpha
TINT = slice(4, 7)  # the picture beneath is multiplied by 1 + tint
DISPLACEMENT = slice(7, 9)  # the picture is fetched from this far to the head's right and down
DISPLACEMENT_UNIT = 0.25  # face widths
RETOUCH = slice(9, 13)  # from 0 to 1: the shares of fine detail, blotches and colour taken away, and a lift
LIFT_UNIT = 12  # the grey that replaces the colour has its shadows multiplied by 1 + lift times this


def empty_layer(width: int, height: int) -> Layer:
    return np.zeros((height, width, CHANNELS), np.float32)
