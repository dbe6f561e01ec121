"""The shallow model of a prop on a shell, as it is trained."""

import numpy as np
import torch
from safetensors.numpy import load_file
from torch import Tensor, nn
from torch.nn import functional

from dmf_plugins.authoring.lora import full_rank_lora
from dmf_plugins.authoring.training_loop import Budget
from dmf_plugins.compact.adapter import Adapter
from dmf_plugins.compact.conditioning import Condition, ConditioningMask
from dmf_plugins.compact.names import BASE_FILE, LATENT_SCALE, PATCH, POSITION_PLANES, POSITION_WIDTH
from dmf_plugins.compact.network import SHARP_CHANNELS
from dmf_plugins.compact.shallow import LAYERS, ShallowDrawer
from dmf_plugins.compact.training.examples import Examples
from dmf_plugins.compact.training.losses import BETA, pixel_gradient, weigh_on_shell
from dmf_plugins.compact.training.tokens import Tokens
from dmf_plugins.compact.training.winograd import WinogradConvolutions
from dmf_plugins.compact.weights import model_of
from dmf_plugins.shared.adapter_file import LoraShape, adaptable_layers

RATE, MOMENTUM = 7e-3, 0.9
POSITION_GAIN = 7  # the embedding learns this much faster than the weights
SQUARED_WEIGHT = 12  # the mean of noisy views is true, but their median is not
FROZEN = "unet.time_embedding.linear_2"  # a large square matrix, which is slow for the optimiser


class ShallowModel(nn.Module):
    """All its ranks are full, so the weights are trained themselves and turned into a LoRA afterwards."""

    def __init__(self, examples: Examples, batch: int, start: Adapter | None) -> None:
        """A `start` must be shallow too."""
        super().__init__()
        self.base, self._batch = load_file(BASE_FILE), batch
        self.drawer = ShallowDrawer(model_of(start.merged_into(self.base) if start else self.base))
        self.layers = [name for name in adaptable_layers(self.base) if name.startswith(LAYERS)]
        self.layers.remove(FROZEN)
        for name in self.layers:
            self.drawer.model.get_parameter(f"{name}.weight").requires_grad_()
        self.tokens = Tokens(int(examples.variants.max()) + 1, start)
        grid = [side // PATCH for side in examples.layers.shape[2:]]
        positions = torch.zeros(POSITION_PLANES, *grid, POSITION_WIDTH)
        if start:  # its chart may have had another size
            known = torch.tensor(start.positions).movedim(-1, 1)
            positions = functional.interpolate(known, grid, mode="bilinear").movedim(1, -1).contiguous()
        self.positions = nn.Parameter(positions / POSITION_GAIN)
        self.to(examples.layers.device)

    def strides(self, _: Budget) -> tuple[float, float]:
        return RATE, MOMENTUM

    def loss(self, examples: Examples, mask: ConditioningMask) -> Tensor:
        assert examples.seen is not None
        rows = torch.randint(len(examples.layers), (self._batch,), device=self.positions.device)
        tokens, asked = self.tokens(examples.variants[rows], self.drawer.model.no_text)
        light = functional.pad(examples.sides[rows], (examples.lights.shape[1] - 1, 0))
        given = Condition(None, light, examples.angles[rows], examples.phases[rows], None)
        condition = mask._replace(source=True).apply(given)  # there is no source to hide
        with WinogradConvolutions():
            drawn = self.drawer.unlit_patches(self.positions * POSITION_GAIN, tokens, condition)
        with torch.no_grad():
            clean = _patches(examples.layers[rows, :SHARP_CHANNELS]).mul_(asked[..., None])
            gradient = pixel_gradient(clean.sub_(drawn).mul_(-LATENT_SCALE), SQUARED_WEIGHT)
            weigh_on_shell(gradient, _patches(examples.seen[rows]), asked[..., None], channel_axis=3)
        return torch.dot(drawn.flatten(), gradient.flatten()) * (LATENT_SCALE / BETA / gradient.numel())

    def stored(self) -> tuple[LoraShape, dict[str, np.ndarray], np.ndarray]:
        weights = self.drawer.model.state_dict()
        changes = {
            name: weights[f"{name}.weight"].numpy() - self.base[f"{name}.weight"] for name in self.layers
        }
        return *full_rank_lora(changes), (self.positions * POSITION_GAIN).detach().numpy()


def _patches(layers: Tensor) -> Tensor:
    """As `unlit_patches` lays them out."""
    tiles = layers.unfold(2, PATCH, PATCH).unfold(3, PATCH, PATCH).movedim(1, 3)
    return tiles.to(torch.float32, memory_format=torch.contiguous_format).flatten(4)
