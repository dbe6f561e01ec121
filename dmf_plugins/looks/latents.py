"""From the denoiser's latent to a layer, in training and in use alike."""

import torch
from torch import Tensor
from torch.nn import functional

from dmf_core.effects.manifest import ChartSpec
from dmf_plugins.image_control.inputs import CELL, coarseness
from dmf_plugins.image_control.latent import CHANNELS, TINT

FAINT_FOOTPRINT = 0.02  # below it, what is drawn fades out


def in_range(latent: Tensor) -> Tensor:
    """Channels first. A tint that doubles at most keeps compositing in 8 bits."""
    paint, tint, retouch = latent.split([TINT.start, 3, CHANNELS - TINT.stop], 1)
    alpha = paint[:, 3:].clamp(0, 1)
    return torch.cat(
        [paint[:, :3].clamp(min=0).minimum(alpha), alpha, tint.clamp(-1, 1), retouch.clamp(0, 1)], 1
    )


def support_of(footprint: Tensor, channels: Tensor) -> Tensor:
    """For each value of a latent, its factor, which fades to 0 where the look does not draw."""
    drawn = (footprint[None, None] / FAINT_FOOTPRINT).clamp(0, 1)
    return functional.interpolate(drawn, scale_factor=float(CELL), mode="bilinear") * channels.view(-1, 1, 1)


def at_chart_size(latent: Tensor, spec: ChartSpec) -> Tensor:
    if coarseness(spec) == 1:
        return latent
    return functional.interpolate(latent, scale_factor=float(coarseness(spec)), mode="bilinear")
