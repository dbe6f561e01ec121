"""What the shared denoiser's training and a look's have in common."""

import torch
from torch import Tensor

from dmf_plugins.image_control.latent import SIGMA_DATA, SIGMA_DETAIL, SIGMA_MAX, SIGMA_MIN


def random_sigmas(count: int, pure_share: float, device: torch.device) -> Tensor:
    """Pure noise for a share of them; the rest crowd round the levels at which detail is decided."""
    throws = torch.rand(3, count, device=device)
    sigma = 0.8 * SIGMA_MIN * (1.5 * SIGMA_DETAIL / SIGMA_MIN) ** (0.75 * throws[0] + 0.25 * throws[1])
    return sigma.masked_fill(throws[2] < pure_share, SIGMA_MAX)


def denoising_cost(drawn: Tensor, clean: Tensor, sigma: Tensor) -> Tensor:
    """The squared error of each pixel, weighted as in EDM (Karras et al., 2022)."""
    weights = 1 / (sigma**2 + 0.02**2) + 1 / SIGMA_DATA**2
    return (drawn - clean).square().sum(1, keepdim=True) * weights.view(-1, 1, 1, 1)


def random_gain(count: int, device: torch.device) -> Tensor:
    """Of red, green and blue: half of all lights are dimmer than the photo's, and each has a slight cast."""
    exposure = (1.6 * torch.rand(count, 1, device=device) - 0.8).clamp(max=0).exp()
    cast = 0.04 * torch.randn(count, 3, device=device)
    return exposure * (cast - cast.amax(1, keepdim=True)).exp()


def cropped(planes: Tensor, rows: Tensor, corner: list[Tensor], side: int) -> Tensor:
    """A square from each of those rows. `corner` has their tops and their lefts."""
    y, x = (start[:, None] + torch.arange(side, device=rows.device) for start in corner)
    return planes[rows[:, None, None], :, y[:, :, None], x[:, None]].permute(0, 3, 1, 2).float()
