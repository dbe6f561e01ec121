"""Trains the shared image-control model on random procedural layers over real faces."""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from pathlib import Path

import msgspec
import numpy as np
import torch
from torch import Tensor, nn

from dmf_core import DmfError
from dmf_core.charts import place_chart
from dmf_core.effects.manifest import ChartSpec
from dmf_plugins.authoring.optimizing import fit, training_device
from dmf_plugins.authoring.training_loop import Budget
from dmf_plugins.compact.conditioning import Condition
from dmf_plugins.compact.names import LATENT_SCALE, SIGMA_MAX, TOKEN_WIDTH
from dmf_plugins.compact.network import Denoiser
from dmf_plugins.compact.training.draws import Draws
from dmf_plugins.compact.training.lighting import random_light, relit_light, relit_source
from dmf_plugins.compact.training.losses import denoising_loss
from dmf_plugins.compact.training.random_layers import RECIPE_LENGTH, random_layers
from dmf_plugins.compact.weights import save_base
from dmf_plugins.shared.portraits import Portrait, split_by_person
from dmf_plugins.shared.stages import Notify, StageProgress

NAMED_EFFECTS = 12
NAMED_SHARE = 0.5
VARIANTS = 3
CHARTS = (
    ChartSpec("plane", (-0.65, -0.5, 0.65, 0.5), centre=(0, 0, -0.2), wings=0.7),
    ChartSpec("billboard", (-1.2, -1.5, 1.2, 0.9), centre=(0, 0, 0.4)),
    ChartSpec("skin", (-0.7, -0.45, 0.7, 0.95)),
)


class Sources:
    """Every portrait through every kind of chart, held on the training device."""

    def __init__(self, portraits: Sequence[Portrait], device: torch.device) -> None:
        rng, rows = np.random.default_rng(0), []
        for portrait in portraits:
            for spec in CHARTS:
                box = np.array(spec.box) * rng.uniform(0.7, 1.15) + np.tile(rng.uniform(-0.15, 0.15, 2), 2)
                chart = place_chart(msgspec.structs.replace(spec, box=tuple(box)), portrait.face)
                rows.append((chart.source(portrait.frame), portrait.light))
        self.pixels, self.lights = (
            torch.from_numpy(np.stack(part)).to(device) for part in zip(*rows, strict=True)
        )

    def draw(self, count: int) -> Condition:
        rows = torch.randint(len(self.pixels), (count,), device=self.pixels.device)
        change = random_light(rows)
        source = relit_source(self.pixels[rows].permute(0, 3, 1, 2) / 255, *change)
        light = relit_light(self.lights[rows], *change)
        draw = Draws.fresh(source)
        angles = torch.cat([draw(-1.1, 1.1), draw(-0.6, 0.6), draw(-0.7, 0.7)], 1).flatten(1)
        return Condition(source, light, angles, draw(0, 1).flatten(1), draw.chance(0.92).flatten(1))


class PretrainingTask(nn.Module):
    """The model with a few named effects, which teach it to draw. Their tokens are thrown away after."""

    recipes: Tensor

    def __init__(self, model: Denoiser) -> None:
        super().__init__()
        self.model = model
        self.identifiers = nn.Parameter(torch.randn(NAMED_EFFECTS, TOKEN_WIDTH))
        self.variants = nn.Parameter(torch.randn(VARIANTS, TOKEN_WIDTH) / 2)
        self.register_buffer("recipes", torch.rand(NAMED_EFFECTS, RECIPE_LENGTH))

    def examples(
        self, sources: Sources, count: int, named_share: float
    ) -> tuple[Tensor, Tensor, Condition, Tensor]:
        """Layers, noise levels, conditions and tokens: named effects at high noise, the rest without text."""
        device = self.recipes.device
        with torch.autocast(device.type, enabled=False):
            condition = sources.draw(count)
            draw = Draws.fresh(condition.source)
            named = draw.chance(named_share).bool().view(-1)
            effect, variant = (torch.randint(n, (count,), device=device) for n in (NAMED_EFFECTS, VARIANTS))
            recipes = torch.where(named[:, None], self.recipes[effect], torch.rand_like(self.recipes[effect]))
            # Only an animation is ever given a phase.
            condition = replace(condition, phase=condition.phase * draw.chance(0.6).flatten(1))
            layers = random_layers(recipes, variant, condition)
        high = draw.log(0.3, 1e5).clamp(max=SIGMA_MAX)
        low = torch.lerp(draw.log(2e-3, 0.5), draw.log(0.5, SIGMA_MAX), draw.chance(0.2))
        tokens = torch.stack(
            [self.identifiers.index_select(0, effect), self.variants.index_select(0, variant)], 1
        )
        tokens = torch.where(named[:, None, None], tokens, self.model.no_text)
        return layers, torch.where(named, high.view(-1), low.view(-1)), condition, tokens

    @torch.no_grad()
    def score(self, sources: Sources, named: bool, batches: int = 8) -> float:
        """PSNR inside the layers: of named effects drawn from pure noise, or of others at sigma 0.1."""
        errors = []
        for _ in range(batches):
            layers, sigma, condition, tokens = self.examples(sources, 8, float(named))
            sigma = torch.full_like(sigma, SIGMA_MAX if named else 0.1)
            noisy = layers * LATENT_SCALE + sigma.view(-1, 1, 1, 1) * torch.randn_like(layers)
            condition = replace(condition, has_source=torch.ones_like(condition.has_source))
            error = self.model(noisy, sigma, condition, tokens) / LATENT_SCALE - layers
            errors.append(error[layers.abs() > 0.01])
        return float(-10 * torch.cat(errors).square().mean().log10())


@dataclass(frozen=True)
class BaseReport:
    steps: int
    training_faces: int
    held_out_faces: int
    drawing_psnr: float
    denoising_psnr: float


def checkpoint_for(output: Path) -> Path:
    """Refuses an output that is taken."""
    if output.exists():
        raise DmfError(f"{output} exists. Remove it, or give another --output.")
    if output.suffix == ".checkpoint":
        raise DmfError(f"{output} is the name of its own checkpoint. Give another --output.")
    return output.with_suffix(".checkpoint")


def train_base(
    portraits: Sequence[Portrait],
    output: Path,
    budget: Budget,
    progress: StageProgress,
    notify: Notify = lambda _: None,
) -> BaseReport:
    """Write a new shared model to `output`; an interrupted run goes on from a checkpoint beside it."""
    checkpoint, device = checkpoint_for(output), training_device()
    if checkpoint.exists():
        notify(f"Going on from {checkpoint}, with the photos that are given now.")
    training, held_out = split_by_person(portraits)
    torch.manual_seed(0)
    task = PretrainingTask(Denoiser()).to(device)
    task.model.to(memory_format=torch.channels_last)  # type: ignore[call-overload]
    sources, count = Sources(training, device), 6 if device.type == "cpu" else 32

    def loss() -> Tensor:
        return denoising_loss(task.model, *task.examples(sources, count, NAMED_SHARE))

    steps = fit(task, loss, 2e-3, budget, checkpoint, progress)
    save_base(task.model, output)
    checkpoint.unlink()
    unseen = Sources(held_out, device)
    return BaseReport(
        steps, len(training), len(held_out), task.score(unseen, True), task.score(unseen, False)
    )
