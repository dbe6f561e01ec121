"""`dmf effects train`."""

import sys
from pathlib import Path
from typing import Annotated, Any

from typer import Option

from dmf_core.cli.completion import effect_names
from dmf_core.cli.options import ProjectFolder
from dmf_core.cli.output import printable, say
from dmf_core.cli.progress import progress_bar
from dmf_core.effects.effect import load_effect
from dmf_core.errors import DmfError
from dmf_plugins import compact, stable_diffusion
from dmf_plugins.authoring import training_options as options
from dmf_plugins.authoring.commands import Faces

TRAINING_FACES = 400  # more would spend the creator's minutes on finding faces


def train(
    folder: ProjectFolder,
    pairs: Annotated[Path | None, Option(help="Learn from this folder's before/ and after/ photos.")] = None,
    faces: Faces = None,
    minutes: Annotated[
        float | None, Option(min=0.01, max=10_000, help="compact: how long to train. [default: 6]")
    ] = None,
    steps: Annotated[int | None, Option(min=1, help="How many steps. [stable-diffusion: 400]")] = None,
    views: Annotated[
        int | None, Option(min=1, max=10_000, help="How many examples to render. [stable-diffusion: 10]")
    ] = None,
    start_from: Annotated[
        str | None,
        Option(
            metavar="NAME|FOLDER",
            help="compact: take this trained effect's adapter further.",
            autocompletion=effect_names,
        ),
    ] = None,
    backbone: options.BackboneName = compact.NAME,
    model: options.ModelName = None,
    image_model: Annotated[str | None, Option(help="stable-diffusion: draws the trial picture.")] = None,
    size: Annotated[int | None, Option(help="stable-diffusion: the pictures' side. [default: 256]")] = None,
    batch_size: options.BatchSize = None,
    learning_rate: options.LearningRate = None,
    decay: options.Decay = None,
    mixed_precision: options.Precision = None,
    seed: options.Seed = None,
) -> None:
    """Train an effect from its assets/ or from pairs. Run it again to resume.

    \b
    dmf effects train dmf-effect-cat-ears
    dmf effects train dmf-effect-cat-ears --backbone stable-diffusion --faces photos
    """
    changes: dict[str, Any] = {"batch_size": batch_size, "learning_rate": learning_rate, "decay": decay}
    changes |= {"mixed_precision": mixed_precision, "seed": seed}
    own_options = {
        compact.NAME: {"minutes": minutes, "start_from": start_from},
        stable_diffusion.NAME: changes | {"model": model, "image_model": image_model, "size": size},
    }
    options.check_options(backbone, own_options)
    options.need_author_extra()
    if backbone == compact.NAME:
        _train_compact(folder, faces, minutes or 6, steps, pairs=pairs, views=views, start_from=start_from)
    else:
        given = {"pairs": pairs, "views": views, "size": size, "model": model}
        given = {name: value for name, value in given.items() if value is not None}
        _train_stable_diffusion(folder, faces, image_model, changes | {"steps": steps}, given)


def _train_compact(folder: Path, faces: Path | None, minutes: float, steps: int | None, **given: Any) -> None:
    name = load_effect(folder).name
    from dmf_plugins.authoring.training import train_effect
    from dmf_plugins.collection import find_portraits
    from dmf_plugins.compact.training.loop import Budget

    with progress_bar() as show:
        portraits = find_portraits(faces, show, TRAINING_FACES) if faces else ()
        report = train_effect(
            folder, Budget(minutes, steps), faces=portraits, progress=show, notify=_notify, **given
        )
    say(f"Trained {name} for {report.steps} steps on {report.views} examples.")
    say(f"On {report.held_out}: {report.psnr:.1f} dB inside the effect. Look at {report.sheet}")


def _train_stable_diffusion(
    folder: Path, faces: Path | None, image_model: str | None, changes: dict[str, Any], given: dict[str, Any]
) -> None:
    from dmf_plugins.stable_diffusion.training.recipe import TEXT_CONTROL

    name, recipe = load_effect(folder).name, TEXT_CONTROL.but(**changes)
    if faces and "pairs" in given:
        raise DmfError(
            "Stable Diffusion learns from the pairs' own faces. Give --pairs or --faces, not both."
        )
    stable_diffusion.need_extra()
    from dmf_plugins.collection import find_portraits
    from dmf_plugins.stable_diffusion.training.adapter import PICTURES, train_text_adapter
    from dmf_plugins.stable_diffusion.training.trial import draw_trial

    with progress_bar() as show:
        # Twice as many photos as pictures, since some will have no face.
        portraits = find_portraits(faces, show, 2 * given.get("views", PICTURES)) if faces else ()
        report = train_text_adapter(folder, recipe, faces=portraits, progress=show, notify=_notify, **given)
    if report:
        say(f"Trained {name} for {report.steps} steps on the {report.pictures} pictures in {report.sheet}")
        try:
            say(f"Look at {draw_trial(folder, given.get('model'), image_model)}")
        except DmfError as error:
            _notify(f"The adapter is stored, but no trial picture was drawn. {error}")


def _notify(message: str) -> None:
    print(printable(message), file=sys.stderr)
