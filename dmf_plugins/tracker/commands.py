"""`dmf faces`."""

import json
from functools import partial
from pathlib import Path
from typing import Annotated

import typer
from typer import Argument, Option

from dmf_core.cli.output import say, say_table
from dmf_core.cli.progress import progress_bar
from dmf_core.errors import DmfError
from dmf_core.settings import Settings


def faces(
    source: Annotated[Path, Argument(metavar="INPUT", help="A video or photo.")],
    output: Annotated[
        Path | None, Option("--output", "-o", help="Also write a picture of the faces with their numbers.")
    ] = None,
    as_json: Annotated[bool, Option("--json", help="Print JSON instead of the table.")] = False,
    start: Annotated[float | None, Option(help="As for apply; numbers count from here.")] = None,
    end: Annotated[float | None, Option(help="The second at which to stop.")] = None,
    tracker: Annotated[str, Option(help="The face tracker.")] = Settings.tracker,
    overwrite: Annotated[bool, Option("--overwrite", help="Replace an existing picture.")] = False,
) -> None:
    """Show the faces' numbers, for --faces and --effect NAME@FACE.

    \b
    dmf faces clip.mp4 -o faces.png
    """
    from dmf_plugins.tracker.census import list_faces, picture_file, save_picture

    destination = picture_file(output, source, overwrite) if output else None
    with progress_bar() as show:
        found = list_faces(source, start=start, end=end, tracker=tracker, progress=partial(show, source.name))
    if not found:
        raise DmfError(f"No face was found in {source}.")
    if destination:
        save_picture(found, destination)
    if as_json:
        fields = [{name: value for name, value in vars(face).items() if name != "portrait"} for face in found]
        typer.echo(json.dumps(fields, indent=2))
        return
    rows = [
        (f.number, f"{f.first:.2f} to {f.last:.2f}", f.frames, f"{f.centre[0]}, {f.centre[1]}", f.width)
        for f in found
    ]
    say_table([("Face", "Seconds", "Frames", "First seen at x, y", "Width"), *rows])
    say(f"Wrote {output}" if output else "Add -o faces.png for a picture of them.")
