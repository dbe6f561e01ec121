"""Moves a trained effect's meaning out of its tokens and into its LoRA."""

from dataclasses import replace

import msgspec
import torch
from torch import Tensor
from torch.nn import functional

from dmf_core.layer import CHANNELS
from dmf_plugins.compact.adapter import Adapter, lora_keys
from dmf_plugins.compact.network import TOKEN_WIDTH, Condition, Denoiser

KEPT = 0.1  # of each token, to tell the variants apart
# Tokens reach the network through these linear layers alone, as their last inputs.
READERS = ("cond_proj", "attn2.to_k", "attn2.to_v")


def with_quiet_tokens(adapter: Adapter, base: Denoiser) -> Adapter:
    """The same model, with tokens that draw nothing without the LoRA.

    For most tokens the shared model draws a smudge of its random effects. The LoRA gains a rank for each
    token, which turns the quiet one back into the trained one.
    """
    trained = torch.cat([adapter.identifier[None], adapter.variants]).detach()
    quiet = _silent_tokens(base)[[0, *[1] * len(adapter.variants)]] + KEPT * trained
    picks = torch.linalg.pinv(torch.cat([quiet, base.no_text]).T)[: len(quiet)]
    lora, ranks = dict(adapter.lora), dict(adapter.shape.rank_pattern)
    merged = adapter.merged_into(base)
    for name in (name for name in adapter.shape.target_modules if name.endswith(READERS)):
        weight, (down, up) = merged.get_parameter(f"{name}.weight"), lora_keys(name)
        lora[down] = torch.cat([lora[down], functional.pad(picks, (weight.shape[1] - TOKEN_WIDTH, 0))])
        lora[up] = torch.cat([lora[up], weight[:, -TOKEN_WIDTH:] @ (trained - quiet).T], 1)
        ranks[name] = len(lora[down])
    shape = msgspec.structs.replace(adapter.shape, rank_pattern=ranks, alpha_pattern=dict(ranks))
    return replace(adapter, shape=shape, lora=lora, identifier=quiet[0], variants=quiet[1:])


def with_trained_tokens(adapter: Adapter, base: Denoiser) -> Adapter:
    """Undoes `with_quiet_tokens`, so that training can go on."""
    quiet = torch.cat([adapter.identifier[None], adapter.variants])
    lora, trained = dict(adapter.lora), quiet
    for name in (name for name in adapter.shape.target_modules if name.endswith(READERS)):
        down, up = lora_keys(name)
        lora[down], lora[up], added = (
            lora[down][: -len(quiet)],
            lora[up][:, : -len(quiet)],
            lora[up][:, -len(quiet) :],
        )
        if name.endswith("cond_proj"):
            weight = (base.get_parameter(f"{name}.weight") + lora[up] @ lora[down])[:, -TOKEN_WIDTH:]
            trained = quiet + torch.linalg.lstsq(weight, added).solution.T
    return replace(adapter, lora=lora, identifier=trained[0], variants=trained[1:])


def _silent_tokens(base: Denoiser, steps: int = 40) -> Tensor:
    """An identifier and a variant for which the shared model draws nothing, whatever it sees."""
    torch.manual_seed(0)
    tokens = base.no_text.detach().clone().requires_grad_()
    optimiser = torch.optim.Adam([tokens], 0.05, (0.9, 0.999), eps=1e-12)
    for _ in range(steps):
        source = functional.interpolate(torch.rand(2, 3, 6, 6), 96, mode="bilinear")
        seen = Condition(
            source, torch.rand(2, 5) ** 0.3, 0.3 * torch.randn(2, 3), torch.rand(2, 1), torch.ones(2, 1)
        )
        drawn = base.draw(
            torch.zeros(2, CHANNELS, 192, 192), seen, tokens + KEPT * torch.randn(2, *tokens.shape)
        )
        optimiser.zero_grad()
        drawn.abs().mean().backward()
        optimiser.step()
    return tokens.detach()
