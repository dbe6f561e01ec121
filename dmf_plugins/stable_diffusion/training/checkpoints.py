"""A run's latest state. One that was cut off while it was being written is never read."""

import json
import shutil
from collections.abc import Mapping
from pathlib import Path

from accelerate import Accelerator
from safetensors.torch import load_file, save_file
from torch import Tensor

WEIGHTS, PLACE = "trained.safetensors", "place.json"


class Checkpoints:
    def __init__(self, accelerator: Accelerator, trained: Mapping[str, Tensor], folder: Path) -> None:
        self._accelerator, self._trained, self._folder = accelerator, trained, folder
        # accelerate keeps the optimiser and the loss scale; it would add the whole UNet to a LoRA's.
        accelerator.register_save_state_pre_hook(lambda _, weights, __: weights.clear())
        accelerator.register_load_state_pre_hook(lambda models, _: models.clear())

    def resume(self) -> tuple[int, float]:
        """The steps taken so far, and their last loss."""
        if not (latest := max(self._folder.glob("step-*"), default=None)):
            return 0, 0.0
        self._accelerator.load_state(str(latest))
        for name, weight in load_file(latest / WEIGHTS).items():
            self._trained[name].data.copy_(weight)
        steps, loss = json.loads((latest / PLACE).read_bytes())
        return steps, loss

    def save(self, steps: int, loss: float) -> None:
        unfinished = self._folder / "unfinished"
        self._accelerator.save_state(str(unfinished))
        self._accelerator.wait_for_everyone()
        if self._accelerator.is_main_process:
            save_file(
                {name: w.detach().contiguous() for name, w in self._trained.items()}, unfinished / WEIGHTS
            )
            (unfinished / PLACE).write_text(json.dumps([steps, loss]))
            older = list(self._folder.glob("step-*"))
            unfinished.rename(self._folder / f"step-{steps:012}")
            for folder in older:
                shutil.rmtree(folder)
        self._accelerator.wait_for_everyone()
