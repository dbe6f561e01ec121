"""The authoring commands."""

from pathlib import Path
from typing import Annotated

from typer import Argument, Option

from dmf_core import DmfError
from dmf_core.cli import Overwrite, ProjectFolder, progress_bar, say
from dmf_plugins.authoring.training_options import need_author_extra

PREVIEW_FACES = 12

Faces = Annotated[Path | None, Option(help="A folder of face photos. [default: a bundled portrait]")]


def preview(
    folder: ProjectFolder,
    faces: Faces = None,
    clip: Annotated[Path | None, Option(help="Also play them on this video's start.")] = None,
) -> None:
    """Show the art, and the trained effect if there is one, on faces at several angles.

    \b
    dmf effects preview dmf-effect-cat-ears --faces photos
    dmf effects preview dmf-effect-cat-ears --clip me.mp4
    """
    need_author_extra()
    from dmf_plugins.authoring.preview import preview_project
    from dmf_plugins.authoring.project import Project
    from dmf_plugins.collection import find_portraits

    project = Project(folder)
    for what, path in preview_project(
        project, find_portraits(faces, limit=PREVIEW_FACES) if faces else (), clip
    ):
        say(f"Wrote {path}: {what}.")


def template(
    output: Annotated[Path, Argument(help="A PNG file.")] = Path("face-template.png"),
    overwrite: Overwrite = False,
) -> None:
    """Write the face template, to paint make-up on.

    \b
    dmf effects template face.png
    """
    from dmf_plugins.authoring.template import draw_template
    from dmf_plugins.shared.picture_file import PictureFile

    if output.suffix.lower() != ".png":
        raise DmfError(f"The template is a PNG, so {output} must end in .png.")
    PictureFile(output, overwrite=overwrite).save(draw_template())
    say(f"Wrote {output}")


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
    """Render source, edited image and prompt for each photo. Run it again to resume.

    \b
    dmf dataset dmf-effect-cat-ears --faces photos -o data
    """
    need_author_extra()
    from dmf_plugins.authoring.dataset import DatasetRecipe, make_dataset

    with progress_bar() as show:
        recipe = DatasetRecipe(size, captioner, captioner_model, seed)
        report = make_dataset(folders, faces, output, recipe, count, show)
    say(f"{output} holds {report.records} records, {report.added} of them new.")
    if report.unusable:
        count, first = len(report.unusable), report.unusable[0]
        say(f"Left out {count} photos that are unreadable or have no face, such as {first}.")
