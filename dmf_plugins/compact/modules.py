"""The denoiser's two uses as modules on tensors alone, which can be exported."""

from torch import Tensor, nn

from dmf_plugins.compact.conditioning import Condition
from dmf_plugins.compact.network import Denoiser


class Drawer(nn.Module):
    """The text-control model."""

    def __init__(self, model: Denoiser) -> None:
        super().__init__()
        self.model = model

    def forward(self, noise: Tensor, tokens: Tensor, *condition: Tensor) -> Tensor:
        return self.model.draw(noise, Condition(*condition), tokens)


class Refiner(Drawer):
    """The image-control model."""

    def forward(self, noisy: Tensor, sigma: Tensor, *condition: Tensor) -> Tensor:
        return self.model(noisy, sigma, Condition(*condition), self.model.no_text.expand(len(noisy), -1, -1))
