"""A LoRA in training."""

from collections.abc import Mapping

import numpy as np
import torch
from torch import Tensor, nn

from dmf_plugins.shared.adapter_file import LoraShape, LoraWeights, adaptable_layers, lora_keys


class Lora(nn.Module):
    """Adds itself to the weights at every step. peft's side branches take longer, and grow with the rank."""

    def __init__(
        self,
        base: nn.Module,
        rank: int,
        start: LoraWeights | None = None,
        ranks: Mapping[str, int] = {},
        full_rank: str = "",
    ) -> None:
        """`ranks` are those of single layers. `full_rank` names one whose rank is that of its outputs."""
        super().__init__()
        layers, self._rank = adaptable_layers(base.state_dict()), rank
        self._shapes = {name: _channels_last(weight).shape for name, weight in layers.items()}
        self.parts = nn.ModuleList(
            _Part(name, weight, ranks.get(name, rank), start, name == full_rank)
            for name, weight in layers.items()
        )

    def weights(self) -> dict[str, Tensor]:
        """The adapted weights, by the model's names."""
        return {
            f"{name}.weight": part().view(shape).movedim(-1, 1)
            for (name, shape), part in zip(self._shapes.items(), self.parts, strict=True)
        }

    def stored(self) -> tuple[LoraShape, dict[str, np.ndarray]]:
        """As peft would keep it."""
        tensors, ranks = {}, {}
        for (name, (outputs, *inputs)), part in zip(self._shapes.items(), self.parts, strict=True):
            down, up = lora_keys(name)
            tensors[down] = part.get_parameter("down_weight").detach().view(-1, *inputs).movedim(-1, 1)
            tensors[up] = part.get_parameter("up_weight").detach().view(outputs, -1, *[1] * (len(inputs) - 1))
            if len(tensors[down]) != self._rank:
                ranks[name] = len(tensors[down])
        shape = LoraShape(self._rank, self._rank, list(self._shapes), ranks, dict(ranks))
        return shape, {name: tensor.numpy() for name, tensor in tensors.items()}


def full_rank_lora(changes: Mapping[str, np.ndarray]) -> tuple[LoraShape, dict[str, np.ndarray]]:
    """The LoRA that makes exactly those changes to the named layers. One factor of each is the identity."""
    tensors, ranks = dict[str, np.ndarray](), {}
    for name, change in changes.items():
        matrix = change.reshape(len(change), -1)
        ranks[name] = rank = min(matrix.shape)
        down, up = (matrix, np.eye(rank)) if rank == len(matrix) else (np.eye(rank), matrix)
        factors = down.reshape(rank, *change.shape[1:]), up.reshape(-1, rank, *[1] * (change.ndim - 2))
        tensors |= dict(zip(lora_keys(name), factors, strict=True))
    return LoraShape(max(ranks.values()), max(ranks.values()), list(changes), ranks, dict(ranks)), tensors


class _Part(nn.Module):
    """One layer's weights as matrices, in the order of a convolution with channels last."""

    frozen: Tensor

    def __init__(
        self, name: str, weight: Tensor, rank: int, start: LoraWeights | None, is_full: bool
    ) -> None:
        super().__init__()
        frozen = _channels_last(weight).flatten(1)
        down = (2 * torch.rand(rank, frozen.shape[1]) - 1) / frozen.shape[1] ** 0.5
        up = torch.zeros(len(frozen), rank)
        if start and name in start.shape.target_modules:
            known_down, known_up = map(torch.tensor, start.factors(name))
            down = torch.cat([_channels_last(known_down).flatten(1), down[len(known_down) :]])
            up = torch.cat([known_up.flatten(1), up[:, len(known_down) :]], 1)
        elif is_full:  # with the zeros in `down` it learns at full speed
            down, up = torch.zeros_like(down), torch.eye(rank)
        self.register_buffer("frozen", frozen, persistent=False)
        self.down_weight, self.up_weight = nn.Parameter(down), nn.Parameter(up)

    def forward(self) -> Tensor:
        return torch.addmm(self.frozen, self.up_weight, self.down_weight)


def _channels_last(weight: Tensor) -> Tensor:
    return weight.movedim(1, -1)
