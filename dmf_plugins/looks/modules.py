"""What a look runs, as modules on tensors alone, which can be exported."""

from torch import Tensor, nn

from dmf_plugins.image_control.condition import Condition, Person, Place
from dmf_plugins.image_control.denoiser import Denoiser
from dmf_plugins.looks.latents import in_range, support_of


class Conditioned(nn.Module):
    def __init__(self, model: Denoiser) -> None:
        super().__init__()
        self.model = model

    def forward(
        self, noisy: Tensor, sigma: Tensor, token: Tensor, given: Tensor, footprint: Tensor, *parts: Tensor
    ) -> Tensor:
        """`parts` are those of a `Person`, then those of a `Place`."""
        condition = Condition.of(Person(*parts[:-2]), Place(*parts[-2:]), footprint[None, None], given)
        return self.model(noisy, sigma, condition, token)


class Limited(nn.Module):
    def forward(self, latent: Tensor, footprint: Tensor, channels: Tensor) -> Tensor:
        return in_range(latent) * support_of(footprint, channels)
