"""The text-control model of a prop on a shell: the UNet's outermost blocks, and a learned position embedding.

A shell holds the prop still, so the deeper levels, which move things about, have little to do.
"""

import torch
from torch import Tensor
from torch.nn import functional

from dmf_core.layer import CHANNELS
from dmf_core.light import NEUTRAL, SIDE
from dmf_plugins.authoring.lighting import lit_layers
from dmf_plugins.compact.conditioning import Condition
from dmf_plugins.compact.modules import Drawer
from dmf_plugins.compact.names import LATENT_SCALE, PATCH, SIGMA_MAX
from dmf_plugins.compact.network import SHARP_CHANNELS, WAVES, activated

# The names of the layers that it runs start with these.
LAYERS = ("unet.conv_", "unet.time_embedding", "unet.down_blocks.0.resnets.0", "unet.up_blocks.2.resnets.1")


class ShallowDrawer(Drawer):
    def forward(self, positions: Tensor, tokens: Tensor, *given: Tensor) -> Tensor:
        """The clean latent. `positions` is the embedding: see `Adapter`."""
        condition = Condition(*given)
        raw = self._raw(positions, tokens, condition).movedim(3, 1)
        unlit = activated(functional.pixel_shuffle(raw, PATCH), 1)
        # Lighting is linear, and one product takes a fraction of the time of a pass for each step.
        pure = torch.eye(CHANNELS + 1, SHARP_CHANNELS, device=raw.device).expand(len(raw), -1, -1)
        lighting = LATENT_SCALE * lit_layers(pure[..., None], condition.light)[..., 0]
        return (lighting @ unlit.flatten(2)).view(len(raw), CHANNELS, *unlit.shape[2:])

    def unlit_patches(self, positions: Tensor, tokens: Tensor, condition: Condition) -> Tensor:
        """The layer in white light: batch x rows x columns x channels x a patch's pixels."""
        return activated(self._raw(positions, tokens, condition).unflatten(3, (SHARP_CHANNELS, PATCH**2)), 3)

    def _raw(self, positions: Tensor, tokens: Tensor, condition: Condition) -> Tensor:
        unet, side = self.model.unet, condition.light[:, SIDE]
        dtype, ones = unet.conv_norm_out.weight.dtype, torch.ones_like(side)
        white = torch.cat([ones.expand(-1, len(NEUTRAL) - 1), side], 1)
        in_white = Condition(None, white, condition.angles, condition.phase, ones)
        embedding = self.model.embedding(SIGMA_MAX * ones[:, 0], in_white, tokens)

        # Pure noise is scaled to almost nothing and the source is masked, so both are left out.
        waves = self.model.coordinates(condition, *positions.shape[1:3]).movedim(1, 3).to(dtype)
        first = functional.linear(waves, unet.conv_in.weight.flatten(1)[:, -2 * WAVES :], unet.conv_in.bias)
        shares = torch.cat([ones, condition.angles[:, :1], 2 * condition.angles[:, 1:2], side / 2], 1)
        first = (first + (shares @ positions.flatten(1)).view(first.shape).to(dtype)).movedim(3, 1)

        hidden = unet.down_blocks[0].resnets[0](first, embedding)
        hidden = unet.up_blocks[2].resnets[1](torch.cat([hidden, first], 1), embedding)
        hidden = unet.conv_act(unet.conv_norm_out(hidden)).movedim(1, 3)
        sharp = slice(SHARP_CHANNELS * PATCH**2)
        raw = functional.linear(hidden, unet.conv_out.weight.flatten(1)[sharp], unet.conv_out.bias[sharp])
        return raw.float()
