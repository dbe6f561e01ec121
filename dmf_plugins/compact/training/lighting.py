"""Varies the light on sources."""

import torch
from torch import Tensor
from torch.nn import functional

from dmf_core.light import COLOURFULNESS, SIDE, WHITE
from dmf_plugins.authoring.lighting import luma
from dmf_plugins.compact.training.draws import Draws


def random_light(batch: Tensor) -> tuple[Tensor, Tensor]:
    """For each row, a gain for red, green and blue, and how much colour is kept."""
    draw = Draws.fresh(batch)
    cast = draw(-0.25, 0.25, 3) * draw.chance(0.4) + draw(-0.04, 0.04, 3)
    gain = (cast - cast.amax(1, keepdim=True)).exp() * (1 - draw.chance(0.45) * draw(0, 0.8))
    return gain, 1 - draw.chance(0.15) * draw(0, 2).clamp(max=1)


def relit_source(source: Tensor, gain: Tensor, colourfulness: Tensor) -> Tensor:
    """The source as a dimmer, tinted, grey, soft or noisy camera would see it."""
    draw = Draws.fresh(source)
    source = source ** draw.log(0.75, 1.4) * gain
    source = torch.lerp(luma(source), source, colourfulness)
    blurred = functional.avg_pool2d(source, 5, 1, 2, count_include_pad=False)
    source = torch.lerp(source, blurred, draw.chance(0.4) * draw(0, 1))
    return (source + torch.randn_like(source) * draw.chance(0.5) * draw(0, 0.025)).clamp(0, 1)


def relit_light(light: Tensor, gain: Tensor, colourfulness: Tensor) -> Tensor:
    white = light[:, WHITE] * gain.flatten(1)
    colourfulness = light[:, COLOURFULNESS] * colourfulness.flatten(1)
    return torch.cat([torch.lerp(luma(white), white, colourfulness), colourfulness, light[:, SIDE]], 1)
