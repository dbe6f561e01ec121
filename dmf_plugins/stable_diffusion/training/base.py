"""The image-control model (Eq. 2): the whole UNet, on every pair."""

import shutil
from dataclasses import dataclass
from pathlib import Path

import torch
from diffusers import StableDiffusionInstructPix2PixPipeline, UNet2DConditionModel
from torch import nn

from dmf_core import DmfError
from dmf_core.files import atomic_write
from dmf_plugins.authoring.project import digest
from dmf_plugins.shared.stages import Notify, StageProgress
from dmf_plugins.stable_diffusion.loading import model_name
from dmf_plugins.stable_diffusion.model import Model
from dmf_plugins.stable_diffusion.training.loop import FineTuner
from dmf_plugins.stable_diffusion.training.recipe import IMAGE_CONTROL, Recipe
from dmf_plugins.stable_diffusion.training.records import Records

SOURCE_DROPOUT = 0.1  # teaches Eq. 3's e_I(z, none); the paper gives no share


@dataclass(frozen=True)
class BaseReport:
    steps: int
    records: int
    loss: float


def train_image_model(
    dataset: Path,
    output: Path,
    recipe: Recipe = IMAGE_CONTROL,
    *,
    model: str | Path | None = None,
    progress: StageProgress = lambda *_: None,
    notify: Notify = lambda _: None,
) -> BaseReport | None:
    """Write a diffusers pipeline to `output`, going on from an interrupted run. Only one process reports.

    `model` is plain Stable Diffusion, or an image-control model to train further.
    """
    if output.exists():
        raise DmfError(f"{output} exists. Remove it, or give another --output.")
    records, name, tuner = Records(dataset), model_name(model), FineTuner(recipe)
    work = output.with_name(f"{output.name}.training")
    checkpoint = work / f"{digest(name, records.digest, recipe.identity)}.pt"
    if set(work.glob("[!.]*")) - {checkpoint}:
        raise DmfError(
            f"{work} holds a run with other data or settings, or one that only an earlier release "
            "can go on with. Remove it, or give another --output."
        )
    if checkpoint.exists():
        notify(f"Going on from {checkpoint}.")
    with tuner.accelerator.main_process_first():
        parts = Model.load(name, tuner.accelerator.device, torch.float32, widths=(1, 2))
    if records.size % parts.latent_step:
        raise DmfError(f"The pictures' side must be a multiple of {parts.latent_step}, not {records.size}.")
    widen(parts.unet)
    parts.unet.requires_grad_().register_to_config(sample_size=records.size // parts.latent_step)
    loss = tuner.fit(parts, records, checkpoint, progress, SOURCE_DROPOUT)
    if not tuner.accelerator.is_main_process:
        return None
    pipeline = StableDiffusionInstructPix2PixPipeline(
        parts.vae, parts.text_encoder, parts.tokenizer, parts.unet, parts.scheduler, None, None, None, False
    )
    with atomic_write(output) as draft:
        pipeline.save_pretrained(draft)
    checkpoint.unlink()
    if not any(work.glob("[!.]*")):
        shutil.rmtree(work)
    return BaseReport(recipe.steps, len(records), loss)


def widen(unet: UNet2DConditionModel) -> None:
    """Add input channels for the source's latent. They start at zero, so the UNet starts as it was."""
    first, channels = unet.conv_in, 2 * unet.config.out_channels
    added = channels - first.in_channels
    first.weight = nn.Parameter(nn.functional.pad(first.weight.detach(), (0, 0, 0, 0, 0, added)))
    first.in_channels = channels
    unet.register_to_config(in_channels=channels)
