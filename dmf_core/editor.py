"""The Python API: effects on a file, one image or a stream of frames."""

from __future__ import annotations

import logging
import math
from collections.abc import Generator, Iterable, Iterator, Sequence
from dataclasses import replace
from functools import cached_property, partial
from importlib.metadata import version
from os import PathLike
from pathlib import Path
from typing import TYPE_CHECKING, TypeVar, cast

from dmf_core.effects.choice import Choice, choose
from dmf_core.errors import DmfError
from dmf_core.frame import Frame
from dmf_core.interfaces import OutputOptions, Progress, Report
from dmf_core.jobs import edit_file, plan_outputs
from dmf_core.jobs.pictures import edit_pictures, edit_stream
from dmf_core.plugins import backbone_named, named
from dmf_core.settings import Settings

if TYPE_CHECKING:
    from dmf_core.pipeline import LoadedEffect
    from dmf_core.pipeline.state import Pace

Array = TypeVar("Array")
AnyFrame = TypeVar("AnyFrame", bound=Frame)
Edits = Generator[tuple[AnyFrame, bool], None, list[int]]


class Editor:
    """Effects, ready to apply. The model loads at the first use and serves every later one."""

    def __init__(
        self,
        effects: str | Path | Sequence[str | Path] = (),
        prompt: str | None = None,
        settings: Settings | None = None,
    ) -> None:
        """Each effect is written as `--effect` takes it. A prompt adjusts them or, on its own, picks them."""
        self.settings = settings or Settings()
        self._backbone = backbone_named(self.settings.backbone)
        free = self._backbone.reads_prompts
        self.choices = choose([effects] if isinstance(effects, str | Path) else effects, prompt, free=free)
        if strangers := self.settings.strengths.keys() - {choice.effect.name for choice in self.choices}:
            raise DmfError(f"A strength is given for {min(strangers)}, which is not among the effects.")
        _check_numbers(self.choices, self.settings)
        models = {"model": self.settings.model, "image_model": self.settings.image_model}
        self._models = {name: model for name, model in models.items() if model}
        if self._models and not self._backbone.takes_models:
            raise DmfError(f"The {self.settings.backbone} backbone takes no --model or --image-model.")
        named("dmf_trackers", self.settings.tracker)
        if self.settings.occluder != "none":
            named("dmf_occluders", self.settings.occluder)
        for name in self.settings.stabilizers:
            named("dmf_stabilizers", name)
        for name in self.settings.finishers:
            named("dmf_finishers", name)
        for choice in self.choices:
            choice.effect.intact_adapter_file(self.settings.backbone)

    @classmethod
    def of(cls, choices: Sequence[Choice], settings: Settings | None = None) -> Editor:
        """For effects and variants that are already chosen."""
        editor = cls([choice.effect.folder for choice in choices], settings=settings)
        editor.choices = list(choices)
        _check_numbers(editor.choices, editor.settings)
        return editor

    @property
    def label(self) -> str:
        """What a default output's name ends with."""
        return "+".join(dict.fromkeys(choice.effect.name for choice in self.choices))

    @property
    def notes(self) -> list[str]:
        """What was asked for and will not be done."""
        ignored, sampling = self.choices[0].ignored, self.settings.sampling
        notes = [f"not understood in the prompt, and left out: {', '.join(ignored)}"] if ignored else []
        if sampling.image_guidance != 1 and not sampling.uses_image_model:
            notes.append("the image guidance does nothing without image steps or a text weight under 1")
        if self.settings.faces == "largest" and any(choice.face for choice in self.choices):
            notes.append("a numbered face counts only while it is the largest")
        return notes

    @property
    def fingerprint(self) -> str:
        chosen = [(c.effect.manifest, c.variant, c.face, c.prompt, c.controls) for c in self.choices]
        return repr((version("dmf-core"), chosen, self.settings))

    def apply_file(
        self,
        source: str | PathLike[str],
        output: str | PathLike[str] | None = None,
        options: OutputOptions | None = None,
        progress: Progress | None = None,
    ) -> Report:
        """Edit a video, photo or sequence. The output defaults to `<input>-<effect>` beside the input."""
        if Path(source).is_dir():
            raise DmfError(f"{source} is a folder; give one video or photo.")
        options, output = options or OutputOptions(), None if output is None else Path(output)
        [(source, output)] = plan_outputs([Path(source)], output, self.label, options.codec, options.overlay)
        report = edit_file(self, source, output, options, progress)
        return replace(report, notes=(*self.notes, *report.notes))

    def apply_image(self, image: Array, *, allow_no_face: bool = False, overlay: bool = False) -> Array:
        """An edited copy of an array or tensor: one picture, or a batch of unrelated ones."""
        return edit_pictures(self, image, None, allow_no_face, overlay)

    def apply_batch(
        self, batch: Array, fps: float = 30, *, allow_no_face: bool = False, overlay: bool = False
    ) -> Array:
        """The same for a batch that is the frames of one video."""
        checked = OutputOptions(fps=fps)
        return edit_pictures(self, batch, checked.fps, allow_no_face, overlay)

    def apply_frames(
        self, frames: Iterable[tuple[float, Array]], *, overlay: bool = False, real_time: bool = False
    ) -> Iterator[Array]:
        """Edited copies of a stream of (seconds, picture), each given before the next is asked for."""
        return edit_stream(partial(self.edit_live, real_time=real_time), frames, overlay)

    def edit(self, frames: Iterable[AnyFrame], *, draw_from: float = -math.inf) -> Edits[AnyFrame]:
        """Edit frames in place, and say for each whether a face was edited; see `FrameEditor`."""
        return self._run(frames, draw_from, "file")

    def edit_live(self, frames: Iterable[AnyFrame], *, real_time: bool = False) -> Edits[AnyFrame]:
        """Like `edit`, but each frame is given back before the next is asked for.

        In `real_time` a frame takes the layers that are ready, so the result depends on the machine's speed.
        """
        return self._run(frames, -math.inf, "real time" if real_time else "live")

    def _run(self, frames: Iterable[AnyFrame], draw_from: float, pace: Pace) -> Edits[AnyFrame]:
        from dmf_core.pipeline import run_stages

        missing = _numbers_in(self.settings) | {choice.face for choice in self.choices if choice.face}
        late = [choice for choice in self.choices if choice.controls.start]
        for state in run_stages(frames, self.effects, self.settings, draw_from, pace):
            missing -= {sighting.face.number for sighting in state.sightings.values()}
            late = [choice for choice in late if choice.controls.start >= state.frame.time]
            yield cast(AnyFrame, state.given), bool(state.sightings)
        for choice in late if pace == "file" else ():
            logging.getLogger("dmf").warning("The input ends before `from` of %s.", choice.effect.name)
        if pace != "file" and missing:  # a stream has no report, and its faces could have come at any time
            logging.getLogger("dmf").warning("No face numbered %s was found.", min(missing))
        return sorted(missing)

    @cached_property
    def effects(self) -> list[LoadedEffect]:
        # Checks of the input need not wait for this import.
        from dmf_core.pipeline import LoadedEffect

        backbone = self._backbone(self.settings.device, **self._models)
        parts = [
            replace(choice, effect=replace(part, instance=index))
            for index, choice in enumerate(self.choices)
            for part in choice.effect.parts(self.settings.backbone)
        ]
        return [LoadedEffect(part, backbone, self.settings.sampling) for part in parts]


def _numbers_in(settings: Settings) -> set[int]:
    return set(settings.faces) if isinstance(settings.faces, tuple) else set()


def _check_numbers(choices: Sequence[Choice], settings: Settings) -> None:
    chosen, served = _numbers_in(settings), {choice.face for choice in choices}
    for choice in choices:
        if chosen and choice.face and choice.face not in chosen:
            raise DmfError(f"{choice.effect.name} is for face {choice.face}, which --faces leaves out.")
    if None not in served and chosen - served:
        raise DmfError(f"--faces chooses face {min(chosen - served)}, but every effect is for another face.")
