"""The options that choose effects and settings, for every command that edits."""

import inspect
from collections.abc import Callable
from functools import wraps
from typing import TYPE_CHECKING, Annotated, Any

from typer import Option

from dmf_core import PRESETS, DmfError, Sampling, Settings
from dmf_core.cli import effect_names, one_of, plugin_names, say
from dmf_core.effects.catalog import plain_name
from dmf_core.plugins import backbone_named

if TYPE_CHECKING:
    from dmf_core import Editor

DEFAULTS = Settings()


def with_editor(command: Callable[..., None]) -> Callable[..., None]:
    """Gives a command the options below. Its first parameter receives the `Editor` that they describe."""
    _, *own = inspect.signature(command).parameters.values()
    shared = inspect.signature(_editor).parameters

    @wraps(command)
    def run(**values: Any) -> None:
        editor = _editor(**{name: values.pop(name) for name in shared})
        for note in editor.notes:
            say(f"Note: {note}")
        command(editor, **values)

    effect, prompt, *settings = shared.values()
    listed = [item.replace(kind=item.KEYWORD_ONLY) for item in (effect, prompt, *own, *settings)]
    run.__signature__ = inspect.Signature(listed)  # type: ignore[attr-defined]
    run.__annotations__ = {item.name: item.annotation for item in listed}
    return run


def _editor(
    effect: Annotated[
        list[str] | None,
        Option(
            "--effect",
            "-e",
            metavar="NAME|FOLDER[@FACE][:KEY=VALUE,...]",
            help="Repeat it to stack effects. The keys are colour, size, x, y, rotate, strength, from, to.",
            autocompletion=effect_names,
        ),
    ] = None,
    prompt: Annotated[str | None, Option(help="Picks the effect, or its colour, by words.")] = None,
    faces: Annotated[
        str, Option(help="all, largest, or numbers such as 1,3.", autocompletion=one_of("all", "largest"))
    ] = str(DEFAULTS.faces),
    strength: Annotated[
        list[str] | None,
        Option(
            metavar="[NAME=]NUMBER", help="From 0 to 1; less than 1 fades every effect, or the named one."
        ),
    ] = None,
    occluder: Annotated[
        str,
        Option(
            help="What finds things in front of a face, or none.",
            autocompletion=plugin_names("dmf_occluders", "none"),
        ),
    ] = DEFAULTS.occluder,
    preset: Annotated[
        str | None,
        Option(
            help="fast (one step) or paper (T=50, K=20, v=0.9). [default: the backbone's own]",
            autocompletion=one_of(*PRESETS),
        ),
    ] = None,
    steps: Annotated[int | None, Option(help="T, the denoising steps. [default: the effect's own]")] = None,
    image_steps: Annotated[int | None, Option(help="K, the last steps, which use no text.")] = None,
    text_weight: Annotated[float | None, Option(help="v, the text-control model's share.")] = None,
    image_guidance: Annotated[float | None, Option(help="s, the pull towards the source.")] = None,
    seed: Annotated[int, Option(help="Fixes the starting noise.")] = DEFAULTS.sampling.seed,
    stabilize: Annotated[
        str,
        Option(help="Stabilizers in order, or none.", autocompletion=plugin_names("dmf_stabilizers", "none")),
    ] = ",".join(DEFAULTS.stabilizers),
    finish: Annotated[
        str,
        Option(help="Finishers in order, or none.", autocompletion=plugin_names("dmf_finishers", "none")),
    ] = ",".join(DEFAULTS.finishers),
    every_frame: Annotated[
        bool, Option("--every-frame", help="Run the model on every frame, not just on key frames.")
    ] = DEFAULTS.every_frame,
    backbone: Annotated[
        str, Option(help="The diffusion model.", autocompletion=plugin_names("dmf_backbones"))
    ] = DEFAULTS.backbone,
    model: Annotated[str | None, Option(help="stable-diffusion: the model, by hub name or folder.")] = None,
    image_model: Annotated[
        str | None, Option(help="stable-diffusion: what `dmf base train` wrote. [default: InstructPix2Pix]")
    ] = None,
    tracker: Annotated[
        str, Option(help="The face tracker.", autocompletion=plugin_names("dmf_trackers"))
    ] = DEFAULTS.tracker,
    device: Annotated[
        str, Option(help="auto, cpu, cuda or mps.", autocompletion=one_of("auto", "cpu", "cuda", "mps"))
    ] = DEFAULTS.device,
) -> "Editor":
    from dmf_core import Editor

    sampling = Sampling.preset(
        backbone_named(backbone).preset if preset is None else preset,
        steps=steps,
        image_steps=image_steps,
        text_weight=text_weight,
        image_guidance=image_guidance,
        seed=seed,
    )
    strengths = dict(map(_strength, strength or ()))
    settings = Settings(
        sampling,
        stabilizers=() if _items(stabilize) == ("none",) else _items(stabilize),
        finishers=() if _items(finish) == ("none",) else _items(finish),
        faces=_faces(faces),
        strength=strengths.pop("", DEFAULTS.strength),
        strengths=strengths,
        backbone=backbone,
        tracker=tracker,
        device=device,
        occluder=occluder,
        every_frame=every_frame,
        model=model,
        image_model=image_model,
    )
    return Editor(effect or (), prompt, settings)


def _strength(text: str) -> tuple[str, float]:
    name, _, number = text.rpartition("=")
    try:
        return plain_name(name), float(number)
    except ValueError:
        raise DmfError(f"The strength must be like 0.5 or burning-fire=0.5, not {text!r}.") from None


def _items(text: str) -> tuple[str, ...]:
    return tuple(text.lower().replace(",", " ").split())


def _faces(text: str) -> Any:
    items = _items(text)
    return tuple(map(int, items)) if items and all(map(str.isdecimal, items)) else ",".join(items)
