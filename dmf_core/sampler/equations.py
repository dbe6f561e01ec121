"""DiffMagicFace's sampler (arXiv 2604.13841).

A denoiser here predicts the clean latent from `clean + sigma * noise`. That is linear in the noise
prediction which the paper uses, so its equations hold unchanged, and an Euler step is a DDIM step.
"""

import math
from collections.abc import Callable, Sequence
from typing import Any, NamedTuple

import numpy as np

from dmf_core.sampling import Sampling

Latent = Any  # a NumPy array or a torch tensor, as the painter chooses
Denoise = Callable[[Latent, float], Latent]


class Denoisers(NamedTuple):
    text: Denoise  # e_T(z, prompt)
    image: Denoise  # e_I(z, source)
    blind: Denoise  # e_I(z, none), the unconditional one


def guided_image(denoisers: Denoisers, latent: Latent, sigma: float, guidance: float) -> Latent:
    """Eq. 3."""
    conditional = denoisers.image(latent, sigma)
    return conditional if guidance == 1 else _lerp(denoisers.blind(latent, sigma), conditional, guidance)


def mixed(denoisers: Denoisers, latent: Latent, sigma: float, text_weight: float, guidance: float) -> Latent:
    """Eq. 4, with the guided image term. A model whose weight is zero is not run."""
    if text_weight == 1:
        return denoisers.text(latent, sigma)
    image = guided_image(denoisers, latent, sigma, guidance)
    return image if text_weight == 0 else _lerp(image, denoisers.text(latent, sigma), text_weight)


def sample(
    denoisers: Denoisers,
    noise: Latent,
    sigmas: Sequence[float],
    sampling: Sampling,
    second_order: bool = False,
) -> Latent:
    """Walk from pure noise down `sigmas`, one for each step, to a clean latent.

    `second_order` is DPM-Solver++(2M). It starts at the third step, since the first may be a leap.
    """
    latent, previous = noise * sigmas[0], None
    for step, (sigma, next_sigma) in enumerate(zip(sigmas, [*sigmas[1:], 0.0], strict=True)):
        text_weight = sampling.text_weight if step < sampling.steps - sampling.image_steps else 0.0
        aim = clean = mixed(denoisers, latent, sigma, text_weight, sampling.image_guidance)
        if second_order and step > 1 and next_sigma:
            aim = _lerp(
                clean, previous, math.log(next_sigma / sigma) / math.log(sigmas[step - 1] / sigma) / 2
            )
        latent, previous = _lerp(aim, latent, next_sigma / sigma) if next_sigma else clean, clean
    return latent


def geometric_sigmas(highest: float, lowest: float, steps: int) -> list[float]:
    return [highest * (lowest / highest) ** (step / max(steps - 1, 1)) for step in range(steps)]


def seeded_noise(shape: Sequence[int], seed: int) -> Latent:
    """A torch tensor, drawn on the CPU so that every device gets the same."""
    import torch

    return torch.randn(tuple(shape), generator=torch.Generator().manual_seed(seed))


def numpy_noise(shape: Sequence[int], seed: int) -> Latent:
    return np.random.default_rng(seed).standard_normal(shape, np.float32)


def _lerp(start: Latent, end: Latent, share: float) -> Latent:
    return start + share * (end - start)
