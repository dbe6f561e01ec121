"""Trains an effect's LoRA and tokens on the frozen shared model."""

from pathlib import Path

import torch
from torch import Tensor

from dmf_plugins.authoring.optimizing import fit, training_device
from dmf_plugins.authoring.training_loop import Budget
from dmf_plugins.compact.adapter import Adapter
from dmf_plugins.compact.conditioning import ConditioningMask
from dmf_plugins.compact.training.examples import Examples
from dmf_plugins.compact.training.shallow_model import ShallowModel
from dmf_plugins.compact.training.whole_model import WholeModel
from dmf_plugins.shared.stages import StageProgress

CPU_BATCH, GPU_BATCH = 3, 12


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
    on_device, batch = examples.to(device), CPU_BATCH if device.type == "cpu" else GPU_BATCH
    torch.manual_seed(0)
    is_shallow = examples.seen is not None and (start is None or start.positions is not None)
    model = (
        ShallowModel(on_device, batch, start) if is_shallow else WholeModel(on_device, batch, start, charts)
    )
    rate, momentum = model.strides(budget)
    steps = fit(model, lambda: model.loss(on_device, mask), rate, budget, checkpoint, progress, momentum)

    shape, lora, positions = model.cpu().stored()
    table = None if lut is None else lut.numpy()
    return Adapter(shape, lora, *model.tokens.stored(), examples.channels(), table, mask, positions), steps
