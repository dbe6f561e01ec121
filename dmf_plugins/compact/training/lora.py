"""A LoRA in training."""

import torch
from torch import Tensor, nn

from dmf_plugins.compact.adapter import Adapter, LoraShape, adaptable_layers, lora_keys
from dmf_plugins.compact.network import Denoiser

RANK = 32
# The finest level and both ends carry the detail.
WIDE_RANK = 96
WIDE_LAYERS = ("unet.conv_", "unet.down_blocks.0.res", "unet.up_blocks.1.upsamplers", "unet.up_blocks.2")


class Lora(nn.Module):
    """Adds itself to the weights at every step. peft's side branches take longer, and grow with the rank."""

    def __init__(self, base: Denoiser, start: Adapter | None = None) -> None:
        super().__init__()
        layers = adaptable_layers(base)
        self._shapes = {name: _channels_last(weight).shape for name, weight in layers.items()}
        self.parts = nn.ModuleList(_Part(name, weight, start) for name, weight in layers.items())

    def weights(self) -> dict[str, Tensor]:
        """The adapted weights, by the model's names."""
        return {
            f"{name}.weight": part().view(shape).movedim(-1, 1)
            for (name, shape), part in zip(self._shapes.items(), self.parts, strict=True)
        }

    def stored(self) -> tuple[LoraShape, dict[str, Tensor]]:
        """As peft would keep it."""
        tensors, ranks = {}, {}
        for (name, (outputs, *inputs)), part in zip(self._shapes.items(), self.parts, strict=True):
            down, up = lora_keys(name)
            tensors[down] = part.get_parameter("down_weight").detach().view(-1, *inputs).movedim(-1, 1)
            tensors[up] = part.get_parameter("up_weight").detach().view(outputs, -1, *[1] * (len(inputs) - 1))
            if len(tensors[down]) != RANK:
                ranks[name] = len(tensors[down])
        return LoraShape(RANK, RANK, list(self._shapes), ranks, dict(ranks)), tensors


class _Part(nn.Module):
    """One layer's weights as matrices, in the order of a convolution with channels last."""

    frozen: Tensor

    def __init__(self, name: str, weight: Tensor, start: Adapter | None) -> None:
        super().__init__()
        frozen = _channels_last(weight).flatten(1)
        rank = WIDE_RANK if name.startswith(WIDE_LAYERS) and weight.ndim == 4 else RANK
        down = (2 * torch.rand(rank, frozen.shape[1]) - 1) / frozen.shape[1] ** 0.5
        up = torch.zeros(len(frozen), rank)
        if start and name in start.shape.target_modules:
            known_down, known_up = start.factors(name)
            down = torch.cat([_channels_last(known_down).flatten(1), down[len(known_down) :]])
            up = torch.cat([known_up.flatten(1), up[:, len(known_down) :]], 1)
        elif name == "unet.conv_in":  # it has full rank; with the zeros in `down` it learns at full speed
            down, up = torch.zeros_like(down), torch.eye(rank)
        self.register_buffer("frozen", frozen, persistent=False)
        self.down_weight, self.up_weight = nn.Parameter(down), nn.Parameter(up)

    def forward(self) -> Tensor:
        return torch.addmm(self.frozen, self.up_weight, self.down_weight)


def _channels_last(weight: Tensor) -> Tensor:
    return weight.movedim(1, -1)
