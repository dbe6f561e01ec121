"""What `dmf base train` and `dmf effects train` share."""

from collections.abc import Mapping
from typing import Annotated

from typer import Option

from dmf_core.errors import DmfError
from dmf_core.extras import need_extra

_ONLY = "stable-diffusion:"

BackboneName = Annotated[str, Option(help="compact or stable-diffusion.")]
ModelName = Annotated[str | None, Option(help=f"{_ONLY} the model to start from, by hub name or folder.")]
BatchSize = Annotated[int | None, Option(min=1, max=4096, help=f"{_ONLY} over all GPUs together.")]
LearningRate = Annotated[float | None, Option(help=f"{_ONLY} AdamW's rate. [default: 5e-5]")]
Decay = Annotated[bool | None, Option("--decay", help=f"{_ONLY} lower the rate linearly to zero.")]
Precision = Annotated[str | None, Option(help=f"{_ONLY} no, fp16 or bf16. [default: the fastest]")]
Seed = Annotated[int | None, Option(min=0, help=f"{_ONLY} fixes the batches and the noise.")]


def check_options(backbone: str, own_options: Mapping[str, Mapping[str, object]]) -> None:
    """`own_options` has, for each backbone that we train, the options that no other takes."""
    if backbone not in own_options:
        raise DmfError(f"This command trains {' and '.join(own_options)}, not {backbone!r}.")
    for owner, options in own_options.items():
        given = [name for name, value in options.items() if value is not None]
        if given and owner != backbone:
            raise DmfError(f"--{given[0].replace('_', '-')} is only for --backbone {owner}.")


def need_author_extra() -> None:
    need_extra("author", "Making effects", "mitsuba", "scipy", "trimesh")
