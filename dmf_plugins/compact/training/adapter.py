"""Trains an effect's LoRA and tokens on the frozen shared model."""

from pathlib import Path

import numpy as np
import torch
from torch import Tensor, nn
from torch.func import functional_call

from dmf_core.layer import CHANNELS, PAINT, TINT
from dmf_core.light import SIDE
from dmf_plugins.authoring.lighting import lit_layers
from dmf_plugins.authoring.muon import MOMENTUM
from dmf_plugins.authoring.optimizing import fit, training_device
from dmf_plugins.authoring.training_loop import Budget
from dmf_plugins.compact.adapter import Adapter
from dmf_plugins.compact.conditioning import Condition, ConditioningMask
from dmf_plugins.compact.modules import Drawer
from dmf_plugins.compact.names import LATENT_SCALE, SIGMA_MAX
from dmf_plugins.compact.network import Denoiser
from dmf_plugins.compact.training.examples import Examples
from dmf_plugins.compact.training.lighting import random_light, relit_light, relit_source
from dmf_plugins.compact.training.lora import lora_for
from dmf_plugins.compact.training.losses import SHADOW_WEIGHT, SQUARED_WEIGHT, gradient_of
from dmf_plugins.compact.training.tokens import Tokens
from dmf_plugins.compact.training.winograd import WinogradConvolutions
from dmf_plugins.compact.weights import load_base
from dmf_plugins.shared.stages import StageProgress
from dmf_plugins.shared.torch_devices import fast_dtype

# From scratch, a short run gains by long strides and a short memory: the rate and momentum for so many steps.
STEPS, RATES, MOMENTA = (300, 1500, 6000), (8e-3, 5e-3, 3e-3), (0.85, 0.9, MOMENTUM)
STEPS_A_MINUTE = 170  # roughly, on two cores; a GPU's runs are all long
LATER_RATE = 2e-3  # from another adapter


class _AdaptedModel(nn.Module):
    def __init__(self, base: Denoiser, variants: int, start: Adapter | None, charts: int) -> None:
        super().__init__()
        self.drawer, self.lora = Drawer(base), lora_for(base, start, charts)
        self.tokens = Tokens(variants, start)

    def loss(self, examples: Examples, mask: ConditioningMask, noise: Tensor) -> Tensor:
        with torch.autocast(noise.device.type, enabled=False):
            rows = torch.randint(len(examples.layers), (len(noise),), device=noise.device)
            condition = _condition(examples, mask, rows)
            tokens, asked = self.tokens(examples.variants[rows], self.drawer.model.no_text)
            unlit = examples.layers.index_select(0, rows).float()
            clean = lit_layers(unlit, condition.light).mul_(asked * LATENT_SCALE)
        weights = {f"model.{name}": weight for name, weight in self.lora.weights().items()}
        with WinogradConvolutions():
            drawn = functional_call(self.drawer, weights, (noise, tokens, *vars(condition).values()))
        gradient = gradient_of(drawn.detach() - clean, SQUARED_WEIGHT)
        if examples.seen is not None:
            seen = examples.seen.index_select(0, rows).float().clamp(max=2).sqrt()
            gradient[:, PAINT] *= torch.maximum(seen, 1 - asked)
            gradient[:, TINT] *= SHADOW_WEIGHT
        return (drawn * gradient).sum()


def train_adapter(
    examples: Examples,
    lut: Tensor | None,
    budget: Budget,
    checkpoint: Path,
    progress: StageProgress,
    start: Adapter | None = None,
    charts: int = 1,
) -> tuple[Adapter, int]:
    """The adapter, and how many steps it took. A similar effect's adapter is a good `start`."""
    device, mask = training_device(), ConditioningMask(*examples.mask.tolist())
    torch.manual_seed(0)
    base = load_base()
    adapted = _AdaptedModel(base, int(examples.variants.max()) + 1, start, charts)
    adapted.to(device)
    for frozen in adapted.lora.buffers():  # so that it need not be cast again at every step
        frozen.data = frozen.data.to(fast_dtype(device))
    on_device = examples.to(device)
    # Pure noise barely reaches the network, so one draw serves every step.
    noise = SIGMA_MAX * torch.randn(
        3 if device.type == "cpu" else 12, CHANNELS, *examples.layers.shape[2:], device=device
    )
    rate, momentum = (LATER_RATE, MOMENTUM) if start else _strides(budget, device)
    steps = fit(
        adapted, lambda: adapted.loss(on_device, mask, noise), rate, budget, checkpoint, progress, momentum
    )

    adapted.cpu()
    table = None if lut is None else lut.numpy()
    return Adapter(*adapted.lora.stored(), *adapted.tokens.stored(), examples.channels(), table, mask), steps


def _strides(budget: Budget, device: torch.device) -> tuple[float, float]:
    steps = budget.steps or (budget.minutes * STEPS_A_MINUTE if device.type == "cpu" else STEPS[-1])
    return float(np.interp(steps, STEPS, RATES)), float(np.interp(steps, STEPS, MOMENTA))


def _condition(examples: Examples, mask: ConditioningMask, rows: Tensor) -> Condition:
    photos = (
        torch.randint_like(rows, len(examples.sources)) if examples.photos is None else examples.photos[rows]
    )
    light = examples.lights[photos]
    gain, colourfulness = random_light(light)
    light = relit_light(light, gain, colourfulness)
    light[:, SIDE] = examples.sides[rows]
    source = examples.sources.index_select(0, photos) / 255
    if mask.source:  # or the work would be thrown away
        source = relit_source(source, gain, colourfulness)
    present = torch.ones_like(light[:, :1])
    return mask.apply(Condition(source, light, examples.angles[rows], examples.phases[rows], present))
