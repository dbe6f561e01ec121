"""Packages a LoRA that was trained elsewhere as an effect's adapter."""

from dataclasses import replace
from pathlib import Path

from dmf_core import DmfError
from dmf_core.effects.effect import Effect
from dmf_core.files import convert_table
from dmf_plugins.authoring.project import Project, add_adapter
from dmf_plugins.authoring.sheets import save_preview
from dmf_plugins.media.photo.reader import read_photo
from dmf_plugins.stable_diffusion.architecture import check_fit
from dmf_plugins.stable_diffusion.lora_files import Usage, read_lora
from dmf_plugins.stable_diffusion.names import BASE_ID, NAME


def import_lora(
    folder: Path,
    lora: Path,
    token: str,
    *,
    size: int = 512,
    preview: Path | None = None,
    overwrite: bool = False,
) -> Effect:
    """`lora` is a safetensors file or the folder that diffusers or peft wrote; `token` calls it up."""
    project = Project(folder)
    convert_table({"identifier": token, "size": size}, Usage, "--token and --size")
    if not overwrite and NAME in project.effect.manifest.adapters:
        raise DmfError(f"{project.effect.name} has an adapter for {NAME}. To replace it, add --overwrite.")
    if not overwrite and preview and project.effect.preview:
        raise DmfError(f"{project.effect.preview} exists. To replace it, add --overwrite.")
    picture = read_photo(preview) if preview else None
    adapter = replace(read_lora(lora, str(lora), token), identifier=token, size=size)
    check_fit(adapter)
    with project.changing() as draft:
        add_adapter(draft, NAME, BASE_ID, adapter.save, {})
        if picture is not None:
            save_preview(picture, draft)
    return project.effect
