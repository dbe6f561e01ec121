"""`dmf base train`."""

from pathlib import Path
from typing import Annotated

from typer import Argument, Context, Option, Typer

from dmf_core import DmfError
from dmf_core.cli import progress_bar, say
from dmf_core.effects.effect import DEFAULT_BACKBONE
from dmf_core.plugins import named
from dmf_plugins.authoring import training_options as options

HELP = """Train the shared image-control model.

\b
dmf base train photos
"""
base_app = Typer(help=HELP, no_args_is_help=True)


@base_app.command()
def train(
    context: Context,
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
    backbone: options.BackboneName = DEFAULT_BACKBONE,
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
    options.need_author_extra()
    from dmf_core.interfaces import BaseTrainer

    trainer = named("dmf_trainers", backbone)()
    if not isinstance(trainer, BaseTrainer):
        raise DmfError(f"The {backbone} backbone's trainer trains only effects.")
    taken = trainer.base_options
    given = options.given_options(options.for_trainer(context), taken, backbone, options.notify)
    with progress_bar() as show:
        lines = trainer.train_base(folder, {**taken, **given}, show, options.notify)
    for line in lines:
        say(line)
