"""The compact denoiser: a small UNet that predicts a clean layer from a noisy one, patch by patch."""

import copy
import math

import torch
from diffusers import UNet2DConditionModel
from torch import Tensor, nn
from torch.nn import functional

from dmf_core import layer, light
from dmf_core.charts import SOURCE_STEP
from dmf_plugins.compact.conditioning import Condition
from dmf_plugins.compact.names import LATENT_SCALE, PATCH, SIGMA_MAX, TOKEN_WIDTH

WAVES = 80
# The channels drawn at full resolution. A displacement is smooth, so one a patch will do.
SHARP_CHANNELS = layer.DISPLACEMENT.start
PATCH_CHANNELS = SHARP_CHANNELS * PATCH**2 + 2
_ANGLE_FREQUENCIES = (1, 2, 4, 8, 16)
_PHASE_HARMONICS = 16


class Denoiser(nn.Module):
    waves: Tensor

    def __init__(self, widths: tuple[int, ...] = (96, 128, 128)) -> None:
        super().__init__()
        source_channels = 3 * (PATCH // SOURCE_STEP) ** 2
        scalars = 3 + len(light.NEUTRAL) + 1 + 4 * len(_ANGLE_FREQUENCIES) + 2 * _PHASE_HARMONICS
        self.unet = UNet2DConditionModel(
            in_channels=PATCH_CHANNELS + source_channels + 2 * WAVES,
            out_channels=PATCH_CHANNELS + layer.CHANNELS,
            block_out_channels=widths,
            down_block_types=("DownBlock2D",) * len(widths),
            up_block_types=("UpBlock2D",) * len(widths),
            layers_per_block=1,
            norm_num_groups=8,
            attention_head_dim=4,
            cross_attention_dim=TOKEN_WIDTH,
            conv_in_kernel=1,
            conv_out_kernel=1,
            time_cond_proj_dim=scalars + TOKEN_WIDTH,
            resnet_time_scale_shift="scale_shift",
        )
        nn.init.zeros_(self.unet.conv_out.weight)
        self.no_text = nn.Parameter(torch.zeros(2, TOKEN_WIDTH))
        self.register_buffer("waves", _draw_waves())

    def forward(self, noisy: Tensor, sigma: Tensor, condition: Condition, tokens: Tensor) -> Tensor:
        """The clean latent. `tokens` is batch x 2 x TOKEN_WIDTH: the effect's identifier and its variant."""
        clean, error_variance = self._predict(noisy, sigma, condition, tokens)
        # A patch has more values than the network has channels, so at low noise the input knows finer
        # detail than the prediction. Empty pixels take none of it and stay free of static.
        trust = functional.interpolate(
            error_variance / (error_variance + sigma.view(-1, 1, 1, 1) ** 2), scale_factor=PATCH
        )
        return torch.lerp(clean, noisy, trust * (50 * clean.detach().abs()).clamp(max=1))

    def draw(self, noise: Tensor, condition: Condition, tokens: Tensor) -> Tensor:
        """The clean latent, with the input taken for pure noise."""
        return self._predict(noise, noise.new_full([len(noise)], SIGMA_MAX), condition, tokens)[0]

    def _predict(
        self, noisy: Tensor, sigma: Tensor, condition: Condition, tokens: Tensor
    ) -> tuple[Tensor, Tensor]:
        """The clean latent, and for each patch and channel the variance of its error."""
        variance = sigma.view(-1, 1, 1, 1) ** 2
        # Scaled as a Wiener filter would, so that pure noise arrives as almost nothing.
        patches = _to_patches(noisy) * (0.5 / (variance + 0.25))
        source = (2 * condition.source - 1) * condition.has_source[..., None, None]
        inputs = [patches, functional.pixel_unshuffle(source, PATCH // SOURCE_STEP)]
        inputs.append(self.coordinates(condition, *patches.shape[2:]))
        dtype = self.unet.conv_norm_out.weight.dtype
        raw = self.unet(
            torch.cat([part.to(dtype, memory_format=torch.channels_last) for part in inputs], 1),
            _timestep(sigma),
            encoder_hidden_states=tokens.to(dtype),
            timestep_cond=_features(condition, tokens).to(dtype),
        ).sample.float()
        patches, error_variance = raw.split([PATCH_CHANNELS, layer.CHANNELS], 1)
        return _from_patches(patches) * LATENT_SCALE, (0.2 * torch.sigmoid(error_variance - 2)) ** 2

    def embedding(self, sigma: Tensor, condition: Condition, tokens: Tensor) -> Tensor:
        """What the UNet gives each of its blocks."""
        features = _features(condition, tokens).to(self.unet.conv_norm_out.weight.dtype)
        return self.unet.time_embedding(self.unet.get_time_embed(features, _timestep(sigma)), features)

    def for_inference(self, device: torch.device, dtype: torch.dtype) -> "Denoiser":
        """A copy whose UNet computes in `dtype`; angles and the final blend need fp32 and keep it."""
        model = copy.deepcopy(self).to(device)
        nn.Module.to(model.unet, dtype=dtype, memory_format=torch.channels_last)  # type: ignore[call-overload]
        return model

    def coordinates(self, condition: Condition, rows: int, columns: int) -> Tensor:
        """Fourier features of each patch's place; some slide with the pose and some with the phase."""
        y, x = (torch.arange(n, device=self.waves.device) - (n - 1) / 2 for n in (rows, columns))
        drivers = torch.cat([condition.angles[:, :2].sin(), condition.phase], 1)
        offset = (drivers[:, None] * self.waves[:, 2:]).sum(2)
        per_x, per_y = self.waves[:, 0, None, None], self.waves[:, 1, None, None]
        angle = per_x * x + per_y * y[:, None] + offset[..., None, None]
        return torch.cat([angle.sin(), angle.cos()], 1)


def _draw_waves() -> Tensor:
    """Radians per patch in x and y, per sine of yaw and pitch, and per loop."""
    length = 0.04 * (math.pi / 0.04) ** torch.rand(WAVES) ** 0.7
    direction = math.pi * torch.rand(WAVES)
    waves = torch.zeros(WAVES, 5)
    waves[:, 0], waves[:, 1] = length * direction.cos(), length * direction.sin()
    parallax, rising = slice(36, 60), slice(60, WAVES)
    # transformers can leave `linspace` deaf to the default device.
    depths, speeds = (torch.linspace(*span, device=waves.device) for span in ((-4, 12, 24), (4, 16, 20)))
    waves[parallax, 2:4] = waves[parallax, :2] * waves.new_tensor([1, -1]) * depths[:, None]
    waves[rising, 4] = 2 * math.pi * (waves[rising, 1] * speeds).ceil()
    return waves


def _timestep(sigma: Tensor) -> Tensor:
    return 4 * sigma.clamp(min=1e-3).log()


def _features(condition: Condition, tokens: Tensor) -> Tensor:
    turns = [condition.angles[:, :2] * frequency for frequency in _ANGLE_FREQUENCIES]
    harmonics = torch.arange(1, _PHASE_HARMONICS + 1, device=condition.phase.device)
    angle = torch.cat([*turns, 2 * math.pi * condition.phase * harmonics], 1)
    seen = condition.has_source
    return torch.cat(
        [
            2 * condition.angles,
            3 * (condition.light - 0.7) * seen,
            seen,
            angle.sin(),
            angle.cos(),
            tokens.sum(1),
        ],
        1,
    )


def _to_patches(latent: Tensor) -> Tensor:
    sharp, displacement = latent.split([SHARP_CHANNELS, 2], 1)
    return torch.cat(
        [functional.pixel_unshuffle(sharp, PATCH), functional.avg_pool2d(displacement, PATCH)], 1
    )


def _from_patches(raw: Tensor) -> Tensor:
    sharp, displacement = raw.contiguous().split([SHARP_CHANNELS * PATCH**2, 2], 1)
    displacement = functional.interpolate(_zeroable(displacement), scale_factor=PATCH, mode="bilinear")
    return torch.cat([activated(functional.pixel_shuffle(sharp, PATCH), 1), displacement], 1)


def activated(raw: Tensor, axis: int) -> Tensor:
    """Premultiplied colour, alpha and tint, from the network's values for them along that axis."""
    colour, alpha, tint = raw.split([3, 1, 3], axis)
    alpha = _unit(alpha - 2)
    return torch.cat([_unit(colour) * alpha, alpha, _zeroable(tint)], axis)


def _unit(raw: Tensor) -> Tensor:
    """A sigmoid that reaches exactly 0 and 1, and still passes a gradient there."""
    stretched = (torch.sigmoid(raw) * 1.04).sub_(0.02)
    if not stretched.requires_grad:  # the exporter would miss a change made through `detach`
        return stretched.clamp(0, 1)
    stretched.detach().clamp_(0, 1)
    return stretched


def _zeroable(raw: Tensor) -> Tensor:
    """Exactly zero for small values, which still pass a gradient."""
    scaled = raw / 8
    return scaled.sub_(scaled.detach().clamp(-0.01, 0.01))
