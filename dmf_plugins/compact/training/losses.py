"""The denoising loss."""

import torch
from torch import Tensor
from torch.nn import functional

from dmf_core.layer import PAINT, TINT
from dmf_plugins.compact.conditioning import Condition
from dmf_plugins.compact.names import LATENT_SCALE
from dmf_plugins.compact.network import Denoiser

BETA = 0.04
EDGE_WEIGHT = 0.5
SQUARED_WEIGHT = 3  # L1 alone gives up on small things that move, such as the arms of glasses
SHADOW_WEIGHT = 0.3  # beside a shell, the tint has the whole chart to itself and would outweigh the paint


def denoising_loss(
    model: Denoiser, layers: Tensor, sigma: Tensor, condition: Condition, tokens: Tensor
) -> Tensor:
    clean, level = layers * LATENT_SCALE, sigma.view(-1, 1, 1, 1)
    error = model(clean + level * torch.randn_like(clean), sigma, condition, tokens) - clean
    # Errors shrink with the noise, and the last steps would otherwise go untrained.
    return cost_of(error * (0.03 / level).clamp(1, 4))


def cost_of(error: Tensor) -> Tensor:
    """Smooth L1 on a latent's error, plus the same on its edges, which keeps texture from washing out."""
    return _size(error) + EDGE_WEIGHT * (_size(error.diff(dim=2)) + _size(error.diff(dim=3)))


def _size(error: Tensor) -> Tensor:
    return functional.smooth_l1_loss(error, error.new_zeros(()).expand_as(error), beta=BETA)


def pixel_gradient(error: Tensor, squared_weight: float) -> Tensor:
    """In proportion to the gradient of smooth L1 plus a mean square."""
    return error.clamp(-BETA, BETA).add_(error, alpha=2 * squared_weight * BETA)


def weigh_on_shell(gradient: Tensor, seen: Tensor, asked: Tensor, channel_axis: int) -> None:
    """In place. Paint counts by how much of it is seen, and everywhere if no effect was asked for."""
    before = (slice(None),) * channel_axis
    gradient[*before, PAINT] *= torch.maximum(seen.clamp(max=2).sqrt(), 1 - asked)
    gradient[*before, TINT] *= SHADOW_WEIGHT


@torch.no_grad()
def gradient_of(error: Tensor, squared_weight: float) -> Tensor:
    """The gradient of `cost_of` plus a mean square, which autograd takes three times as long to find."""
    gradient = pixel_gradient(error, squared_weight)
    for axis in (2, 3):
        inner = error.shape[axis] - 1
        edges, weight = error.diff(dim=axis).clamp_(-BETA, BETA), EDGE_WEIGHT * (inner + 1) / inner
        gradient.narrow(axis, 1, inner).add_(edges, alpha=weight)
        gradient.narrow(axis, 0, inner).sub_(edges, alpha=weight)
    return gradient.div_(BETA * error.numel())
