"""`dmf apply`."""

from pathlib import Path
from typing import TYPE_CHECKING, Annotated

import typer
from typer import Argument, Option

from dmf_core.cli.editor_options import with_editor
from dmf_core.cli.output import complain, say
from dmf_core.cli.progress import progress_bar
from dmf_core.errors import DmfError

if TYPE_CHECKING:
    from dmf_core.editor import Editor
    from dmf_core.jobs import Report


@with_editor
def apply(
    editor: "Editor",
    inputs: Annotated[list[Path], Argument(metavar="INPUT...", help="Videos, photos or folders of them.")],
    output: Annotated[
        Path | None,
        Option("--output", "-o", help="A folder if there are several inputs. [default: INPUT-EFFECT]"),
    ] = None,
    quality: Annotated[str, Option(help="low, medium, high or best.")] = "high",
    start: Annotated[float | None, Option(help="Seconds to leave out at the start.")] = None,
    end: Annotated[float | None, Option(help="The second at which to stop.")] = None,
    compare: Annotated[bool, Option("--compare", help="Show before and after side by side.")] = False,
    overwrite: Annotated[bool, Option("--overwrite", help="Replace an existing output.")] = False,
    allow_no_face: Annotated[bool, Option("--allow-no-face", help="Write inputs that have no face.")] = False,
) -> None:
    """Put effects on videos and photos.

    \b
    dmf apply clip.mp4 --effect burning-fire -o out.mp4
    dmf apply me.jpg --prompt "a person with the blue burning fire effect"
    """
    from dmf_core.jobs import OutputOptions, edit_files, plan_outputs

    options = OutputOptions(overwrite, allow_no_face, quality, start, end, compare)  # type: ignore[arg-type]
    jobs = plan_outputs(inputs, output, editor.label)
    failed = 0
    for job in jobs:
        with progress_bar() as show:
            [outcome] = edit_files(
                editor, [job], options, lambda path, done, total: show(path.name, done, total)
            )
        if isinstance(outcome, DmfError):
            failed += 1
            complain(outcome)
        else:
            say(_closing_line(outcome))
    if len(jobs) > 1:
        say(f"{len(jobs) - failed} of {len(jobs)} files written, {failed} failed.")
    raise typer.Exit(1 if failed else 0)


def _closing_line(report: "Report") -> str:
    details = [f"edited {report.edited} of {report.frames} frame{'s' * (report.frames != 1)}"]
    if report.frames > 1:
        details.append("the input has no sound" if report.sound == "absent" else f"sound {report.sound}")
    return f"Wrote {report.output}: {'; '.join([*details, *report.notes])}"
