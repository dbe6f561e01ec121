"""The usual noise loss (Eq. 1 and 2), through accelerate."""

import os
from collections.abc import Sequence
from pathlib import Path
from typing import NamedTuple

import numpy as np
import torch
from accelerate import Accelerator
from accelerate.state import AcceleratorState
from torch import Tensor, nn

from dmf_core import DmfError
from dmf_core.frame import Pixels
from dmf_plugins.authoring.training_loop import Budget, run_steps
from dmf_plugins.shared.stages import StageProgress
from dmf_plugins.shared.torch_devices import fast_dtype, pick_device
from dmf_plugins.stable_diffusion.model import Model
from dmf_plugins.stable_diffusion.training.recipe import Recipe


class Example(NamedTuple):
    edited: Pixels
    prompt: str
    source: Pixels | None = None  # for the image-control model


class FineTuner:
    def __init__(self, recipe: Recipe) -> None:
        self.recipe = recipe
        # accelerate keeps one precision for the whole process, and an earlier run may have had another.
        AcceleratorState._reset_state()
        self.accelerator = Accelerator(mixed_precision=recipe.mixed_precision or _usual_precision())
        if recipe.batch_size % (processes := self.accelerator.num_processes):
            raise DmfError(
                f"{processes} processes can't share a batch of {recipe.batch_size}. Set --batch-size."
            )

    def fit(
        self,
        model: Model,
        examples: Sequence[Example],
        checkpoint: Path,
        progress: StageProgress,
        source_dropout: float = 0.0,
    ) -> float:
        """Train the UNet's weights that need gradients, going on from the checkpoint.

        Gives the mean loss since the checkpoint before the last.
        """
        recipe, accelerator = self.recipe, self.accelerator
        trained = {name: weight for name, weight in model.unet.named_parameters() if weight.requires_grad}
        adam = torch.optim.AdamW(
            trained.values(), recipe.learning_rate, fused=accelerator.device.type != "mps"
        )
        unet, optimiser = accelerator.prepare(model.unet.train(), adam)

        def step(number: int, spent: float) -> Tensor:
            optimiser.param_groups[0]["lr"] = recipe.learning_rate * (1 - recipe.decay * spent)
            loss = self._loss(model, unet, examples, number, source_dropout)
            accelerator.backward(loss)
            accelerator.clip_grad_norm_(trained.values(), 1.0)
            optimiser.step()
            optimiser.zero_grad()
            return accelerator.reduce(loss.detach(), "mean")

        budget, every, main = Budget(0, recipe.steps), recipe.checkpoint_steps, accelerator.is_main_process
        _, mean_loss = run_steps(step, trained, optimiser, budget, checkpoint, progress, every, main)
        accelerator.unwrap_model(unet, keep_fp32_wrapper=False).eval()
        return mean_loss

    def _loss(
        self, model: Model, unet: nn.Module, examples: Sequence[Example], step: int, source_dropout: float
    ) -> Tensor:
        """Draws depend on the seed and the step alone, so resuming or adding processes changes none."""
        accelerator, count = self.accelerator, self.recipe.batch_size
        mine = slice(accelerator.process_index, None, accelerator.num_processes)
        rng = np.random.default_rng([self.recipe.seed, step])

        def share(values: np.ndarray) -> Tensor:
            return torch.from_numpy(values[mine]).to(accelerator.device)

        batch = [examples[index] for index in rng.integers(len(examples), size=count)[mine].tolist()]
        side = len(batch[0].edited) // model.latent_step
        shape = count, model.unet.config.out_channels, side, side
        spread, noise = (share(rng.standard_normal(shape, np.float32)) for _ in range(2))
        timesteps = share(rng.integers(len(model.scheduler.alphas_cumprod), size=count))
        with torch.no_grad(), accelerator.autocast():
            clean = model.encode_targets([example.edited for example in batch], spread)
            inputs = [model.scheduler.add_noise(clean, noise, timesteps)]
            if sources := [example.source for example in batch if example.source is not None]:
                kept = share(rng.random((count, 1, 1, 1)) >= source_dropout)
                inputs.append(model.encode_sources(sources) * kept)
            text = model.encode_text([example.prompt for example in batch])
        return nn.functional.mse_loss(unet(torch.cat(inputs, 1), timesteps, text).sample.float(), noise)


def _usual_precision() -> str:
    device = pick_device("auto")
    fastest = "bf16" if fast_dtype(device) == torch.bfloat16 else "fp16" if device.type == "cuda" else "no"
    return os.environ.get("ACCELERATE_MIXED_PRECISION", fastest)
