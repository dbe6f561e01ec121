"""`dmf faces`."""

from functools import partial
from pathlib import Path
from typing import Annotated

from typer import Argument, Option

from dmf_core import DmfError, Settings
from dmf_core.cli import AsJson, Overwrite, plugin_names, progress_bar, say, say_json, say_table


def faces(
    source: Annotated[Path, Argument(metavar="INPUT", help="A video or photo.")],
    output: Annotated[
        Path | None, Option("--output", "-o", help="Also write a picture of the faces with their numbers.")
    ] = None,
    mattes: Annotated[
        bool, Option("--mattes", help="Show hair, skin and the other mattes in colour in that picture.")
    ] = False,
    as_json: AsJson = False,
    start: Annotated[float | None, Option(help="As for apply; numbers count from here.")] = None,
    end: Annotated[float | None, Option(help="The second at which to stop.")] = None,
    tracker: Annotated[
        str, Option(help="The face tracker.", autocompletion=plugin_names("dmf_trackers"))
    ] = Settings.tracker,
    overwrite: Overwrite = False,
) -> None:
    """Show the faces' numbers, for --faces and --effect NAME@FACE.

    \b
    dmf faces clip.mp4 -o faces.png
    dmf faces clip.mp4 --mattes -o mattes.png
    """
    from dmf_plugins.mattes.overlay import LEGEND
    from dmf_plugins.shared.picture_file import PictureFile
    from dmf_plugins.tracker.census import faces_picture, list_faces

    if mattes and not output:
        raise DmfError("--mattes draws in the picture, so add -o mattes.png.")
    picture = PictureFile(output, source, overwrite) if output else None
    with progress_bar() as show:
        progress = partial(show, source.name)
        found = list_faces(source, start=start, end=end, tracker=tracker, progress=progress, mattes=mattes)
    if not found:
        raise DmfError(f"No face was found in {source}.")
    if picture:
        picture.save(faces_picture(found))
    if as_json:
        fields = [{name: value for name, value in vars(face).items() if name != "portrait"} for face in found]
        say_json(fields)
        return
    rows = [
        (f.number, f"{f.first:.2f} to {f.last:.2f}", f.frames, f"{f.centre[0]}, {f.centre[1]}", f.width)
        for f in found
    ]
    say_table([("Face", "Seconds", "Frames", "First seen at x, y", "Width"), *rows])
    if mattes:
        say(f"The mattes' colours: {LEGEND}.")
    say(f"Wrote {output}" if output else "Add -o faces.png for a picture of them.")
