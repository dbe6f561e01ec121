"""The training loop: a budget, linear decay, checkpoints."""

import time
from collections.abc import Callable
from dataclasses import dataclass
from pathlib import Path

import torch
from accelerate import Accelerator
from torch import Tensor, nn

from dmf_core.devices import fast_dtype, keep_freed_memory
from dmf_plugins.compact.training.muon import Muon
from dmf_plugins.stages import StageProgress

CHECKPOINT_SECONDS = 30
WARM_UP = 0.02


@dataclass(frozen=True)
class Budget:
    minutes: float
    steps: int | None = None  # when given, it replaces the minutes and makes a run repeatable

    def spent(self, steps: int, seconds: float) -> float:
        return steps / self.steps if self.steps else seconds / (60 * self.minutes)


def training_device() -> torch.device:
    return Accelerator().device


def fit(
    model: nn.Module,
    loss: Callable[[], Tensor],
    rate: float,
    budget: Budget,
    checkpoint: Path,
    progress: StageProgress,
) -> int:
    """Train the parameters that need gradients, going on from the checkpoint; returns the steps taken.

    `loss` draws its own batch on the model's device and never waits for it, so that CUDA can replay it.
    """
    trained = {name: parameter for name, parameter in model.named_parameters() if parameter.requires_grad}
    device = next(model.parameters()).device
    dtype = fast_dtype(device)
    keep_freed_memory()
    optimiser = Muon(trained.items(), dtype)
    steps, seconds = 0, 0.0
    if checkpoint.exists():
        saved = torch.load(checkpoint, map_location=device)
        model.load_state_dict(saved["weights"], strict=False)
        optimiser.load_state_dict(saved["optimiser"])
        steps, seconds = saved["steps"], saved["seconds"]
    torch.manual_seed(steps)

    def train_step() -> None:
        model.zero_grad()
        with torch.autocast(device.type, dtype, enabled=dtype != torch.float32, cache_enabled=False):
            value = loss()
        value.backward()
        nn.utils.clip_grad_norm_(trained.values(), 1.0, foreach=device.type != "mps")
        optimiser.step()

    step = _as_cuda_graph(train_step) if device.type == "cuda" else train_step
    started, saved_at = time.monotonic() - seconds, seconds
    while (spent := budget.spent(steps, seconds)) < 1:
        optimiser.rate.fill_(rate * min(0.1 + spent / WARM_UP, 1 - spent))
        step()
        steps, seconds = steps + 1, time.monotonic() - started
        if seconds - saved_at >= CHECKPOINT_SECONDS or budget.spent(steps, seconds) >= 1:
            state = {
                "weights": trained,
                "optimiser": optimiser.state_dict(),
                "steps": steps,
                "seconds": seconds,
            }
            checkpoint.parent.mkdir(parents=True, exist_ok=True)
            torch.save(state, checkpoint.with_suffix(".part"))
            checkpoint.with_suffix(".part").replace(checkpoint)
            saved_at = seconds
        progress("Training", min(1, budget.spent(steps, seconds)))
    return steps


def _as_cuda_graph(step: Callable[[], None]) -> Callable[[], None]:
    """The model is so small that launching its kernels one by one takes longer than running them."""
    stream = torch.cuda.Stream()
    stream.wait_stream(torch.cuda.current_stream())
    with torch.cuda.stream(stream):
        for _ in range(3):
            step()
    torch.cuda.synchronize()
    graph = torch.cuda.CUDAGraph()
    with torch.cuda.graph(graph, stream=stream):
        step()

    def replay() -> None:
        graph.replay()
        torch.cuda.synchronize()  # keeps the clock that drives the decay honest

    return replay
