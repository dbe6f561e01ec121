"""`dmf effects train`, and the commands that look after its results."""

from datetime import datetime
from pathlib import Path
from typing import Annotated

from typer import Argument, Context, Option

from dmf_core.cli import ProjectFolder, effect_names, progress_bar, say, say_table
from dmf_core.effects.effect import DEFAULT_BACKBONE, load_effect
from dmf_core.errors import DmfError
from dmf_core.plugins import named
from dmf_plugins.authoring import training_options as options
from dmf_plugins.authoring.commands import Faces

TRAINING_FACES = 400  # more would spend the creator's minutes on finding faces

Pairs = Annotated[Path | None, Option(help="This folder's before/ and after/ photos, in place of the art.")]


def train(
    context: Context,
    folder: ProjectFolder,
    pairs: Pairs = None,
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
    backbone: options.BackboneName = DEFAULT_BACKBONE,
    model: options.ModelName = None,
    image_model: Annotated[str | None, Option(help="stable-diffusion: draws for the score.")] = None,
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
    options.need_author_extra()
    load_effect(folder)  # a slip is told before the faces are searched
    taken = named("dmf_trainers", backbone)().options
    given = options.given_options(options.for_trainer(context), taken, backbone)
    from dmf_plugins.authoring.training import train_project
    from dmf_plugins.collection import find_portraits

    with progress_bar() as show:
        portraits = find_portraits(faces, show, TRAINING_FACES) if faces else ()
        report = train_project(
            folder, backbone, given, pairs=pairs, faces=portraits, progress=show, notify=options.notify
        )
    for line in report.lines() if report else ():
        say(line)


def score(
    folder: ProjectFolder,
    pairs: Pairs = None,
    faces: Faces = None,
    backbone: options.BackboneName = DEFAULT_BACKBONE,
) -> None:
    """Score a trained effect again, for `check` and `build`.

    \b
    dmf effects score dmf-effect-cat-ears --pairs pairs
    """
    if pairs and faces:
        raise DmfError("Pairs are scored on their own faces. Give --pairs or --faces, not both.")
    options.need_author_extra()
    from dmf_plugins.authoring.project import Project
    from dmf_plugins.authoring.training import score_project
    from dmf_plugins.authoring.training_data import CreatorData
    from dmf_plugins.collection import find_portraits

    project = Project(folder)
    with progress_bar() as show:
        portraits = find_portraits(faces, show, TRAINING_FACES) if faces else ()
        data = CreatorData(project.assets, pairs, portraits, show, options.notify)
        say(score_project(project, backbone, data, show).verdict)


def history(folder: ProjectFolder) -> None:
    """List the earlier adapters that training has kept.

    \b
    dmf effects history dmf-effect-cat-ears
    """
    from dmf_plugins.authoring.project import Project
    from dmf_plugins.authoring.scores import read_scores

    project = Project(folder)
    scores, rows = read_scores(project), []
    for version, package in [*project.versions().items(), ("now", project.package)]:
        for backbone, adapter in load_effect(package).manifest.adapters.items():
            path = package / adapter.file
            date = (
                f"{datetime.fromtimestamp(path.stat().st_mtime):%Y-%m-%d %H:%M}"
                if path.exists()
                else "missing"
            )
            rows.append((version, backbone, date, scores.get(adapter.sha256, "not recorded")))
    say_table([("VERSION", "BACKBONE", "WRITTEN", "SCORE"), *rows])


def restore(
    folder: ProjectFolder, version: Annotated[int, Argument(help="As `dmf effects history` lists it.")]
) -> None:
    """Bring back an earlier adapter and preview.

    \b
    dmf effects restore dmf-effect-cat-ears 1
    """
    from dmf_plugins.authoring.project import Project

    project = Project(folder)
    project.restore(version)
    kept = f" What it replaced is version {project.replaced}." if project.replaced else ""
    say(f"Restored version {version} of {project.effect.name}.{kept}")
