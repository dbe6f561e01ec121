"""`dmf apply`."""

from __future__ import annotations

from pathlib import Path
from typing import TYPE_CHECKING, Annotated, Any

import typer
from typer import Argument, Option

from dmf_core.cli.output import complain, say
from dmf_core.cli.progress import progress_bar
from dmf_core.errors import DmfError
from dmf_core.sampling import Sampling
from dmf_core.settings import Settings

if TYPE_CHECKING:
    from dmf_core.jobs import Report


def apply(
    inputs: Annotated[list[Path], Argument(metavar="INPUT...", help="Videos, photos or folders of them.")],
    effect: Annotated[
        list[str] | None,
        Option("--effect", "-e", metavar="NAME|FOLDER[@FACE]", help="Repeat it to stack effects."),
    ] = None,
    prompt: Annotated[str | None, Option(help="Picks the effect, or its colour, by words.")] = None,
    output: Annotated[
        Path | None,
        Option("--output", "-o", help="A folder if there are several inputs. [default: INPUT-EFFECT]"),
    ] = None,
    faces: Annotated[str, Option(help="all, largest, or numbers such as 1,3.")] = "all",
    strength: Annotated[float, Option(help="From 0 to 1; less than 1 fades the effects.")] = 1.0,
    quality: Annotated[str, Option(help="low, medium, high or best.")] = "high",
    start: Annotated[float | None, Option(help="Seconds to leave out at the start.")] = None,
    end: Annotated[float | None, Option(help="The second at which to stop.")] = None,
    compare: Annotated[bool, Option("--compare", help="Show before and after side by side.")] = False,
    overwrite: Annotated[bool, Option("--overwrite", help="Replace an existing output.")] = False,
    allow_no_face: Annotated[bool, Option("--allow-no-face", help="Write inputs that have no face.")] = False,
    preset: Annotated[str, Option(help="fast (one step) or paper (T=50, K=20, v=0.9).")] = "fast",
    steps: Annotated[int | None, Option(help="T, the number of denoising steps.")] = None,
    image_steps: Annotated[int | None, Option(help="K, the last steps, which use no text.")] = None,
    text_weight: Annotated[float | None, Option(help="v, the text-control model's share.")] = None,
    image_guidance: Annotated[float | None, Option(help="s, the pull towards the source.")] = None,
    seed: Annotated[int, Option(help="Fixes the starting noise.")] = 0,
    stabilize: Annotated[str, Option(help="Stabilizers in order, or none.")] = "flow,lowpass",
    backbone: Annotated[str, Option(help="The diffusion model.")] = "compact",
    tracker: Annotated[str, Option(help="The face tracker.")] = "mesh",
    device: Annotated[str, Option(help="auto, cpu, cuda or mps.")] = "auto",
) -> None:
    """Put effects on videos and photos.

    \b
    dmf apply clip.mp4 --effect burning-fire -o out.mp4
    dmf apply me.jpg --prompt "a person with the blue burning fire effect"
    """
    from dmf_core.editor import Editor
    from dmf_core.jobs import OutputOptions, edit_files, plan_outputs

    sampling = Sampling.preset(
        preset,
        steps=steps,
        image_steps=image_steps,
        text_weight=text_weight,
        image_guidance=image_guidance,
        seed=seed,
    )
    stabilizers = () if _items(stabilize) == ("none",) else _items(stabilize)
    settings = Settings(sampling, stabilizers, _faces(faces), strength, backbone, tracker, device)
    options = OutputOptions(overwrite, allow_no_face, quality, start, end, compare)  # type: ignore[arg-type]
    editor = Editor(effect or (), prompt, settings)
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


def _items(text: str) -> tuple[str, ...]:
    return tuple(text.lower().replace(",", " ").split())


def _faces(text: str) -> Any:
    items = _items(text)
    return tuple(map(int, items)) if all(map(str.isdecimal, items)) else ",".join(items)


def _closing_line(report: Report) -> str:
    details = [f"edited {report.edited} of {report.frames} frame{'s' * (report.frames != 1)}"]
    if report.frames > 1:
        details.append("the input has no sound" if report.sound == "absent" else f"sound {report.sound}")
    return f"Wrote {report.output}: {'; '.join([*details, *report.notes])}"
