"""`dmf base train`."""

from pathlib import Path
from typing import Annotated

import typer

from dmf_core.cli.output import say
from dmf_core.cli.progress import progress_bar
from dmf_core.errors import DmfError

base_app = typer.Typer(help="Train the shared image-control model.", no_args_is_help=True)


@base_app.command()
def train(
    faces: Annotated[Path, typer.Argument(help="A folder of face photos, searched to any depth.")],
    output: Annotated[Path, typer.Option("--output", "-o")] = Path("base.safetensors"),
    minutes: Annotated[float, typer.Option(min=0.01, help="How long to train.")] = 60,
    steps: Annotated[int | None, typer.Option(min=1, help="Train this many steps instead.")] = None,
) -> None:
    """Train a new shared model. Effects only work with the model that they were trained on."""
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
