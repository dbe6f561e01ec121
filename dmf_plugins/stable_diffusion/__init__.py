"""The paper's own backbone: Stable Diffusion 1.x as a text-control and an image-control model."""

from __future__ import annotations

from collections.abc import Callable, Mapping
from typing import TYPE_CHECKING

import typer

from dmf_core import hookimpl
from dmf_core.hooks import BackboneFactory
from dmf_plugins.stable_diffusion.names import BASE_ID, MODEL_VARIABLES, NAME, need_extra

if TYPE_CHECKING:
    from dmf_core.effects.effect import Effect
    from dmf_core.interfaces import Backbone, Trainer


class _Factory(BackboneFactory):
    bases = (BASE_ID,)
    preset = "paper"
    takes_models = True
    model_variables = MODEL_VARIABLES
    reads_prompts = True

    def __call__(self, device: str, **models: str) -> Backbone:
        need_extra()
        from dmf_plugins.stable_diffusion.backbone import StableDiffusionBackbone

        return StableDiffusionBackbone(device, models.get("model"), models.get("image_model"))

    def check(self, effect: Effect) -> None:
        """Raise a DmfError unless the adapter fits. This needs no weights."""
        from dmf_plugins.stable_diffusion.architecture import check_fit
        from dmf_plugins.stable_diffusion.lora_files import effect_lora

        check_fit(effect_lora(effect))


@hookimpl
def dmf_backbones() -> Mapping[str, BackboneFactory]:
    return {NAME: _Factory()}


@hookimpl
def dmf_trainers() -> Mapping[str, Callable[[], Trainer]]:
    def make() -> Trainer:
        need_extra()
        from dmf_plugins.stable_diffusion.training.adapter import StableDiffusionTrainer

        return StableDiffusionTrainer()

    return {NAME: make}


@hookimpl
def dmf_commands(effects: typer.Typer) -> None:
    from dmf_plugins.stable_diffusion.commands import import_lora

    effects.command()(import_lora)
