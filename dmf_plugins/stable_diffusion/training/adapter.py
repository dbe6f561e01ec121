"""The text-control model (Eq. 1): DreamBooth without prior preservation, as a LoRA on the plain UNet."""

from collections.abc import Sequence
from dataclasses import asdict, fields
from pathlib import Path
from typing import Any, cast

import torch
from peft import LoraConfig
from peft.tuners.lora import LoraLayer

from dmf_core import DmfError
from dmf_core.files import convert_table
from dmf_core.interfaces import Options, TrainedAdapter, TrainingJob
from dmf_plugins.authoring.sheets import save_sheet
from dmf_plugins.authoring.training import TrainingReport, train_project
from dmf_plugins.authoring.training_data import CreatorData
from dmf_plugins.shared.stages import Notify, StageProgress
from dmf_plugins.stable_diffusion.loading import model_name
from dmf_plugins.stable_diffusion.lora import Factors, Lora
from dmf_plugins.stable_diffusion.lora_files import Usage
from dmf_plugins.stable_diffusion.model import Model
from dmf_plugins.stable_diffusion.names import BASE_ID, NAME
from dmf_plugins.stable_diffusion.prompts import instance_prompt
from dmf_plugins.stable_diffusion.training.base import train_image_model
from dmf_plugins.stable_diffusion.training.loop import Example, FineTuner
from dmf_plugins.stable_diffusion.training.recipe import IMAGE_CONTROL, TEXT_CONTROL, Recipe

PICTURES, SIZE, RANK = 10, 256, 8
LAYERS = ["to_q", "to_k", "to_v", "to_out.0", "ff.net.0.proj", "ff.net.2", "proj_in", "proj_out"]


def train_text_adapter(
    folder: Path,
    recipe: Recipe = TEXT_CONTROL,
    *,
    model: str | Path | None = None,
    image_model: str | Path | None = None,
    views: int | None = None,
    size: int | None = None,
    **others: Any,
) -> TrainingReport | None:
    """`train_project` for this backbone. The `image_model` draws for the score and the preview."""
    models = {"model": model and str(model), "image_model": image_model and str(image_model)}
    options = asdict(recipe) | models | {"views": views, "size": size}
    return train_project(folder, NAME, options, **others)


class StableDiffusionTrainer:
    def __init__(self) -> None:
        own = {"model": model_name(), "image_model": None, "views": PICTURES, "size": SIZE}
        self.options = asdict(TEXT_CONTROL) | own
        self.base_options = asdict(IMAGE_CONTROL) | {"model": None, "output": "image-model"}

    def train(self, job: TrainingJob) -> TrainedAdapter | None:
        recipe, manifest, size = _recipe(job.options), job.effect.manifest, job.options["size"]
        tuner = FineTuner(recipe)
        convert_table({"identifier": manifest.token, "size": size}, Usage, "The token and --size")
        _name_limits(cast(CreatorData, job.data), job.notify)
        pictures = job.data.examples(job.options["views"], size)
        examples = [Example(p.after, instance_prompt(manifest.token, p.variant)) for p in pictures]
        with tuner.accelerator.main_process_first():
            parts = Model.load(model_name(job.options["model"]), tuner.accelerator.device, torch.float32)
        if len(parts.tokenizer(examples[0].prompt, verbose=False).input_ids) > parts.max_tokens:
            raise DmfError(
                f"The token {manifest.token!r} is too long for the model. Shorten it in the manifest."
            )
        torch.manual_seed(recipe.seed)
        parts.unet.add_adapter(
            LoraConfig(r=RANK, lora_alpha=RANK, init_lora_weights="gaussian", target_modules=LAYERS)
        )
        tuner.fit(parts, examples, job.checkpoints / "checkpoint.pt", job.progress)
        if not tuner.accelerator.is_main_process:
            return None
        lora = Lora(
            f"The adapter of the effect {manifest.name}", {"unet": _factors(parts)}, manifest.token, size
        )
        save_sheet([p.after for p in pictures[:30]], 5, job.checkpoints.with_name(f"{NAME}-pictures.jpg"))
        return TrainedAdapter(BASE_ID, lora.save, recipe.steps, len(pictures))

    def train_base(
        self, folder: Path, options: Options, progress: StageProgress, notify: Notify
    ) -> Sequence[str]:
        output, model = Path(options["output"]), options["model"]
        report = train_image_model(
            folder, output, _recipe(options), model=model, progress=progress, notify=notify
        )
        if not report:
            return []
        return [
            f"Wrote {output} after {report.steps} steps on {report.records} pairs; loss {report.loss:.4f}.",
            f"Give it to `dmf apply --backbone {NAME}` as --image-model.",
        ]


def _recipe(options: Options) -> Recipe:
    return Recipe(**{field.name: options[field.name] for field in fields(Recipe)})


def _name_limits(data: CreatorData, notify: Notify) -> None:
    if data.pairs and data.faces:
        raise DmfError(
            "Stable Diffusion learns from the pairs' own faces. Give --pairs or --faces, not both."
        )
    if not data.pairs and not data.faces:
        notify("Without --faces every picture shows one person, whose looks the effect will learn too.")
    if not data.pairs and (data.renderer.pack.filter or data.renderer.period):
        notify("This backbone draws neither a pack's filter nor an animation's loop.")


def _factors(model: Model) -> dict[str, Factors]:
    return {
        name: Factors(*(factor["default"].weight.detach().cpu() for factor in (layer.lora_A, layer.lora_B)))
        for name, layer in model.unet.named_modules()
        if isinstance(layer, LoraLayer)
    }
