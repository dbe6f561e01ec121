"""`dmf base train`."""

from pathlib import Path
from typing import Annotated, Any

from typer import Argument, Option, Typer

from dmf_core.cli.output import say
from dmf_core.cli.progress import progress_bar
from dmf_core.errors import DmfError
from dmf_plugins import compact, stable_diffusion
from dmf_plugins.authoring import training_options as options

HELP = """Train the shared image-control model.

\b
dmf base train photos
"""
base_app = Typer(help=HELP, no_args_is_help=True)


@base_app.command()
def train(
    folder: Annotated[
        Path, Argument(help="compact: face photos, to any depth. stable-diffusion: what `dmf dataset` wrote.")
    ],
    output: Annotated[
        Path | None, Option("--output", "-o", help="[default: base.safetensors, or the folder image-model]")
    ] = None,
    minutes: Annotated[
        float | None, Option(min=0.01, help="compact: how long to train. [default: 60]")
    ] = None,
    steps: Annotated[int | None, Option(min=1, help="How many steps. [stable-diffusion: 30000]")] = None,
    backbone: options.BackboneName = compact.NAME,
    model: options.ModelName = None,
    batch_size: options.BatchSize = None,
    learning_rate: options.LearningRate = None,
    decay: options.Decay = None,
    mixed_precision: options.Precision = None,
    seed: options.Seed = None,
) -> None:
    """Train a new shared model. Compact effects only work with the one that they were trained on.

    \b
    dmf base train photos --minutes 60
    dmf base train data --backbone stable-diffusion -o image-model
    """
    changes: dict[str, Any] = {"batch_size": batch_size, "learning_rate": learning_rate, "decay": decay}
    changes |= {"mixed_precision": mixed_precision, "seed": seed}
    options.check_options(
        backbone, {compact.NAME: {"minutes": minutes}, stable_diffusion.NAME: changes | {"model": model}}
    )
    if backbone == compact.NAME:
        _train_compact(folder, output or Path("base.safetensors"), minutes or 60, steps)
    else:
        _train_stable_diffusion(folder, output or Path("image-model"), model, changes | {"steps": steps})


def _train_compact(faces: Path, output: Path, minutes: float, steps: int | None) -> None:
    if output.exists():
        raise DmfError(f"{output} exists. Remove it, or give another --output.")
    from dmf_plugins.collection import find_portraits
    from dmf_plugins.compact.training.base import train_base
    from dmf_plugins.compact.training.loop import Budget

    with progress_bar() as show:
        report = train_base(find_portraits(faces, show), output, Budget(minutes, steps), show)
    say(f"Wrote {output} after {report.steps} steps on {report.training_faces} faces.")
    say(
        f"On {report.held_out_faces} faces of other people: drawing {report.drawing_psnr:.1f} dB, "
        f"denoising {report.denoising_psnr:.1f} dB."
    )


def _train_stable_diffusion(dataset: Path, output: Path, model: str | None, changes: dict[str, Any]) -> None:
    from dmf_plugins.stable_diffusion.training.recipe import IMAGE_CONTROL

    recipe = IMAGE_CONTROL.but(**changes)
    stable_diffusion.need_extra()
    from dmf_plugins.stable_diffusion.training.base import train_image_model

    with progress_bar() as show:
        report = train_image_model(dataset, output, recipe, model=model, progress=show)
    if report:
        say(f"Wrote {output} after {report.steps} steps on {report.records} pairs; loss {report.loss:.4f}.")
        say("Give it to `dmf apply --backbone stable-diffusion` as --image-model.")
