"""The text-control model (Eq. 1): DreamBooth without prior preservation, as a LoRA on the plain UNet."""

import hashlib
import shutil
from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path

import torch
from peft import LoraConfig
from peft.tuners.lora import LoraLayer

from dmf_core.errors import DmfError
from dmf_core.toml_files import convert_table
from dmf_plugins.authoring.project import Project, fingerprint
from dmf_plugins.authoring.sheets import save_sheet
from dmf_plugins.portraits import Portrait
from dmf_plugins.stable_diffusion import BASE_ID, NAME
from dmf_plugins.stable_diffusion.loading import model_name
from dmf_plugins.stable_diffusion.lora import Factors, Lora
from dmf_plugins.stable_diffusion.lora_files import Usage
from dmf_plugins.stable_diffusion.model import Model
from dmf_plugins.stable_diffusion.prompts import instance_prompt
from dmf_plugins.stable_diffusion.training.loop import Example, Trainer
from dmf_plugins.stable_diffusion.training.pictures import from_pairs, rendered
from dmf_plugins.stable_diffusion.training.recipe import TEXT_CONTROL, Recipe
from dmf_plugins.stages import Notify, StageProgress

PICTURES, SIZE, RANK = 10, 256, 8
LAYERS = ["to_q", "to_k", "to_v", "to_out.0", "ff.net.0.proj", "ff.net.2", "proj_in", "proj_out"]


@dataclass(frozen=True)
class AdapterReport:
    steps: int
    pictures: int
    loss: float
    sheet: Path  # the pictures that it learned from


def train_text_adapter(
    folder: Path,
    recipe: Recipe = TEXT_CONTROL,
    *,
    model: str | Path | None = None,
    pairs: Path | None = None,
    faces: Sequence[Portrait] = (),
    views: int = PICTURES,
    size: int = SIZE,
    progress: StageProgress = lambda *_: None,
    notify: Notify = lambda _: None,
) -> AdapterReport | None:
    """Add the adapter to the project, going on from an interrupted run. Only one process reports."""
    project, name, trainer = Project(folder), model_name(model), Trainer(recipe)
    manifest = project.effect.manifest
    convert_table({"identifier": manifest.token, "size": size}, Usage, "The token and --size")
    if not pairs and not faces:
        notify("Without --faces every picture shows one person, whose looks the effect will learn too.")
    pictures = (
        from_pairs(pairs, views, size, progress, notify)
        if pairs
        else rendered(project.assets, faces, views, size, progress)
    )
    examples = [Example(pixels, instance_prompt(manifest.token, variant)) for pixels, variant in pictures]
    seen = [(hashlib.sha256(example.edited.tobytes()).digest(), example.prompt) for example in examples]
    run = project.work / f"{NAME}-{fingerprint([], name, seen, recipe.identity)}"
    if any(run.glob("step-*")):
        notify("Going on from the last checkpoint.")
    with trainer.accelerator.main_process_first():
        parts = Model.load(name, trainer.accelerator.device, torch.float32)
    if len(parts.tokenizer(examples[0].prompt, verbose=False).input_ids) > parts.max_tokens:
        raise DmfError(f"The token {manifest.token!r} is too long for the model. Shorten it in the manifest.")
    torch.manual_seed(recipe.seed)
    parts.unet.add_adapter(
        LoraConfig(r=RANK, lora_alpha=RANK, init_lora_weights="gaussian", target_modules=LAYERS)
    )
    loss = trainer.fit(parts, examples, run, progress)
    if not trainer.accelerator.is_main_process:
        return None
    lora = Lora(f"The adapter of the effect {manifest.name}", {"unet": _factors(parts)}, manifest.token, size)
    # Another backbone's adapter has a row for each variant that the manifest lists now.
    alone = not manifest.adapters.keys() - {NAME}
    variants = [variant for variant in dict.fromkeys(variant for _, variant in pictures) if variant]
    project.store_adapter(NAME, BASE_ID, lora.save, **({"variants": variants} if alone else {}))
    for finished in project.work.glob(f"{NAME}-*/"):
        shutil.rmtree(finished)
    save_sheet([pixels for pixels, _ in pictures[:30]], 5, sheet := project.work / f"{NAME}-pictures.jpg")
    return AdapterReport(recipe.steps, len(pictures), loss, sheet)


def _factors(model: Model) -> dict[str, Factors]:
    return {
        name: Factors(*(factor["default"].weight.detach().cpu() for factor in (layer.lora_A, layer.lora_B)))
        for name, layer in model.unet.named_modules()
        if isinstance(layer, LoraLayer)
    }
