"""DiffMagicFace's sampler (arXiv 2604.13841).

A denoiser here predicts the clean latent from `clean + sigma * noise`. That is linear in the noise
prediction which the paper uses, so its equations hold unchanged, and an Euler step is a DDIM step.
"""

from collections.abc import Callable, Sequence
from typing import NamedTuple

import torch
from torch import Tensor

from dmf_core.sampling import Sampling

Denoise = Callable[[Tensor, float], Tensor]


class Denoisers(NamedTuple):
    text: Denoise  # e_T(z, prompt)
    image: Denoise  # e_I(z, source)
    blind: Denoise  # e_I(z, none), the unconditional one


def guided_image(denoisers: Denoisers, latent: Tensor, sigma: float, guidance: float) -> Tensor:
    """Eq. 3."""
    conditional = denoisers.image(latent, sigma)
    return conditional if guidance == 1 else torch.lerp(denoisers.blind(latent, sigma), conditional, guidance)


def mixed(denoisers: Denoisers, latent: Tensor, sigma: float, text_weight: float, guidance: float) -> Tensor:
    """Eq. 4, with the guided image term. A model whose weight is zero is not run."""
    if text_weight == 1:
        return denoisers.text(latent, sigma)
    image = guided_image(denoisers, latent, sigma, guidance)
    return image if text_weight == 0 else torch.lerp(image, denoisers.text(latent, sigma), text_weight)


def sample(denoisers: Denoisers, noise: Tensor, sigmas: Sequence[float], sampling: Sampling) -> Tensor:
    """Walk from pure noise down `sigmas`, one for each step, to a clean latent."""
    latent = noise * sigmas[0]
    for step, (sigma, next_sigma) in enumerate(zip(sigmas, [*sigmas[1:], 0.0], strict=True)):
        text_weight = sampling.text_weight if step < sampling.steps - sampling.image_steps else 0.0
        clean = mixed(denoisers, latent, sigma, text_weight, sampling.image_guidance)
        latent = torch.lerp(clean, latent, next_sigma / sigma) if next_sigma else clean
    return latent


def geometric_sigmas(highest: float, lowest: float, steps: int) -> list[float]:
    return [highest * (lowest / highest) ** (step / max(steps - 1, 1)) for step in range(steps)]


def seeded_noise(shape: Sequence[int], seed: int) -> Tensor:
    """Drawn on the CPU, so that every device gets the same."""
    return torch.randn(tuple(shape), generator=torch.Generator().manual_seed(seed))
