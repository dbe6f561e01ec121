"""`dmf effects import-lora`."""

from pathlib import Path
from typing import Annotated

from typer import Argument, Option

from dmf_core.cli import ProjectFolder, say


def import_lora(
    folder: ProjectFolder,
    lora: Annotated[Path, Argument(help="A safetensors file, or the folder that diffusers or peft wrote.")],
    token: Annotated[str, Option(help="The words that call it up, such as 'sks glasses'.")],
    size: Annotated[int, Option(help="The side of the pictures that it was trained on.")] = 512,
    preview: Annotated[Path | None, Option(help="A picture of the effect, to publish with it.")] = None,
    overwrite: Annotated[bool, Option("--overwrite", help="Replace the adapter and the preview.")] = False,
) -> None:
    """Package a Stable Diffusion 1.x LoRA from elsewhere.

    \b
    dmf effects import-lora dmf-effect-my-hat lora.safetensors --token "sks hat"
    """
    from dmf_plugins.stable_diffusion.importing import import_lora
    from dmf_plugins.stable_diffusion.names import NAME

    effect = import_lora(folder, lora, token, size=size, preview=preview, overwrite=overwrite)
    say(f"{effect.name} now works with --backbone {NAME}.")
    if overwrite:
        say("`dmf effects history` lists what it replaced.")
    if effect.preview is None:
        say(f"Before you publish it, put a picture of it in {effect.folder / 'preview.jpg'}")
