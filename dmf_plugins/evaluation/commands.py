"""`dmf eval`."""

from __future__ import annotations

from functools import partial
from pathlib import Path
from typing import TYPE_CHECKING, Annotated

from typer import Argument, Option

from dmf_core.cli import AsJson, Overwrite, progress_bar, say, say_json, say_table

if TYPE_CHECKING:
    from dmf_plugins.evaluation.scores import Evaluation

ROWS = {
    "tl_id": ("TL-ID", ".4f", "1: neighbouring frames are as alike as in the source"),
    "tg_id": ("TG-ID", ".4f", "1: so are all pairs of frames"),
    "identity": ("Identity", ".3f", "1: the source's face"),
    "edited_share": ("Frames edited", ".0%", "of those with a face"),
    "sharpness": ("Sharpness", ".2f", "1: the source's"),
    "motion": ("Motion", ".2f", "1: the source's"),
    "warp_error": ("Warping error", ".2f", "levels, around the head"),
    "source_warp_error": ("  in the source", ".2f", ""),
    "effect_warp_error": ("  in the effect", ".2f", ""),
    "frames": ("Frames", "d", "with a face"),
}
MAX_COLUMNS = 6


def evaluate_command(
    source: Annotated[Path, Argument(metavar="SOURCE", help="The video before the edit.")],
    edited: Annotated[Path, Argument(metavar="EDITED", help="The same frames after it, from any program.")],
    as_json: AsJson = False,
    plot: Annotated[Path | None, Option(help="Draw the figures over time: a .png, .svg or .pdf.")] = None,
    arcface: Annotated[
        Path | None, Option(help="An ArcFace ONNX file to use instead of dlib's model.")
    ] = None,
    start: Annotated[float | None, Option(help="The second of SOURCE at which EDITED starts.")] = None,
    end: Annotated[float | None, Option(help="The second of SOURCE at which EDITED ends.")] = None,
    overwrite: Overwrite = False,
) -> None:
    """Measure how well an edited video keeps identity over time.

    \b
    dmf eval clip.mp4 clip-edited.mp4 --plot consistency.png
    """
    from dmf_plugins.evaluation.files import evaluate
    from dmf_plugins.evaluation.plot import plot_file, save_plot

    destination = plot_file(plot, source, overwrite) if plot else None
    with progress_bar() as show:
        evaluation = evaluate(
            source, edited, start=start, end=end, arcface=arcface, progress=partial(show, edited.name)
        )
    if as_json:
        say_json(evaluation.as_dict())
    else:
        _say_scores(evaluation)
    if destination:
        save_plot(evaluation, destination)


def _say_scores(evaluation: Evaluation) -> None:
    columns = {"Overall": evaluation.overall}
    if len(faces := evaluation.faces) > 1:
        columns |= {f"Face {number}": faces[number] for number in evaluation.longest(MAX_COLUMNS)}
    rows = [["", *columns, ""]]
    for field, (label, form, meaning) in ROWS.items():
        values = (scores.as_dict()[field] for scores in columns.values())
        rows.append([label, *("-" if value is None else format(value, form) for value in values), meaning])
    say_table(rows)
    if len(faces) > MAX_COLUMNS:
        say(f"--json gives all {len(faces)} faces.")
    for reason in evaluation.warnings.values():
        say(f"Warning: {reason}.")
