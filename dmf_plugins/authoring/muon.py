"""Muon for matrices and convolutions, Adam for the rest.

`torch.optim.Muon` takes no convolutions, always computes in bf16, and steps one matrix at a time, which
is most of a step for a LoRA's two hundred small ones.
"""

from collections import defaultdict
from collections.abc import Iterable
from typing import Any

import torch
from torch import Tensor

MOMENTUM = 0.95
ADAM_UPDATE_SIZE = 0.2


class Muon:
    def __init__(
        self, named_parameters: Iterable[tuple[str, Tensor]], dtype: torch.dtype, momentum: float = MOMENTUM
    ) -> None:
        groups: dict[torch.Size, list[Tensor]] = defaultdict(list)
        vectors: list[Tensor] = []
        for name, parameter in named_parameters:
            is_matrix = parameter.ndim > 1 and name.endswith("weight")
            (groups[parameter.flatten(1).shape] if is_matrix else vectors).append(parameter)
        self._groups, self._dtype, self._momentum = list(groups.values()), dtype, momentum
        device = vectors[0].device
        self._momenta = [torch.zeros(len(group), *shape, device=device) for shape, group in groups.items()]
        self.rate = torch.zeros((), device=device)  # a tensor, so that a CUDA graph sees it change
        self._adam = torch.optim.Adam(vectors, self.rate, (0.9, 0.99), capturable=device.type == "cuda")

    @torch.no_grad()
    def step(self) -> None:
        for group, momentum in zip(self._groups, self._momenta, strict=True):
            gradients = torch.stack([p.grad.flatten(1) for p in group if p.grad is not None])
            momentum.lerp_(gradients, 1 - self._momentum)
            direction = _orthogonal(gradients.lerp_(momentum, self._momentum), self._dtype)
            updates = direction * (self.rate * ADAM_UPDATE_SIZE * max(direction.shape[1:]) ** 0.5)
            for parameter, update in zip(group, updates, strict=True):
                parameter -= update.reshape(parameter.shape)
        self._adam.step()

    def state_dict(self) -> dict[str, Any]:
        return {"momenta": self._momenta, "adam": self._adam.state_dict()["state"]}

    def load_state_dict(self, state: dict[str, Any]) -> None:
        for momentum, saved in zip(self._momenta, state["momenta"], strict=True):
            momentum.copy_(saved)
        self._adam.load_state_dict({**self._adam.state_dict(), "state": state["adam"]})
        self._adam.param_groups[0]["lr"] = self.rate


def _orthogonal(matrices: Tensor, dtype: torch.dtype) -> Tensor:
    """Push every singular value towards 1 by Newton-Schulz steps (Jordan et al., 2024)."""
    if matrices.shape[1] > matrices.shape[2]:
        return _orthogonal(matrices.mT, dtype).mT
    x = (matrices / (matrices.norm(dim=(1, 2), keepdim=True) + 1e-12)).to(dtype)
    for _ in range(5):
        gram = x @ x.mT
        x = torch.baddbmm(x, torch.baddbmm(gram, gram, gram, beta=-4.775, alpha=2.0315), x, beta=3.4445)
    return x.float()
