"""The training loop of every model: a budget, checkpoints, and going on from them."""

import time
from collections.abc import Callable, Mapping
from dataclasses import dataclass
from pathlib import Path
from typing import Any

import torch
from torch import Tensor

from dmf_core import DmfError
from dmf_core.files import atomic_write
from dmf_core.sampler import keep_freed_memory
from dmf_plugins.shared.stages import StageProgress

CHECKPOINT_SECONDS = 30


@dataclass(frozen=True)
class Budget:
    minutes: float
    steps: int | None = None  # when given, it replaces the minutes and makes a run repeatable

    def spent(self, steps: int, seconds: float) -> float:
        return steps / self.steps if self.steps else seconds / (60 * self.minutes)


def run_steps(
    step: Callable[[int, float], Tensor],
    weights: Mapping[str, Tensor],
    optimiser: Any,
    budget: Budget,
    checkpoint: Path,
    progress: StageProgress,
    checkpoint_steps: int | None = None,
    is_main_process: bool = True,
) -> tuple[int, float]:
    """The steps taken, and their mean loss since the checkpoint before the last.

    `step` gets its number and the share of the budget that is spent, updates `weights` and gives its loss.
    """
    keep_freed_memory()
    steps, seconds, loss, losses = 0, 0.0, 0.0, []
    if checkpoint.exists():
        saved = torch.load(checkpoint, map_location="cpu")
        steps, seconds, loss = saved["steps"], saved["seconds"], saved.get("loss", loss)
        if budget.spent(steps, seconds) > 1:
            raise DmfError(
                f"The run in {checkpoint} has taken {steps} steps and {seconds / 60:.1f} minutes, "
                "which is more than was asked for. Ask for more, or delete it."
            )
        for name, weight in weights.items():
            weight.data.copy_(saved["weights"].pop(name))
        optimiser.load_state_dict(saved.pop("optimiser"))
    torch.manual_seed(steps)
    started, saved_at = time.monotonic() - seconds, seconds
    while (spent := budget.spent(steps, seconds)) < 1:
        losses.append(step(steps, spent).detach().clone())
        steps, seconds = steps + 1, time.monotonic() - started
        seconds = seconds if budget.steps else min(seconds, 60 * budget.minutes)
        due = steps % checkpoint_steps == 0 if checkpoint_steps else seconds - saved_at >= CHECKPOINT_SECONDS
        if due or budget.spent(steps, seconds) >= 1:
            mean, losses, saved_at = torch.stack(losses).mean(), [], seconds
            if not all(tensor.isfinite().all() for tensor in (mean, *weights.values())):
                raise DmfError(f"Training diverged before step {steps}. A lower learning rate may help.")
            loss = mean.item()
            if is_main_process:
                state = {"weights": dict(weights), "optimiser": optimiser.state_dict()}
                checkpoint.parent.mkdir(parents=True, exist_ok=True)
                with atomic_write(checkpoint) as draft:
                    torch.save(state | {"steps": steps, "seconds": seconds, "loss": loss}, draft)
        if is_main_process:
            progress("Training", budget.spent(steps, seconds))
    return steps, loss
