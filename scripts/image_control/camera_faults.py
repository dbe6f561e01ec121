"""What light, a lens, a sensor and a codec do to a batch of pictures."""

import torch
from chance import Chance
from torch import Tensor
from torch.nn import functional


def filmed(chance: Chance, picture: Tensor, person: Tensor) -> Tensor:
    backlit = chance.happens(0.12)
    picture = picture * torch.lerp(
        1 + backlit * chance.uniform(0, 1.5), 1 - backlit * chance.uniform(0, 0.7), person
    )
    shadow = (
        (chance.field(5) * chance.uniform(1, 6)).clamp(0, 1) * chance.uniform(-0.5, 0.5) * chance.happens(0.2)
    )
    picture = picture * (1 + shadow + chance.field(3) * chance.uniform(0, 0.2)) * chance.normal(0, 0.2).exp()
    picture = picture.clamp(1e-4, 1) ** chance.normal(0, 0.25).exp()
    grey = picture.mean(1, keepdim=True)
    picture = torch.lerp(grey, picture, chance.uniform(0.4, 1.35) * chance.happens(0.93))
    gain = 1 - chance.uniform(0, 0.8) * chance.happens(0.5)
    veil = chance.uniform(0, 0.45) * (1 - gain) * chance.happens(0.6)
    picture = picture * chance.normal(0, 0.07, 3).exp() * gain + veil
    noise = torch.randn_like(picture) * 0.5 + torch.randn_like(grey)
    picture = _blurred(chance, picture + noise * chance.uniform(0, 0.03) * chance.happens(0.3))
    grey = picture.mean(1, keepdim=True)
    chroma = functional.interpolate(functional.avg_pool2d(picture - grey, 4), scale_factor=4, mode="bilinear")
    picture = torch.lerp(picture, grey + chroma, chance.happens(0.25))
    return (picture + noise * chance.uniform(0, 0.012) * chance.happens(0.3)).clamp(0, 1)


def _blurred(chance: Chance, picture: Tensor) -> Tensor:
    """By a Gaussian that may be drawn out in any direction, or sharpened as a webcam does."""
    steps = torch.arange(-3.0, 4, device=picture.device)
    angle, sigma = chance.uniform(0, 3.15), 0.25 + chance.uniform() ** 2 * 1.3 * chance.happens(0.6)
    along = (steps * angle.cos() + steps[:, None] * angle.sin()) / (
        sigma + chance.uniform(0, 2) * chance.happens(0.12)
    )
    across = (steps * angle.sin() - steps[:, None] * angle.cos()) / sigma
    kernels = (-(along**2 + across**2) / 2).flatten(1).softmax(1).view(-1, 1, 7, 7)
    padded = functional.pad(picture, (3,) * 4, "replicate").transpose(0, 1).contiguous()
    blurred = functional.conv2d(padded, kernels, groups=len(kernels)).transpose(0, 1)
    return torch.lerp(picture, blurred, 1 - chance.happens(0.1) * 2)
