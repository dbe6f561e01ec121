"""Edits each input, and prints what became of it."""

from collections import Counter
from collections.abc import Generator
from contextlib import closing
from pathlib import Path
from typing import TYPE_CHECKING, Annotated

import typer
from typer import Argument, Option

from dmf_core.cli import Overwrite, complain, one_of, progress_bar, say
from dmf_plugins.shared.editor_options import with_editor

if TYPE_CHECKING:
    from dmf_core import Editor, OutputOptions, Report
    from dmf_core.jobs import Outcome

    Outcomes = Generator[Outcome, None, None]


def _rate(text: str) -> float:
    numerator, _, denominator = text.partition("/")
    try:
        return float(numerator) / float(denominator or 1)
    except (ValueError, ArithmeticError):
        raise typer.BadParameter("give a number such as 24, 29.97 or 30000/1001") from None


@with_editor
def apply(
    editor: "Editor",
    inputs: Annotated[
        list[Path], Argument(metavar="INPUT", help="Videos, photos, folders, or frames such as %04d.png.")
    ],
    output: Annotated[
        str | None,  # a Path would lose the slash that marks a folder
        Option(
            "--output", "-o", metavar="PATH", help="A file, a folder/, or frames. [default: INPUT-EFFECT]"
        ),
    ] = None,
    quality: Annotated[
        str, Option(help="low, medium, high or best.", autocompletion=one_of("low", "medium", "high", "best"))
    ] = "high",
    codec: Annotated[
        str | None,
        Option(
            help="h264, hevc, vp9, prores or ffv1. [default: an editing format's own, or else the suffix's]",
            autocompletion=one_of("h264", "hevc", "vp9", "prores", "ffv1"),
        ),
    ] = None,
    start: Annotated[float | None, Option(help="Seconds to leave out at the start.")] = None,
    end: Annotated[float | None, Option(help="The second at which to stop.")] = None,
    compare: Annotated[bool, Option("--compare", help="Show before and after side by side.")] = False,
    overlay: Annotated[
        bool, Option("--overlay", help="Write the effect alone with alpha, as .mov, .webm or PNG.")
    ] = False,
    fps: Annotated[
        float | None,
        Option(parser=_rate, metavar="RATE", help="Take numbered pictures as a video with this frame rate."),
    ] = None,
    bits: Annotated[
        int | None,
        Option(help="8 or 16, in pictures. [default: the input's]", autocompletion=one_of("8", "16")),
    ] = None,
    overwrite: Overwrite = False,
    allow_no_face: Annotated[bool, Option("--allow-no-face", help="Write inputs that have no face.")] = False,
    workers: Annotated[
        int | None, Option(help="Edit this many files at once, and skip those finished before.")
    ] = None,
    scheduler: Annotated[
        str | None, Option(metavar="ADDRESS", help="The same, on the workers of a Dask scheduler.")
    ] = None,
) -> None:
    """Put effects on videos and photos.

    \b
    dmf apply clip.mp4 --effect burning-fire -o out.mp4
    dmf apply me.jpg --prompt "a person with the blue burning fire effect"
    dmf apply duet.mp4 -e burning-fire@1 -e black-full-frame-glasses@2
    dmf apply clip.mp4 -e green-bow:colour=gold,size=1.3,from=2,to=4
    dmf apply clip.mp4 --effect burning-fire --overlay -o fire.mov
    dmf apply library/ --effect burning-fire -o edited/ --workers 4
    """
    from dmf_core import OutputOptions, Report
    from dmf_core.jobs import Skipped, edit_on_cluster, plan_outputs
    from dmf_plugins.media.sequence.pattern import as_sequences

    options = OutputOptions(overwrite, allow_no_face, quality, start, end, compare, codec, overlay, fps, bits)  # type: ignore[arg-type]
    jobs = plan_outputs(as_sequences(inputs) if fps else inputs, output, editor.label, options.codec, overlay)
    if workers is None and scheduler is None:
        outcomes = _one_by_one(editor, jobs, options)
    else:
        outcomes = _counted(
            edit_on_cluster(editor, jobs, options, scheduler=scheduler, workers=workers), jobs
        )
    counts: Counter[str] = Counter()
    with closing(outcomes):
        for outcome in outcomes:
            if isinstance(outcome, Report):
                counts["written"] += 1
                say(_closing_line(outcome))
            elif isinstance(outcome, Skipped):
                counts["skipped"] += 1
                say(f"Skipped {outcome.output}: it is finished already")
            else:
                counts["failed"] += 1
                complain(outcome)
    if len(jobs) > 1:
        skipped = f"{counts['skipped']} skipped, " if counts["skipped"] else ""
        say(f"{counts['written']} of {len(jobs)} files written, {skipped}{counts['failed']} failed.")
    raise typer.Exit(1 if counts["failed"] else 0)


def _one_by_one(editor: "Editor", jobs: list[tuple[Path, Path]], options: "OutputOptions") -> "Outcomes":
    from dmf_core.jobs import edit_files

    def progress(path: Path, done: int, total: int | None) -> None:
        if total != 1:  # a photo has no steps to show
            show(path.name, done, total)

    for job in jobs:
        with progress_bar() as show:
            [outcome] = edit_files(editor, [job], options, progress)
        yield outcome


def _counted(outcomes: "Outcomes", jobs: list[tuple[Path, Path]]) -> "Outcomes":
    """Shows a bar while it waits, and takes it away before each outcome is printed."""
    with closing(outcomes):
        for done in range(len(jobs)):
            with progress_bar() as show:
                show(f"{done} of {len(jobs)} files", done, len(jobs))
                outcome = next(outcomes)
            yield outcome


def _closing_line(report: "Report") -> str:
    details = [f"edited {report.edited} of {report.frames} frame{'s' * (report.frames != 1)}"]
    if report.frames > 1:
        details.append("the input has no sound" if report.sound == "absent" else f"sound {report.sound}")
    return f"Wrote {report.output}: {'; '.join([*details, *report.notes])}"
