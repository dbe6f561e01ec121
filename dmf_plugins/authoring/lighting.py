"""Lights layers."""

import numpy as np
import torch
from torch import Tensor

from dmf_core.layer import ALPHA, CHANNELS, COLOUR, DISPLACEMENT, TINT, Layer
from dmf_core.light import COLOURFULNESS, LUMA, WHITE


def luma(colour: Tensor) -> Tensor:
    red, green, blue = colour.split(1, 1)
    return red * float(LUMA[0]) + green * float(LUMA[1]) + blue * float(LUMA[2])


def lit(colour: Tensor, light: Tensor, glow: Tensor | float = 0.0) -> Tensor:
    """Colours (batch x 3 x height x width) under a light; what glows keeps its own brightness."""
    light = light[..., None, None]
    colour = colour * (light[:, WHITE] + glow * (1 - light[:, WHITE]))
    return torch.lerp(luma(colour), colour, light[:, COLOURFULNESS])


def lit_layers(unlit: Tensor, light: Tensor) -> Tensor:
    """Layers (channels first) under a light, from unlit ones whose last channel says how far they glow."""
    colour, tint = lit(unlit[:, COLOUR], light, unlit[:, CHANNELS:]), lit(unlit[:, TINT], light, glow=1)
    return torch.cat([colour, unlit[:, ALPHA], tint, unlit[:, DISPLACEMENT]], 1)


def lit_layer(unlit: np.ndarray, light: np.ndarray) -> Layer:
    """One layer with its channels last."""
    layers = lit_layers(torch.from_numpy(unlit).permute(2, 0, 1)[None], torch.from_numpy(light)[None])
    return layers[0].permute(1, 2, 0).contiguous().numpy()
