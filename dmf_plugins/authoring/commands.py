"""The authoring commands."""

import sys
from importlib.util import find_spec
from pathlib import Path
from typing import Annotated

from typer import Argument, Option

from dmf_core.cli.output import printable, say
from dmf_core.cli.progress import progress_bar
from dmf_core.effects.effect import load_effect
from dmf_core.errors import DmfError

PREVIEW_FACES = 12
TRAINING_FACES = 400  # more would spend the creator's minutes on finding faces

Folder = Annotated[Path, Argument(help="The effect's project folder.")]
Faces = Annotated[Path | None, Option(help="A folder of face photos. [default: a bundled portrait]")]


def preview(folder: Folder, faces: Faces = None) -> None:
    """Show the art on faces at several angles, without training."""
    _need_author_extra()
    from dmf_plugins.authoring.preview import preview_pack
    from dmf_plugins.collection import find_portraits

    project = load_effect(folder).folder.parent
    sheet = project / ".training" / "pack-preview.jpg"
    preview_pack(project / "assets", sheet, find_portraits(faces, limit=PREVIEW_FACES) if faces else ())
    say(f"Wrote {sheet}")


def template(output: Annotated[Path, Argument(help="A PNG file.")] = Path("face-template.png")) -> None:
    """Write the face template, to paint make-up on."""
    from PIL import Image

    from dmf_plugins.authoring.template import draw_template

    if output.suffix.lower() != ".png":
        raise DmfError(f"The template is a PNG, so {output} must end in .png.")
    with output.open("xb") as file:
        Image.fromarray(draw_template()).save(file, "PNG")
    say(f"Wrote {output}")


def train(
    folder: Folder,
    pairs: Annotated[Path | None, Option(help="Learn from this folder's before/ and after/ photos.")] = None,
    faces: Faces = None,
    minutes: Annotated[float, Option(min=0.01, max=10_000, help="How long to train.")] = 6,
    steps: Annotated[int | None, Option(min=1, help="Train this many steps instead.")] = None,
    views: Annotated[int | None, Option(min=1, max=10_000, help="How many examples to render.")] = None,
) -> None:
    """Train an effect from its assets/ or from pairs. Run it again to resume."""
    _need_author_extra()
    name = load_effect(folder).name
    from dmf_plugins.authoring.training import train_effect
    from dmf_plugins.collection import find_portraits
    from dmf_plugins.compact.training.loop import Budget

    with progress_bar() as show:
        portraits = find_portraits(faces, show, TRAINING_FACES) if faces else ()
        budget = Budget(minutes, steps)
        report = train_effect(
            folder, budget, pairs=pairs, faces=portraits, views=views, progress=show, notify=_notify
        )
    say(f"Trained {name} for {report.steps} steps on {report.views} examples.")
    say(f"On {report.held_out}: {report.psnr:.1f} dB inside the effect. Look at {report.sheet}")


def dataset(
    folders: Annotated[list[Path], Argument(metavar="FOLDER...", help="Effects' project folders.")],
    faces: Annotated[Path, Option(help="A folder of face photos.")],
    output: Annotated[Path, Option("--output", "-o", help="The dataset's folder.")],
    count: Annotated[
        int | None, Option(min=1, help="Records for each effect. [default: one a photo]")
    ] = None,
    size: Annotated[int, Option(min=64, max=2048, help="The pictures' width and height.")] = 256,
    captioner: Annotated[str, Option(help="plain or blip.")] = "plain",
    captioner_model: Annotated[str | None, Option(help="The captioner's model, by name or folder.")] = None,
    seed: Annotated[int, Option(min=0, help="Fixes the mirroring and the wording.")] = 0,
) -> None:
    """Render source, edited image and prompt for each photo. Run it again to resume."""
    _need_author_extra()
    from dmf_plugins.authoring.dataset import DatasetRecipe, make_dataset

    with progress_bar() as show:
        recipe = DatasetRecipe(size, captioner, captioner_model, seed)
        report = make_dataset(folders, faces, output, recipe, count, show)
    say(f"{output} holds {report.records} records, {report.added} of them new.")
    if report.unusable:
        count, first = len(report.unusable), report.unusable[0]
        say(f"Left out {count} photos that are unreadable or have no face, such as {first}.")


def _notify(message: str) -> None:
    print(printable(message), file=sys.stderr)


def _need_author_extra() -> None:
    if not all(map(find_spec, ("mitsuba", "scipy", "trimesh"))):
        raise DmfError(
            'Making effects needs the extra "author". In dmf\'s checkout, run: pip install ".[author]"'
        )
