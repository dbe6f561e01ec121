"""The whole UNet with a LoRA, as it is trained."""

import numpy as np
import torch
from torch import Tensor, nn
from torch.func import functional_call

from dmf_core.layer import CHANNELS
from dmf_core.light import SIDE
from dmf_plugins.authoring.lighting import lit_layers
from dmf_plugins.authoring.muon import MOMENTUM
from dmf_plugins.authoring.training_loop import Budget
from dmf_plugins.compact.adapter import Adapter
from dmf_plugins.compact.conditioning import Condition, ConditioningMask
from dmf_plugins.compact.modules import Drawer
from dmf_plugins.compact.names import LATENT_SCALE, SIGMA_MAX
from dmf_plugins.compact.training.examples import Examples
from dmf_plugins.compact.training.lighting import random_light, relit_light, relit_source
from dmf_plugins.compact.training.lora import lora_for
from dmf_plugins.compact.training.losses import SQUARED_WEIGHT, gradient_of, weigh_on_shell
from dmf_plugins.compact.training.tokens import Tokens
from dmf_plugins.compact.training.winograd import WinogradConvolutions
from dmf_plugins.compact.weights import load_base
from dmf_plugins.shared.adapter_file import LoraShape
from dmf_plugins.shared.torch_devices import fast_dtype

# From scratch, a short run gains by long strides and a short memory: the rate and momentum for so many steps.
STEPS, RATES, MOMENTA = (300, 1500, 6000), (8e-3, 5e-3, 3e-3), (0.85, 0.9, MOMENTUM)
STEPS_A_MINUTE = 170  # roughly, on two cores; a GPU's runs are all long
LATER_RATE = 2e-3  # from another adapter


class WholeModel(nn.Module):
    def __init__(self, examples: Examples, batch: int, start: Adapter | None, charts: int) -> None:
        super().__init__()
        base, device, self._has_start = load_base(), examples.layers.device, start is not None
        self.drawer, self.lora = Drawer(base), lora_for(base, start, charts)
        self.tokens = Tokens(int(examples.variants.max()) + 1, start)
        self.to(device)
        for frozen in self.lora.buffers():  # so that it need not be cast again at every step
            frozen.data = frozen.data.to(fast_dtype(device))
        # Pure noise barely reaches the network, so one draw serves every step.
        self._noise = SIGMA_MAX * torch.randn(batch, CHANNELS, *examples.layers.shape[2:], device=device)

    def strides(self, budget: Budget) -> tuple[float, float]:
        """The optimiser's rate and momentum."""
        if self._has_start:
            return LATER_RATE, MOMENTUM
        steps = budget.steps or (budget.minutes * STEPS_A_MINUTE if self._noise.is_cpu else STEPS[-1])
        return float(np.interp(steps, STEPS, RATES)), float(np.interp(steps, STEPS, MOMENTA))

    def loss(self, examples: Examples, mask: ConditioningMask) -> Tensor:
        noise = self._noise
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
            weigh_on_shell(gradient, examples.seen.index_select(0, rows).float(), asked, channel_axis=1)
        return (drawn * gradient).sum()

    def stored(self) -> tuple[LoraShape, dict[str, np.ndarray], None]:
        return *self.lora.stored(), None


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
