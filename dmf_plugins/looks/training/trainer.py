"""Trains a look by a plan."""

from collections.abc import Sequence
from dataclasses import replace
from pathlib import Path
from typing import NamedTuple

import msgspec
import numpy as np

from dmf_core.effects.manifest import ChartSpec
from dmf_plugins.authoring.optimizing import training_device
from dmf_plugins.authoring.pair_files import Pair
from dmf_plugins.authoring.pairs import with_filter
from dmf_plugins.authoring.training_loop import Budget
from dmf_plugins.image_control.denoiser import load_denoiser
from dmf_plugins.looks.adapter import LookAdapter
from dmf_plugins.looks.training.adapter import train_adapter
from dmf_plugins.looks.training.examples import sampled_examples
from dmf_plugins.looks.training.objectives import Objective, PhotoObjective, TextureObjective
from dmf_plugins.looks.training.textures import texture_examples
from dmf_plugins.shared.stages import StageProgress


class Plan(msgspec.Struct, frozen=True):
    chart: ChartSpec
    is_texture: bool = False  # whether its marks fall differently in each pair


class Edit(NamedTuple):
    """What a look is to learn."""

    pairs: Sequence[Pair]
    variants: Sequence[str] = ()
    lut: np.ndarray | None = None

    def objective(self, plan: Plan, progress: StageProgress) -> Objective:
        pairs, device = with_filter(self.pairs, self.lut), training_device()
        if plan.is_texture:
            return TextureObjective(
                texture_examples(pairs, self.variants, plan.chart, progress), plan.chart, device
            )
        return PhotoObjective(
            sampled_examples(pairs, self.variants, plan.chart, progress), plan.chart, device
        )


def train_look(
    edit: Edit,
    plan: Plan,
    budget: Budget,
    checkpoint: Path,
    progress: StageProgress,
    start: LookAdapter | None = None,
) -> tuple[LookAdapter, int]:
    objective, lut = edit.objective(plan, progress), edit.lut
    adapter, steps = train_adapter(
        load_denoiser(), objective, len(edit.variants), budget, checkpoint, progress, start
    )
    return replace(adapter, lut=lut), steps
