"""Trains a look's LoRA and tokens on the frozen denoiser."""

import copy
from pathlib import Path

import torch
from torch import Tensor, nn
from torch.func import functional_call

from dmf_plugins.authoring.lora import Lora
from dmf_plugins.authoring.optimizing import fit
from dmf_plugins.authoring.training_loop import Budget
from dmf_plugins.image_control.condition import Condition
from dmf_plugins.image_control.denoiser import Denoiser
from dmf_plugins.image_control.latent import TOKEN_WIDTH
from dmf_plugins.looks.adapter import LookAdapter
from dmf_plugins.looks.training.objectives import Objective
from dmf_plugins.shared.stages import StageProgress

RANK = 8
TOKEN_SPEED = 12  # the denoiser knows many edits by their tokens, so finding one comes before changing it


class _AdaptedModel(nn.Module):
    def __init__(self, base: Denoiser, variants: int, start: LookAdapter | None) -> None:
        super().__init__()
        self.base, self.lora = copy.deepcopy(base), Lora(base, RANK, start)
        self.identifier = nn.Parameter(torch.zeros(TOKEN_WIDTH))
        self.variants = nn.Parameter(torch.zeros(variants, TOKEN_WIDTH))
        if start:
            self.identifier.data = torch.tensor(start.identifier) / TOKEN_SPEED
            self.variants.data[: len(start.variants)] = torch.tensor(start.variants[:variants]) / TOKEN_SPEED

    def loss(self, objective: Objective) -> Tensor:
        with torch.autocast(objective.device.type, enabled=False):  # it is too small to gain from that
            weights = self.lora.weights()

            def denoise(noisy: Tensor, sigma: Tensor, condition: Condition, variants: Tensor) -> Tensor:
                token = TOKEN_SPEED * (self.identifier + self.variants.index_select(0, variants))
                return functional_call(self.base, weights, (noisy, sigma, condition, token))

            return objective.loss(denoise)


def train_adapter(
    base: Denoiser,
    objective: Objective,
    variants: int,
    budget: Budget,
    checkpoint: Path,
    progress: StageProgress,
    start: LookAdapter | None = None,
) -> tuple[LookAdapter, int]:
    """The adapter, and how many steps it took."""
    torch.manual_seed(0)
    adapted = _AdaptedModel(base, max(1, variants), start).to(objective.device)
    steps = fit(adapted, lambda: adapted.loss(objective), objective.rate, budget, checkpoint, progress)
    shape, lora = adapted.cpu().lora.stored()
    identifier, rows = (
        TOKEN_SPEED * token.detach().numpy() for token in (adapted.identifier, adapted.variants)
    )
    channels, senses, footprint = (
        t.cpu().numpy() for t in (objective.channels, objective.senses, objective.footprint)
    )
    return LookAdapter(shape, lora, identifier, rows, channels, senses, footprint, objective.steps), steps
