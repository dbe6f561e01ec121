"""The denoiser: a small U-Net that predicts a clean layer from a noisy one, the person and a token."""

from itertools import pairwise
from pathlib import Path

import torch
from safetensors.torch import load_file
from torch import Tensor, nn
from torch.nn import functional

from dmf_plugins.image_control.condition import PLANES, SCALARS, Condition
from dmf_plugins.image_control.inputs import CELL
from dmf_plugins.image_control.latent import CHANNELS, SIGMA_DATA, TOKEN_WIDTH, WEIGHTS

WIDTHS, DEPTHS, EMBEDDING = (32, 64, 96), (1, 1, 3), 128
_GROUP_OF = [0] * 4 + [1] * 3 + [2] * 4  # channels that trust the noisy input together


class Block(nn.Module):
    """It has no normalization, so a crop and a whole chart get the same answer."""

    def __init__(self, width: int) -> None:
        super().__init__()
        self.film = nn.Linear(EMBEDDING, 2 * width)
        self.spread, self.mix = nn.Conv2d(width, width, 3, padding=1), nn.Conv2d(width, width, 1)

    def forward(self, x: Tensor, embedding: Tensor) -> Tensor:
        scale, shift = self.film(embedding)[..., None, None].chunk(2, 1)
        return x + self.mix(functional.silu(torch.addcmul(shift, self.spread(x), 1 + scale)))


class Denoiser(nn.Module):
    groups: Tensor

    def __init__(self) -> None:
        super().__init__()
        self.embed = nn.Sequential(
            nn.Linear(TOKEN_WIDTH + SCALARS + 4, 2 * EMBEDDING),
            nn.SiLU(),
            nn.Linear(2 * EMBEDDING, 2 * EMBEDDING),
            nn.SiLU(),
            nn.Linear(2 * EMBEDDING, EMBEDDING),
        )
        self.stem = nn.Conv2d(CHANNELS * CELL**2 + PLANES, WIDTHS[0], 1)
        self.before = nn.ModuleList(
            nn.ModuleList(Block(width) for _ in range(depth))
            for width, depth in zip(WIDTHS, DEPTHS, strict=True)
        )
        self.down = nn.ModuleList(nn.Conv2d(*step, 2, 2) for step in pairwise(WIDTHS))
        self.up = nn.ModuleList(nn.Conv2d(after, before, 1) for before, after in pairwise(WIDTHS))
        self.after = nn.ModuleList(Block(width) for width in WIDTHS[:-1])
        self.last_film = nn.Linear(EMBEDDING, 2 * WIDTHS[0])
        self.head = nn.Conv2d(WIDTHS[0], (CHANNELS + 3) * CELL**2, 1)
        self.head.weight.data *= 0.1
        self.head.get_parameter("bias").data *= 0
        self.register_buffer("groups", torch.tensor(_GROUP_OF), persistent=False)

    def forward(self, noisy: Tensor, sigma: Tensor, condition: Condition, token: Tensor) -> Tensor:
        """The clean latent. Its sides are multiples of 8."""
        level = (sigma[:, None] / SIGMA_DATA).log()
        near = level.clamp(max=3)
        waves = [near / 2, (near * 1.5).sin(), (near * 1.5).cos(), level / 6]
        embedding = self.embed(torch.cat([token, condition.scalars, *waves], 1))
        # Scaled as a Wiener filter would, so that pure noise arrives as almost nothing.
        cells = functional.pixel_unshuffle(noisy, CELL) * (SIGMA_DATA / (sigma**2 + SIGMA_DATA**2)).view(
            -1, 1, 1, 1
        )
        x = self.stem(torch.cat([cells, condition.planes], 1).contiguous(memory_format=torch.channels_last))
        scale, shift = self.last_film(embedding)[..., None, None].chunk(2, 1)
        x = torch.addcmul(shift, self._through_levels(x, embedding), 1 + scale)
        with torch.autocast(noisy.device.type, enabled=False):  # half precision would show as bands
            mean, trust = functional.pixel_shuffle(self.head(x.float()).contiguous(), CELL).split(CHANNELS, 1)
            trust = torch.sigmoid(2 * trust - 2 * level[..., None, None] - 3)
            return torch.lerp(mean * SIGMA_DATA, noisy, trust.index_select(1, self.groups))

    def _through_levels(self, x: Tensor, embedding: Tensor) -> Tensor:
        skipped = []
        for level, blocks in enumerate(self.before):
            if level:
                skipped.append(x)
                x = self.down[level - 1](x)
            for block in blocks:  # type: ignore[attr-defined]
                x = block(x, embedding)
        for up, block in zip(self.up[::-1], self.after[::-1], strict=True):
            enlarged = functional.interpolate(up(x), scale_factor=2.0, mode="bilinear")
            x = block(enlarged + skipped.pop(), embedding)
        return x


def load_denoiser(path: Path = WEIGHTS) -> Denoiser:
    with torch.random.fork_rng([]):
        model = Denoiser()
    model.load_state_dict(load_file(path))
    return model.requires_grad_(False).eval()
