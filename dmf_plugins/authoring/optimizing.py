"""A step of training our own models: Muon, a warm-up and linear decay."""

from collections.abc import Callable
from functools import cache
from pathlib import Path

import torch
from accelerate import Accelerator
from torch import Tensor, nn

from dmf_plugins.authoring.muon import MOMENTUM, Muon
from dmf_plugins.authoring.training_loop import Budget, run_steps
from dmf_plugins.shared.stages import StageProgress
from dmf_plugins.shared.torch_devices import fast_dtype

WARM_UP = 0.02


def training_device() -> torch.device:
    return Accelerator().device


def fit(
    model: nn.Module,
    loss: Callable[[], Tensor],
    rate: float,
    budget: Budget,
    checkpoint: Path,
    progress: StageProgress,
    momentum: float = MOMENTUM,
) -> int:
    """Train the parameters that need gradients, going on from the checkpoint; returns the steps taken.

    `loss` draws its own batch on the model's device and never waits for it, so that CUDA can replay it.
    """
    trained = {name: parameter for name, parameter in model.named_parameters() if parameter.requires_grad}
    device = next(model.parameters()).device
    dtype = fast_dtype(device)
    optimiser = Muon(trained.items(), dtype, momentum)

    def update() -> Tensor:
        model.zero_grad()
        with torch.autocast(device.type, dtype, enabled=dtype != torch.float32, cache_enabled=False):
            value = loss()
        value.backward()
        nn.utils.clip_grad_norm_(trained.values(), 1.0, foreach=device.type != "mps")
        optimiser.step()
        return value

    prepared = cache(lambda: _as_cuda_graph(update) if device.type == "cuda" else update)

    def step(_: int, spent: float) -> Tensor:
        run = prepared()  # after any checkpoint is loaded, and while the rate is still zero
        optimiser.rate.fill_(rate * min(0.1 + spent / WARM_UP, 1 - spent))
        return run()

    return run_steps(step, trained, optimiser, budget, checkpoint, progress)[0]


def _as_cuda_graph(step: Callable[[], Tensor]) -> Callable[[], Tensor]:
    """The model is so small that launching its kernels one by one takes longer than running them."""
    stream = torch.cuda.Stream()
    stream.wait_stream(torch.cuda.current_stream())
    with torch.cuda.stream(stream):
        for _ in range(3):
            step()
    torch.cuda.synchronize()
    graph = torch.cuda.CUDAGraph()
    with torch.cuda.graph(graph, stream=stream):
        loss = step()

    def replay() -> Tensor:
        graph.replay()
        torch.cuda.synchronize()  # keeps the clock that drives the decay honest
        return loss

    return replay
