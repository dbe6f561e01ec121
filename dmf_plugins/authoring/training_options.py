"""What `dmf base train` and `dmf effects train` share."""

import sys
from typing import TYPE_CHECKING, Annotated

from typer import Context, Option

from dmf_core import DmfError
from dmf_core.cli import printable
from dmf_plugins.shared.extras import need_extra
from dmf_plugins.shared.stages import Notify

if TYPE_CHECKING:
    from dmf_core.interfaces import Options

_ONLY = "stable-diffusion:"

BackboneName = Annotated[str, Option(help="compact, stable-diffusion or a plugin's.")]
ModelName = Annotated[str | None, Option(help=f"{_ONLY} the model to start from, by hub name or folder.")]
BatchSize = Annotated[int | None, Option(min=1, max=4096, help=f"{_ONLY} over all GPUs together.")]
LearningRate = Annotated[float | None, Option(help=f"{_ONLY} AdamW's rate. [default: 5e-5]")]
Decay = Annotated[bool | None, Option("--decay", help=f"{_ONLY} lower the rate linearly to zero.")]
Precision = Annotated[str | None, Option(help=f"{_ONLY} no, fp16 or bf16. [default: the fastest]")]
Seed = Annotated[int | None, Option(min=0, help=f"{_ONLY} fixes the batches and the noise.")]


def flag(name: str) -> str:
    return "--" + name.replace("_", "-")


def for_trainer(context: Context) -> "Options":
    """A command's options, less those that every backbone shares."""
    shared = "folder", "backbone", "pairs", "faces"
    return {name: value for name, value in context.params.items() if name not in shared}


def given_options(
    options: "Options", taken: "Options", backbone: str, notify: Notify = lambda _: None
) -> "Options":
    """Those that are set. One that the backbone's trainer does not take is refused."""
    given = {name: value for name, value in options.items() if value is not None}
    if foreign := [name for name in given if name not in taken]:
        raise DmfError(f"--backbone {backbone} takes no {flag(foreign[0])}.")
    if {"minutes", "steps"} <= given.keys():
        notify("--steps sets the length of the training, so --minutes does not.")
    return given


def notify(message: str) -> None:
    print(printable(message), file=sys.stderr)


def need_author_extra() -> None:
    need_extra("author", "Making effects", "diffusers", "mitsuba", "scipy", "torch", "trimesh")
